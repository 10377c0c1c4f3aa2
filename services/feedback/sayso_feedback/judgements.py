"""What is known about one type."""

from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

Rows = NDArray[np.intp]
States = NDArray[np.uint8]

OPEN, RIVAL, REJECTED, ACCEPTED = range(4)


def _no_rows() -> Rows:
    return np.empty(0, np.intp)


@dataclass(frozen=True, slots=True)
class Judgements:
    """Rows of a Space, as integer arrays that share no row and repeat none.

    Only which rows are listed matters, not their order, so results follow from the labels alone.
    `rivals` are unjudged rows that carry another type, which probably excludes this one.
    """

    accepted: Rows
    rejected: Rows = field(default_factory=_no_rows)
    rivals: Rows = field(default_factory=_no_rows)

    def unjudged(self, size: int) -> NDArray[np.bool_]:
        """Which of `size` rows are neither accepted nor rejected."""
        mask = np.ones(size, np.bool_)
        mask[self.accepted] = mask[self.rejected] = False
        return mask

    def covers(self, size: int) -> bool:
        """Whether all of `size` rows are judged."""
        return len(self.accepted) + len(self.rejected) == size

    def states(self, size: int) -> States:
        """Each of `size` rows as OPEN, RIVAL, REJECTED or ACCEPTED."""
        states = np.zeros(size, np.uint8)
        states[self.rivals], states[self.rejected], states[self.accepted] = (
            RIVAL,
            REJECTED,
            ACCEPTED,
        )
        return states

    def spread_of_accepted(self, limit: int) -> Rows:
        """At most `limit` accepted rows, evenly spaced. There must be at least one."""
        return np.sort(self.accepted)[:: -(-len(self.accepted) // limit)]
