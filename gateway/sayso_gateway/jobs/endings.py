"""Hearing from PostgreSQL that a job has ended, so that a waiting request answers at once."""

import asyncio
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager, suppress

from fastapi import FastAPI

from sayso_core.notices import listen

_watchers: dict[asyncio.Event, int] = {}  # touched only on the event loop


@contextmanager
def watching(job_id: int) -> Iterator[asyncio.Event]:
    """An event that is set if the job ends. It may be missed, so wait for it with a timeout."""
    ended = asyncio.Event()
    _watchers[ended] = job_id
    try:
        yield ended
    finally:
        del _watchers[ended]


def end_waits(job_id: int | None = None) -> None:
    """Let the requests that wait for a job answer now or, given None, those that wait for any."""
    for ended, watched in _watchers.items():
        if job_id in (watched, None):
            ended.set()


@asynccontextmanager
async def listening(_: FastAPI) -> AsyncIterator[None]:
    loop = asyncio.get_running_loop()

    def on_notice(_: object, job_id: str) -> None:
        with suppress(RuntimeError):  # the loop closes before the process ends
            loop.call_soon_threadsafe(end_waits, int(job_id))

    listen("job_ended", on_notice)
    yield
