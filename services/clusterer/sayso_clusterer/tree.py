"""The hierarchy that either clustering method builds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray


class Tree(NamedTuple):
    """Merges over leaves, where a leaf holds one or more families.

    A merge names any one leaf from each of its two sides, so applying the first m merges with
    union-find gives the clusters at that height. Leaves that are never merged stay apart.
    """

    leaf_of: NDArray[np.int32]  # (families,)
    merges: NDArray[np.int32]  # (merges, 2)
    heights: NDArray[np.float64]  # (merges,), ascending
