"""Describing an exception without quoting anyone.

A message may hold an utterance: a `KeyError` repeats its key, Pydantic its input, and PostgreSQL
the row that it refused. So a log gets the type and the stack, and only such details as cannot.
"""

import traceback
from collections.abc import Iterator

from sayso_core.errors import UnavailableError

# Their messages are made of the program's own names and settings.
QUOTABLE = (UnavailableError, ImportError, NameError, MemoryError, RecursionError)


def summary(error: BaseException) -> str:
    """The type, with what is safe of the message."""
    kind = type(error)
    name = f"{kind.__module__}.{kind.__qualname__}".removeprefix("builtins.")
    detail = _safe_detail(error)
    return f"{name}: {detail}" if detail else name


def _safe_detail(error: BaseException) -> str | None:
    if isinstance(error, QUOTABLE):
        return str(error)
    if isinstance(error, OSError):
        return error.strerror
    if diagnosis := getattr(error, "diag", None):  # psycopg's, which is too slow to import here
        if diagnosis.sqlstate:
            facts = (diagnosis.sqlstate, diagnosis.table_name, diagnosis.constraint_name)
            return " ".join(filter(None, facts))
        if hasattr(error, "pgconn") and error.pgconn:  # set only on a failure to connect
            return str(error)
    return None


def describe(error: BaseException) -> str:
    """As Python prints it, causes first, but with summaries for messages."""
    return "\n\nwhich led to:\n\n".join(reversed([*map(_with_stack, _chain(error, set()))]))


def _chain(error: BaseException | None, seen: set[int]) -> Iterator[BaseException]:
    while error is not None and id(error) not in seen:
        seen.add(id(error))
        yield error
        if isinstance(error, BaseExceptionGroup):
            for member in error.exceptions:
                yield from _chain(member, seen)
        error = error.__cause__ if error.__suppress_context__ else error.__context__


def _with_stack(error: BaseException) -> str:
    stack = "".join(traceback.format_tb(error.__traceback__))
    return f"Traceback (most recent call last):\n{stack}{summary(error)}"
