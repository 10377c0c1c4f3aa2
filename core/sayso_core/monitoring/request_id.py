"""The id that ties a request to the gRPC calls and the jobs that it causes."""

import re
import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar

HEADER = "x-request-id"
WELL_FORMED = re.compile(r"[A-Za-z0-9_.:=-]{1,128}")

current = ContextVar[str | None]("request_id", default=None)


@contextmanager
def adopting(offered: str | None) -> Iterator[str]:
    """Work under the offered id, or under a new one if that is missing or malformed."""
    adopted = offered if offered and WELL_FORMED.fullmatch(offered) else secrets.token_hex(16)
    previous = current.set(adopted)
    try:
        yield adopted
    finally:
        current.reset(previous)
