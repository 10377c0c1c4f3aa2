"""The hierarchy that either clustering method builds, and cuts through it."""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_core.bounds import check_fit
from sayso_core.errors import InvalidInputError

OTHER = -1  # the bucket for clusters that are too small

# When K clusters are asked for, a branch under this share of the mean cluster's size is a stray
# and not one of the K. On the development corpora 0.2 is a little more accurate than 0 or 0.1.
STRAY_SHARE = 0.2
# The standard deviation of cluster sizes over their mean is 0.75 or more for real traffic, and
# about 0.5 for a corpus that was collected intent by intent. Counting size fully gains 3 to 8
# points of accuracy on the second kind, and would lose as many on the first.
VARIATIONS = (0.5, 0.75)
SIZE_POWERS = (3.0, 0.0)
MIN_EVIDENCE = 20  # fewer clusters than this can be even by chance


class Tree(NamedTuple):
    """Merges over leaves, where a leaf holds one or more families.

    A merge names any one leaf from each of its two sides, so applying the first m merges with
    union-find gives the clusters at that height. Leaves that are never merged stay apart.
    """

    leaf_of: NDArray[np.int32]  # (families,)
    merges: NDArray[np.int32]  # (merges, 2)
    heights: NDArray[np.float64]  # (merges,), ascending

    def check(self) -> None:
        """Raise unless every merge is of two leaves that exist."""
        leaves = self.leaf_of.max(initial=-1) + 1
        check_fit(self.merges.shape == (len(self.heights), 2) and leaves <= len(self.leaf_of))
        check_fit(bool(((self.merges >= 0) & (self.merges < leaves)).all()))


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
    tree holds if that is fewer; a stray then joins its sibling if that is one cluster, and is
    otherwise left in `OTHER`. Time is about linear in the families.
    """
    if clusters is not None and clusters < 1:
        raise InvalidInputError(f"The number of clusters must be at least 1, not {clusters}.")
    sizes = np.bincount(tree.leaf_of, counts).astype(np.int64)
    min_size = max(min_size, 1)
    if height is not None and clusters is None:
        merges = tree.merges[: np.searchsorted(tree.heights, height, side="right")]
    elif clusters is not None and height is None:
        trial = branch_sizes(_merges_for(clusters, tree.merges, sizes, min_size), sizes)
        ordered = balanced(tree, sizes, np.sort(trial)[-clusters:])
        merges = _merges_for(clusters, ordered.merges, sizes, min_size)
    else:
        raise InvalidInputError("A cut takes either a height or a number of clusters.")

    branch_of = components(merges, len(sizes))
    totals = np.bincount(branch_of, sizes)
    large = np.flatnonzero(totals >= min_size)
    kept = large[np.argsort(-totals[large], kind="stable")][:clusters]
    number = np.full(len(totals), OTHER, np.int32)
    number[kept] = np.arange(len(kept))
    return number[branch_of[tree.leaf_of]]


def balanced(tree: Tree, sizes: NDArray[np.int64], totals: NDArray[np.floating]) -> Tree:
    """The same branches and list of heights, with large branches joined later if sizes are even.

    `sizes` are the utterances in each leaf, and `totals` those in each cluster of a trial cut.
    Where clusters are of about one size, one that is twice the rest is probably two.
    """
    if len(totals) < MIN_EVIDENCE:
        return tree
    power = np.interp(totals.std() / totals.mean(), VARIATIONS, SIZE_POWERS)
    one, other = _sides(tree.merges, sizes).T
    costs = tree.heights * (one / (one + other) * other) ** power
    _raise_above_parts(costs, tree.merges, len(sizes))
    return tree._replace(merges=tree.merges[np.argsort(costs, kind="stable")])


def branch_sizes(merges: NDArray[np.int32], sizes: NDArray[np.int64]) -> NDArray[np.floating]:
    """The sum of the leaves' `sizes` in each branch after these merges."""
    return np.bincount(components(merges, len(sizes)), sizes).astype(np.float64)


def members_of(assignment: NDArray[np.int32]) -> list[NDArray[np.intp]]:
    """The families of clusters 0, 1, ... of a cut, in row order; `OTHER` is left out."""
    ends = np.cumsum(np.bincount(assignment - OTHER))
    return np.split(np.argsort(assignment, kind="stable"), ends)[1:-1]


@njit(cache=True, nogil=True)
def components(merges: NDArray[np.int32], leaves: int) -> NDArray[np.int32]:
    """Each leaf's branch after these merges, numbered from 0 in order of first leaf."""
    parent = _forest(leaves)
    for step in range(len(merges)):
        _unite(parent, merges[step, 0], merges[step, 1])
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
    """The merges that remain when the highest between two real branches are undone."""
    real_size = max(min_size, int(STRAY_SHARE * sizes.sum() / clusters))
    totals = branch_sizes(merges, sizes)
    smaller = _sides(merges, sizes).min(axis=1)
    while True:
        forks = np.flatnonzero(smaller >= real_size)
        missing = clusters - int(np.count_nonzero(totals >= real_size))
        if len(forks) >= missing or real_size == min_size:
            break
        real_size = max(min_size, real_size // 2)
    undone = np.zeros(len(merges))
    undone[forks[::-1][: max(missing, 0)]] = 1
    # A stray cannot join what is now two clusters.
    _raise_above_parts(undone, merges, len(sizes))
    return merges[np.flatnonzero(undone == 0)]


@njit(cache=True, nogil=True)
def _sides(merges: NDArray[np.int32], leaf_sizes: NDArray[np.int64]) -> NDArray[np.int64]:
    """The sizes of the two sides of each merge, (merges, 2)."""
    sizes = leaf_sizes.copy()
    parent = _forest(len(sizes))
    sides = np.empty((len(merges), 2), np.int64)
    for step in range(len(merges)):
        a, b = _unite(parent, merges[step, 0], merges[step, 1])
        sides[step, 0], sides[step, 1] = sizes[a], sizes[b]
        sizes[a] += sizes[b]
    return sides


@njit(cache=True, nogil=True)
def _raise_above_parts(values: NDArray[np.float64], merges: NDArray[np.int32], leaves: int) -> None:
    """Raise each merge's value, which is not negative, to the largest of any merge below it."""
    parent = _forest(leaves)
    largest = np.zeros(leaves)
    for step in range(len(merges)):
        a, b = _unite(parent, merges[step, 0], merges[step, 1])
        values[step] = largest[a] = max(values[step], largest[a], largest[b])


@njit(cache=True, nogil=True)
def _forest(leaves: int) -> NDArray[np.int32]:
    parent = np.empty(leaves, np.int32)
    for leaf in range(leaves):
        parent[leaf] = leaf
    return parent


@njit(cache=True, nogil=True)
def _unite(parent: NDArray[np.int32], one: int, other: int) -> tuple[int, int]:
    """Join the branches of two leaves under the earlier root. Returns it and the later one."""
    a, b = root(parent, one), root(parent, other)
    parent[max(a, b)] = min(a, b)
    return min(a, b), max(a, b)


@njit(cache=True, nogil=True)
def root(parent: NDArray[np.int32], leaf: int) -> int:
    """The root of a leaf in a union-find forest, halving the path to it."""
    while parent[leaf] != leaf:
        parent[leaf] = parent[parent[leaf]]
        leaf = parent[leaf]
    return leaf
