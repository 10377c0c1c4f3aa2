"""What a service keeps in memory between calls."""

import threading
from collections import OrderedDict
from collections.abc import Callable, Hashable
from typing import Generic, TypeVar

from sayso_core import forgetting
from sayso_core.database import Scope
from sayso_core.monitoring import caches
from sayso_core.settings import settings

Value = TypeVar("Value")
Key = Scope | tuple[Scope, Hashable]


class BoundedCache(Generic[Value]):
    """Holds values up to `SAYSO_CACHE_MEGABYTES`, and always the one that was used last.

    A value may grow after it is added, as one that loads lazily does, so `size_of` is asked anew.
    """

    def __init__(self, size_of: Callable[[Value], int]) -> None:
        self._size_of = size_of
        self._values: OrderedDict[Key, Value] = OrderedDict()
        self._lock = threading.Lock()
        forgetting.register(self)
        caches.watch(self.size)

    def get(self, key: Key, empty: Value) -> Value:
        """The value for a key, which becomes `empty` if there is none."""
        with self._lock:
            (caches.HITS if key in self._values else caches.MISSES).inc()
            value = self._values.setdefault(key, empty)
            self._values.move_to_end(key)
            excess = sum(map(self._size_of, self._values.values())) - (
                settings().cache_megabytes << 20
            )
            while excess > 0 and len(self._values) > 1:
                excess -= self._size_of(self._values.popitem(last=False)[1])
                caches.EVICTIONS.inc()
            return value

    def size(self) -> int:
        with self._lock:
            return sum(map(self._size_of, self._values.values()))

    def forget(self, project: int | None) -> None:
        with self._lock:
            for key in list(self._values):
                if project in (None, (key if isinstance(key, Scope) else key[0]).project):
                    del self._values[key]
