"""Queueing a pipeline whose steps belong to different services."""

from collections.abc import Iterator
from contextlib import contextmanager

from sayso_core.database import Scope, transaction
from sayso_core.errors import SaysoError
from sayso_core.jobs import queue


@contextmanager
def all_or_none(scope: Scope, first: int) -> Iterator[None]:
    """Cancel a job if the steps after it cannot be queued, since the caller will ask again."""
    try:
        yield
    except SaysoError:
        with transaction(scope) as db:
            queue.cancel(db, first)
        raise
