"""Finding families and encoding them, on two single-threaded workers against one."""

import os
import subprocess
import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import psutil

from benchmarks import corpora
from sayso import Client
from sayso.local.stack import local_stack
from sayso_core.database import NO_TEAM, close_pool, transaction
from sayso_core.settings import configure

ROWS = 200_000
START_SECONDS = 15


def run(data: Path) -> dict[str, float]:
    rows = corpora.read(data / corpora.LARGE, ROWS)
    configure(threads="1")
    with local_stack() as stack, Client(stack.url, stack.token) as client:
        configure(database_url=stack.database_url)
        _reduce(client, rows[:1000])
        one = _reduce(client, rows)
        with _another_worker(stack.supervisor):
            two = _reduce(client, rows)
        close_pool()
    configure(threads="", database_url="")
    return {"one worker, seconds": one, "two workers, seconds": two, "ratio": one / two}


def _reduce(client: Client, rows: list[corpora.Row]) -> float:
    """The seconds of a new project's `reduce` job."""
    with corpora.project_of(client, rows, labelled=False) as project, transaction(NO_TEAM) as db:
        took = db.value(
            "SELECT ended_at - started_at FROM jobs WHERE project_id = %(id)s AND kind = 'reduce'",
            id=project.id,
        )
    return float(took.total_seconds())


@contextmanager
def _another_worker(supervisor: int) -> Iterator[None]:
    first = next(p for p in psutil.Process(supervisor).children() if "worker" in p.cmdline())
    command = [sys.executable, "-m", "sayso", "serve", "worker"]
    with subprocess.Popen(
        command, env=os.environ | first.environ(), stderr=subprocess.DEVNULL
    ) as second:
        try:
            time.sleep(START_SECONDS)
            yield
        finally:
            second.terminate()
