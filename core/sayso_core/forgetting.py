"""Every cache that can hold users' text, so that an erasure can empty them all.

Such a cache is a `BoundedCache` or is made by `forgetful`, never by `functools.lru_cache`.
"""

import gc
import re
import threading
from collections.abc import Callable
from functools import lru_cache, update_wrapper
from typing import Generic, ParamSpec, Protocol, TypeVar
from weakref import WeakSet

Arguments = ParamSpec("Arguments")
Value = TypeVar("Value")


class Cache(Protocol):
    def forget(self, project: int | None) -> None:
        """Drop at least what came from this project or, given None, from any."""


_caches: WeakSet[Cache] = WeakSet()
_lock = threading.Lock()


def register(cache: Cache) -> None:
    with _lock:
        _caches.add(cache)


def forget(project: int | None) -> None:
    """Let go of all that this process holds of a project or, given None, of every project."""
    with _lock:
        for cache in _caches:
            cache.forget(project)
    re.purge()
    gc.collect()  # a corpus and its lazy parts refer to each other


class Forgetful(Generic[Arguments, Value]):
    """A function's latest results. It cannot tell whose they are, so any erasure drops them all."""

    def __init__(self, function: Callable[Arguments, Value], size: int) -> None:
        update_wrapper(self, function)
        self._function, self._size = function, size
        self.forget(None)
        register(self)

    def __call__(self, *args: Arguments.args, **kwargs: Arguments.kwargs) -> Value:
        return self._cached(*args, **kwargs)

    def forget(self, project: int | None) -> None:
        # Replaced, not cleared: a call that is under way then stores its result in the old one.
        self._cached: Callable[..., Value] = lru_cache(self._size)(self._function)


def forgetful(size: int) -> Callable[[Callable[Arguments, Value]], Forgetful[Arguments, Value]]:
    """Use as `functools.lru_cache`."""
    return lambda function: Forgetful(function, size)
