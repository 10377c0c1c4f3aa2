"""Sorting and numbering within many groups at once, so that a cut has no loop over clusters."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.neighbours import Rows


def stable_order(keys: NDArray[np.integer]) -> Rows:
    """A stable `argsort` of keys from 0 to 2^31, by NumPy's far faster sort of plain integers."""
    return np.sort(keys.astype(np.intp) << 32 | np.arange(len(keys))) & 0xFFFF_FFFF


def ranked(group_of: NDArray[np.integer], merits: NDArray[np.floating]) -> Rows:
    """Rows by group, then from the highest merit, then in their own order."""
    lifted = (merits - merits.min(initial=0)).astype(np.float32)
    bits = np.abs(lifted).view(np.int32)  # which rise with a float that has no minus sign
    best_first = stable_order(np.iinfo(np.int32).max - bits)
    return best_first[stable_order(group_of[best_first])]


def bounds(group_of: NDArray[np.integer], groups: int = 0) -> Rows:
    """Once rows are sorted by group, group g runs from `bounds[g]` to `bounds[g + 1]`."""
    return np.append(0, np.cumsum(np.bincount(group_of, minlength=groups)))


def places(sorted_groups: NDArray[np.integer]) -> Rows:
    """Each row's place in its group: groups 0 0 0 2 2 give 0 1 2 0 1."""
    starts: Rows = bounds(sorted_groups)[sorted_groups]
    return np.arange(len(starts)) - starts


def distinct(keys: NDArray[np.integer]) -> tuple[Rows, Rows]:
    """Each row's group of equal keys, and each group's first row.

    Groups are numbered in order of appearance, so nothing depends on the keys' values.
    """
    values, group_of = np.unique_inverse(keys)
    rows, first = np.arange(len(keys)), np.full(len(values), len(keys))
    np.minimum.at(first, group_of, rows)
    first_of = first[group_of]
    is_first = first_of == rows
    return (np.cumsum(is_first) - 1)[first_of], np.flatnonzero(is_first)
