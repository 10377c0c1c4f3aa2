"""What Prometheus learns of a service's cache of projects or models."""

from collections.abc import Callable

from prometheus_client import Counter, Gauge

from sayso_core.settings import settings

_LOOKUPS = Counter("sayso_cache_lookups", "Look-ups of a project or a model.", ["result"])
HITS, MISSES = _LOOKUPS.labels("hit"), _LOOKUPS.labels("miss")
EVICTIONS = Counter("sayso_cache_evictions", "Values dropped to make room.")

_sizes: list[Callable[[], int]] = []
Gauge("sayso_cache_bytes", "The size of what is held.").set_function(
    lambda: sum(size() for size in _sizes)
)
Gauge("sayso_cache_limit_bytes", "What may be held.").set_function(
    lambda: len(_sizes) * (settings().cache_megabytes << 20)
)


def watch(size: Callable[[], int]) -> None:
    """Count a cache, whose size in bytes is asked at each scrape."""
    _sizes.append(size)
