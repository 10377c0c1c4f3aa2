"""The hierarchy that either clustering method builds, and cuts through it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_core.errors import InvalidInputError

OTHER = -1  # the bucket for clusters that are too small

# When K clusters are asked for, a branch under this share of the mean cluster's size is a stray
# and not one of the K.
STRAY_SHARE = 0.2


class Tree(NamedTuple):
    """Merges over leaves, where a leaf holds one or more families.

    A merge names any one leaf from each of its two sides, so applying the first m merges with
    union-find gives the clusters at that height. Leaves that are never merged stay apart.
    """

    leaf_of: NDArray[np.int32]  # (families,)
    merges: NDArray[np.int32]  # (merges, 2)
    heights: NDArray[np.float64]  # (merges,), ascending


def cut(
    tree: Tree,
    counts: NDArray[np.integer],
    *,
    height: float | None = None,
    clusters: int | None = None,
    min_size: int,
) -> NDArray[np.int32]:
    """Each family's cluster: 0 is the largest in utterances, and `OTHER` holds those too small.

    `counts` gives the utterances in each family. Give either `height`, to apply every merge at or
    below it, or `clusters`, to get that many of at least `min_size` utterances, or as many as the
    tree holds if that is fewer. Costs O(families + leaves log leaves).
    """
    if clusters is not None and clusters < 1:
        raise InvalidInputError(f"The number of clusters must be at least 1, not {clusters}.")
    sizes = np.bincount(tree.leaf_of, counts).astype(np.int64)
    if height is not None and clusters is None:
        applied = int(np.searchsorted(tree.heights, height, side="right"))
        root_of, _ = _merge(tree.merges[:applied], sizes, applied, min_size)
    elif clusters is not None and height is None:
        root_of = _roots_for(clusters, tree.merges, sizes, min_size)
    else:
        raise InvalidInputError("A cut takes either a height or a number of clusters.")

    totals = np.bincount(root_of, sizes, len(sizes))
    kept = np.argsort(-totals, kind="stable")[: np.count_nonzero(totals >= max(min_size, 1))]
    kept = kept[:clusters]
    number = np.full(len(sizes), OTHER, np.int32)
    number[kept] = np.arange(len(kept))
    return number[root_of[tree.leaf_of]]


def members_of(assignment: NDArray[np.int32]) -> list[NDArray[np.intp]]:
    """The families of clusters 0, 1, ... of a cut, in row order; `OTHER` is left out."""
    ends = np.cumsum(np.bincount(assignment - OTHER))
    return np.split(np.argsort(assignment, kind="stable"), ends)[1:-1]


def _roots_for(
    clusters: int, merges: NDArray[np.int32], sizes: NDArray[np.int64], min_size: int
) -> NDArray[np.int32]:
    """Cut at the highest level with that many real branches, and let strays join them."""
    real_size = max(min_size, int(STRAY_SHARE * sizes.sum() / clusters), 1)
    while True:
        _, real = _merge(merges, sizes, len(merges), real_size)
        if real.max() >= clusters or real_size <= max(min_size, 1):
            break
        real_size = max(min_size, real_size // 2)
    applied = int(np.flatnonzero(real >= min(clusters, real.max()))[-1])
    return _merge(merges, sizes, applied, real_size)[0]


@njit(cache=True, nogil=True)
def _merge(
    merges: NDArray[np.int32], leaf_sizes: NDArray[np.int64], applied: int, real_size: int
) -> tuple[NDArray[np.int32], NDArray[np.int32]]:
    """Apply the first `applied` merges, and of the rest those that do not join two real clusters.

    Returns each leaf's root, and the number of clusters of `real_size` after 0, 1, ... merges.
    """
    sizes = leaf_sizes.copy()
    parent = np.empty(len(sizes), np.int32)
    real = np.zeros(len(merges) + 1, np.int32)
    for leaf in range(len(sizes)):
        parent[leaf] = leaf
        real[0] += sizes[leaf] >= real_size
    for step in range(len(merges)):
        a, b = _root(parent, merges[step, 0]), _root(parent, merges[step, 1])
        before = int(sizes[a] >= real_size) + int(sizes[b] >= real_size)
        real[step + 1] = real[step]
        if step < applied or before < 2:
            a, b = min(a, b), max(a, b)
            parent[b] = a
            sizes[a] += sizes[b]
            real[step + 1] += int(sizes[a] >= real_size) - before
    for leaf in range(len(sizes)):
        parent[leaf] = parent[parent[leaf]]  # a parent is always an earlier leaf
    return parent, real


@njit(cache=True, nogil=True)
def _root(parent: NDArray[np.int32], leaf: int) -> int:
    while parent[leaf] != leaf:
        parent[leaf] = parent[parent[leaf]]
        leaf = parent[leaf]
    return leaf
