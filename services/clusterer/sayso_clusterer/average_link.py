"""Average-link agglomeration of vectors by cosine, in time near linear in their number.

The mean cosine between two groups is the dot product of their mean vectors, so a group needs only
its sum and size. Rows are first gathered into a bounded number of leaves along the links of a
neighbour graph, and the leaves are then merged exactly.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from sayso_clusterer.tree import Tree
from sayso_core.neighbours import Vectors, nearest

MAX_LEAVES = 4096  # their similarities take 64 MB


def average_link(vectors: Vectors, links: NDArray[np.int32], max_leaves: int = MAX_LEAVES) -> Tree:
    """The full tree over unit `vectors`; a height is a mean cosine distance.

    `links` (n, k) gives each row some near rows. The result is exact up to `max_leaves` rows.
    """
    leaf_of = _gather(vectors, links, max_leaves)
    means = group_means(vectors, leaf_of)
    merges, similarity = _chain(means @ means.T, np.bincount(leaf_of).astype(np.float32))
    order = np.argsort(-similarity, kind="stable")
    return Tree(leaf_of, merges[order], np.maximum(1 - similarity[order].astype(np.float64), 0))


def group_means(vectors: Vectors, group_of: NDArray[np.int32]) -> Vectors:
    """The mean of the rows in each of the groups 0, 1, ..."""
    shares = (1 / np.bincount(group_of)[group_of]).astype(np.float32)
    means: Vectors = sparse.csr_array((shares, (group_of, np.arange(len(group_of))))) @ vectors
    return means


def _gather(vectors: Vectors, links: NDArray[np.int32], max_leaves: int) -> NDArray[np.int32]:
    """Each row's leaf. In rounds, the groups that are closest to a neighbour join it."""
    leaf_of = np.arange(len(vectors), dtype=np.int32)
    means = vectors
    while (count := len(means)) > max_leaves:
        partner, similarity = _closest_linked(means, leaf_of, links)
        joining = np.argsort(-similarity, kind="stable")[: min(count // 2, count - max_leaves + 99)]
        if np.isinf(similarity[joining[-1]]):  # islands, which the links cannot join
            found = nearest(means, 1)
            partner, similarity = found.rows[:, 0], found.similarity[:, 0]
            joining = np.argsort(-similarity, kind="stable")[: len(joining)]
        joins = sparse.coo_array((np.ones(len(joining)), (joining, partner[joining])), (count,) * 2)
        leaf_of = connected_components(joins, directed=False)[1][leaf_of]
        means = group_means(vectors, leaf_of)
    return leaf_of


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _closest_linked(
    means: Vectors, group_of: NDArray[np.int32], links: NDArray[np.int32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """For each group, the most similar group that a member links to, and that similarity."""
    partner = np.zeros(len(means), np.int32)
    best = np.full(len(means), -np.inf, np.float32)
    for row in range(len(links)):
        a = group_of[row]
        for other in links[row]:
            b = group_of[other]
            if a != b:
                similarity = np.float32(0)
                for d in range(means.shape[1]):
                    similarity += means[a, d] * means[b, d]
                if similarity > best[a]:
                    partner[a], best[a] = b, similarity
    return partner, best


@njit(cache=True, nogil=True)
def _chain(
    similarity: Vectors, sizes: NDArray[np.float32]
) -> tuple[NDArray[np.int32], NDArray[np.float32]]:
    """Merges and their similarities, by nearest-neighbour chain. Overwrites its arguments."""
    count = len(sizes)
    merges = np.empty((count - 1, 2), np.int32)
    levels = np.empty(count - 1, np.float32)
    chain = np.zeros(count, np.int32)
    depth = 1
    for step in range(count - 1):
        while True:
            a = chain[depth - 1]
            b = chain[depth - 2] if depth > 1 else -1
            closest, best = b, similarity[a, b] if depth > 1 else -np.inf
            for c in range(count):
                if similarity[a, c] > best and sizes[c] > 0 and c != a:
                    closest, best = c, similarity[a, c]
            if closest == b:
                break
            chain[depth] = closest
            depth += 1
        a, b = min(a, b), max(a, b)
        merges[step, 0], merges[step, 1], levels[step] = a, b, best
        share = sizes[b] / (sizes[a] + sizes[b])
        sizes[a] += sizes[b]
        sizes[b] = 0
        for c in range(count):
            if sizes[c] > 0:
                similarity[a, c] += share * (similarity[b, c] - similarity[a, c])
                similarity[c, a] = similarity[a, c]
        depth = max(depth - 2, 1)
    return merges, levels
