"""Hearing from PostgreSQL that a job has ended, so that a waiting request answers at once."""

import asyncio
import logging
from collections.abc import AsyncIterator, Iterator
from contextlib import asynccontextmanager, contextmanager

import psycopg
from fastapi import FastAPI
from psycopg.conninfo import make_conninfo

from sayso_core.database import LIVENESS
from sayso_core.settings import settings

RECONNECT_SECONDS = 2

log = logging.getLogger(__name__)
_watchers: dict[asyncio.Event, int] = {}


@contextmanager
def watching(job_id: int) -> Iterator[asyncio.Event]:
    """An event that is set if the job ends. It may be missed, so wait for it with a timeout."""
    ended = asyncio.Event()
    _watchers[ended] = job_id
    try:
        yield ended
    finally:
        del _watchers[ended]


def end_waits() -> None:
    """Let every waiting request answer now, since a wait may be longer than a gateway drains."""
    for ended in _watchers:
        ended.set()


@asynccontextmanager
async def listening(_: FastAPI) -> AsyncIterator[None]:
    url = make_conninfo(settings().require("database_url"), **LIVENESS)
    listener = asyncio.create_task(_listen(url))
    yield
    listener.cancel()


async def _listen(url: str) -> None:
    while True:
        try:
            async with await psycopg.AsyncConnection.connect(url, autocommit=True) as connection:
                await connection.execute("LISTEN job_ended")
                async for notice in connection.notifies():
                    for ended, job_id in _watchers.items():
                        if job_id == int(notice.payload):
                            ended.set()
        except psycopg.OperationalError as error:
            log.warning("Not listening for the end of jobs: %s", error)
            await asyncio.sleep(RECONNECT_SECONDS)
