"""A costly value that threads share."""

import logging
import threading
from collections.abc import Callable
from typing import Any, Generic, TypeVar

log = logging.getLogger(__name__)

Value = TypeVar("Value")


class Lazy(Generic[Value]):
    """Made on the first call, while any other callers wait. A failure is not remembered."""

    def __init__(self, make: Callable[[], Value]) -> None:
        self._make = make
        self._lock = threading.Lock()
        self.value: Value | None = None

    def __call__(self) -> Value:
        with self._lock:
            if self.value is None:
                self.value = self._make()
            return self.value


_preparing = threading.Lock()


def prepare(*values: Lazy[Any]) -> None:
    """Make values in the background, in turn, unless the process is already preparing others.

    A failure is left for the next caller to meet.
    """

    def make() -> None:
        try:
            for value in values:
                value()
        except Exception:
            log.debug("Preparing failed.", exc_info=True)
        finally:
            _preparing.release()

    if any(each.value is None for each in values) and _preparing.acquire(blocking=False):
        threading.Thread(target=make, name="prepare", daemon=True).start()
