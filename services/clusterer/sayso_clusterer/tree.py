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
    min_size = max(min_size, 1)
    if height is not None and clusters is None:
        merges = tree.merges[: np.searchsorted(tree.heights, height, side="right")]
    elif clusters is not None and height is None:
        merges = _merges_for(clusters, tree.merges, sizes, min_size)
    else:
        raise InvalidInputError("A cut takes either a height or a number of clusters.")

    branch_of = components(merges, len(sizes))
    totals = np.bincount(branch_of, sizes)
    large = np.flatnonzero(totals >= min_size)
    kept = large[np.argsort(-totals[large], kind="stable")][:clusters]
    number = np.full(len(totals), OTHER, np.int32)
    number[kept] = np.arange(len(kept))
    return number[branch_of[tree.leaf_of]]


def members_of(assignment: NDArray[np.int32]) -> list[NDArray[np.intp]]:
    """The families of clusters 0, 1, ... of a cut, in row order; `OTHER` is left out."""
    ends = np.cumsum(np.bincount(assignment - OTHER))
    return np.split(np.argsort(assignment, kind="stable"), ends)[1:-1]


@njit(cache=True, nogil=True)
def components(merges: NDArray[np.int32], leaves: int) -> NDArray[np.int32]:
    """Each leaf's branch after these merges, numbered from 0 in order of first leaf."""
    parent = np.empty(leaves, np.int32)
    for leaf in range(leaves):
        parent[leaf] = leaf
    for step in range(len(merges)):
        a, b = root(parent, merges[step, 0]), root(parent, merges[step, 1])
        parent[max(a, b)] = min(a, b)
    branch_of = np.empty(leaves, np.int32)
    branches = 0
    for leaf in range(leaves):
        if parent[leaf] == leaf:
            branch_of[leaf] = branches
            branches += 1
        else:
            branch_of[leaf] = branch_of[parent[leaf]]
    return branch_of


def _merges_for(
    clusters: int, merges: NDArray[np.int32], sizes: NDArray[np.int64], min_size: int
) -> NDArray[np.int32]:
    """The merges up to the highest level with that many real branches, and those of strays."""
    real_size = max(min_size, int(STRAY_SHARE * sizes.sum() / clusters))
    while True:
        _, real = _replay(merges, sizes, len(merges), real_size)
        most = int(real.max())
        if most >= clusters or real_size == min_size:
            break
        real_size = max(min_size, real_size // 2)
    level = int(np.flatnonzero(real >= min(clusters, most))[-1])
    return merges[_replay(merges, sizes, level, real_size)[0]]


@njit(cache=True, nogil=True)
def _replay(
    merges: NDArray[np.int32], leaf_sizes: NDArray[np.int64], level: int, real_size: int
) -> tuple[NDArray[np.bool_], NDArray[np.int32]]:
    """Which merges are made, and the number of branches of `real_size` after 0, 1, ... of them.

    From `level` on, two real branches do not merge, and nothing joins either of them afterwards:
    a stray whose sibling is several clusters has no claim on any one of them.
    """
    sizes = leaf_sizes.copy()
    parent = np.empty(len(sizes), np.int32)
    closed = np.zeros(len(sizes), np.bool_)
    made = np.zeros(len(merges), np.bool_)
    real = np.zeros(len(merges) + 1, np.int32)
    for leaf in range(len(sizes)):
        parent[leaf] = leaf
        real[0] += sizes[leaf] >= real_size
    for step in range(len(merges)):
        a, b = root(parent, merges[step, 0]), root(parent, merges[step, 1])
        were_real = int(sizes[a] >= real_size) + int(sizes[b] >= real_size)
        real[step + 1] = real[step]
        if step >= level and (were_real == 2 or closed[a] or closed[b]):
            closed[a] = closed[b] = True
        else:
            made[step] = True
            parent[max(a, b)] = min(a, b)
            sizes[a] = sizes[b] = sizes[a] + sizes[b]
            real[step + 1] += int(sizes[a] >= real_size) - were_real
    return made, real


@njit(cache=True, nogil=True)
def root(parent: NDArray[np.int32], leaf: int) -> int:
    """The root of a leaf in a union-find forest, halving the path to it."""
    while parent[leaf] != leaf:
        parent[leaf] = parent[parent[leaf]]
        leaf = parent[leaf]
    return leaf
