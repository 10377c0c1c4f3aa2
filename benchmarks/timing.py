"""Wall-clock time."""

import time
from collections.abc import Callable


def milliseconds(call: Callable[[], object]) -> float:
    start = time.perf_counter()
    call()
    return 1000 * (time.perf_counter() - start)
