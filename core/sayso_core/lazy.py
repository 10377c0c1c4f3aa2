"""A costly value that threads share."""

import threading
from collections.abc import Callable
from contextlib import suppress
from typing import Generic, TypeVar

from sayso_core.errors import SaysoError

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

    def start(self) -> None:
        """Begin to make it in the background. A failure is left for the next caller to meet."""

        def make() -> None:
            with suppress(SaysoError):
                self()

        if self.value is None:
            threading.Thread(target=make, name="lazy", daemon=True).start()
