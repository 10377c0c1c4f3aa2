"""A role's log: one line an event, with its request's id, and never an utterance."""

import logging
import sys
import threading
import warnings
from datetime import UTC, datetime
from typing import Any

from prometheus_client import Counter
from pythonjsonlogger.core import RESERVED_ATTRS
from pythonjsonlogger.json import JsonFormatter

from sayso_core.errors import InvalidInputError
from sayso_core.monitoring import request_id
from sayso_core.monitoring.tracebacks import describe, summary
from sayso_core.settings import settings, variable

LEVELS = ("info", "warning", "error")
STANDARD_FIELDS = frozenset(RESERVED_ATTRS)
INTERNAL_ERRORS = Counter("sayso_internal_errors", "Errors that Sayso logged as its own fault.")

log = logging.getLogger(__name__)


def configure_logging(role: str) -> None:
    """Send all that this process has to say to standard error, uncaught exceptions included."""
    handler = logging.StreamHandler()
    formats = {"json": _Json, "text": _Text}
    handler.setFormatter(formats[_choice("log_format", tuple(formats))](role))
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


class _Json(JsonFormatter):
    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        return self.serialize_log_record(_event(record, self._role))


class _Text(logging.Formatter):
    """For a person: the message, its fields as `name=value`, and a traceback on its own lines."""

    def __init__(self, role: str) -> None:
        super().__init__()
        self._role = role

    def format(self, record: logging.LogRecord) -> str:
        event = _event(record, self._role)
        head = [event.pop(name) for name in ("time", "level", "role", "logger", "message")]
        exception = event.pop("exception", None)
        line = " ".join([*head, *(f"{name}={value}" for name, value in event.items())])
        return f"{line}\n{exception}" if exception else line
