"""A bounded cache for work that is done once for each distinct word."""

from collections.abc import Callable
from typing import TypeVar

Value = TypeVar("Value")

# Common words come back at once after a full cache is emptied, so nothing cleverer is needed.
_MAX_KEYS = 100_000
# Longer strings, such as sentences without spaces, seldom recur.
_MAX_KEY_LENGTH = 40


class Memo(dict[str, Value]):
    """`memo[key]` is `compute(key)`, at the cost of a dictionary look-up. Safe across threads."""

    def __init__(self, compute: Callable[[str], Value]) -> None:
        super().__init__()
        self._compute = compute

    def __missing__(self, key: str) -> Value:
        value = self._compute(key)
        if len(key) <= _MAX_KEY_LENGTH:
            if len(self) >= _MAX_KEYS:
                self.clear()
            self[key] = value
        return value
