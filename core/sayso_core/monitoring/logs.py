"""A role's log: one line an event, with its request's id, and never an utterance."""

import json
import logging
import sys
import threading
import warnings
from collections.abc import Callable
from datetime import UTC, datetime
from typing import Any

from prometheus_client import Counter

from sayso_core.errors import InvalidInputError
from sayso_core.monitoring import request_id
from sayso_core.monitoring.tracebacks import describe, summary
from sayso_core.settings import settings, variable

LEVELS = ("info", "warning", "error")
STANDARD_FIELDS = frozenset([*vars(logging.makeLogRecord({})), "message", "asctime"])
INTERNAL_ERRORS = Counter("sayso_internal_errors", "Errors that Sayso logged as its own fault.")

log = logging.getLogger(__name__)


def configure_logging(role: str) -> None:
    """Send all that this process has to say to standard error, uncaught exceptions included."""
    handler = logging.StreamHandler()
    forms = {"json": _as_json, "text": _as_text}
    handler.setFormatter(_Formatter(role, forms[_choice("log_format", tuple(forms))]))
    handler.addFilter(_count_errors)
    level = getattr(logging, _choice("log_level", LEVELS).upper())
    handler.setLevel(level)
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    for package in ("sayso", "sayso_core", "sayso_gateway"):
        logging.getLogger(package).setLevel(level)

    sys.excepthook = lambda _kind, error, _stack: _uncaught(error)
    threading.excepthook = lambda failure: _uncaught(failure.exc_value)
    sys.unraisablehook = lambda failure: _uncaught(failure.exc_value)
    warnings.showwarning = lambda _message, category, filename, lineno, *_: log.warning(
        "%s at %s:%d", category.__name__, filename, lineno
    )


def _choice(field: str, choices: tuple[str, ...]) -> str:
    value: str = getattr(settings(), field)
    if value.lower() not in choices:
        raise InvalidInputError(f"{variable(field)} must be {' or '.join(choices)}, not {value!r}.")
    return value.lower()


def _uncaught(error: BaseException | None) -> None:
    if not isinstance(error, SystemExit):
        log.error("Nothing caught this exception.", exc_info=error)


def _is_ours(record: logging.LogRecord) -> bool:
    return record.name.startswith("sayso")


def _count_errors(record: logging.LogRecord) -> bool:
    if record.levelno >= logging.ERROR and _is_ours(record):
        INTERNAL_ERRORS.inc()
    return True


def _event(record: logging.LogRecord, role: str) -> dict[str, Any]:
    """A record's fields. Those given as `extra` are kept only from Sayso's own loggers."""
    error = record.exc_info[1] if record.exc_info else None
    event: dict[str, Any] = {
        "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
        "level": record.levelname.lower(),
        "role": role,
        "logger": record.name,
        # A library that logs an exception tends to paste it into the message too.
        "message": summary(error) if error and not _is_ours(record) else _message(record),
    }
    if current := request_id.current.get():
        event["request_id"] = current
    if _is_ours(record):
        event |= {k: v for k, v in vars(record).items() if k not in STANDARD_FIELDS}
    if error:
        event["exception"] = describe(error)
    return event


def _message(record: logging.LogRecord) -> str:
    if record.args and isinstance(record.args, tuple):
        return str(record.msg) % tuple(
            summary(each) if isinstance(each, BaseException) else each for each in record.args
        )
    return record.getMessage()


class _Formatter(logging.Formatter):
    def __init__(self, role: str, form: Callable[[dict[str, Any]], str]) -> None:
        super().__init__()
        self._role, self._form = role, form

    def format(self, record: logging.LogRecord) -> str:
        return self._form(_event(record, self._role))


def _as_json(event: dict[str, Any]) -> str:
    return json.dumps(event, default=str)


def _as_text(event: dict[str, Any]) -> str:
    """For a person: the message, its fields as `name=value`, and a traceback on its own lines."""
    head = [event.pop(name) for name in ("time", "level", "role", "logger", "message")]
    exception = event.pop("exception", None)
    line = " ".join([*head, *(f"{name}={value}" for name, value in event.items())])
    return f"{line}\n{exception}" if exception else line
