"""How many threads one computation may use."""

import os

from sayso_core.settings import settings


def cpu_threads() -> int:
    """`SAYSO_THREADS` if it is set, else the cores that this process may run on."""
    if chosen := settings().threads:
        return chosen
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1
