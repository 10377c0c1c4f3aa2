"""The three file locks that order the stack's life. The kernel frees them when a process dies.

`gate`        held briefly, by whoever is starting or stopping the stack
`users`       shared by every command that is using the stack
`supervisor`  held by the supervisor for as long as it lives
"""

import fcntl
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Literal

from sayso.local.home import Home

LockName = Literal["gate", "users", "supervisor"]


@contextmanager
def holding(
    home: Home, name: LockName, *, shared: bool = False, wait: bool = True
) -> Iterator[bool]:
    """Take a lock. Without `wait`, the value says whether it was taken."""
    mode = (fcntl.LOCK_SH if shared else fcntl.LOCK_EX) | (0 if wait else fcntl.LOCK_NB)
    with (home.private / f"{name}.lock").open("a") as file:
        try:
            fcntl.flock(file, mode)
            taken = True
        except BlockingIOError:
            taken = False
        yield taken


def is_held(home: Home, name: LockName) -> bool:
    with holding(home, name, wait=False) as taken:
        return not taken
