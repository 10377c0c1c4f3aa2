"""A costly value that threads share."""

import threading
from collections.abc import Callable
from typing import Generic, TypeVar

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
