"""Families that are one phrasing with a greeting, a filler, a typo or a trailing clause.

Real traffic has dozens of these for a common phrasing. Left apart, they fill each other's lists of
neighbours, so that no link leads to the other phrasings of their intent.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_clusterer.tree import components, root
from sayso_core import neighbours
from sayso_core.neighbours import Vectors

# Near-duplicates lie so close together that a short search does as well as a full one.
CANDIDATES = 10
SEARCHED = 512
# Likeness is the mean of two cosines, by meaning and by wording. The lower bar would mix related
# intents in a clean corpus, so it is only for one in which the first round shrank by REPETITIVE.
MIN_LIKENESS = 0.78
LATER_LIKENESS = 0.7
REPETITIVE = 0.25  # BANKING77 and CLINC150 shrink by a fifth, and noisy copies of them by half
MIN_COHESION = 0.7  # the mean cosine between two groups, which stops a chain of small changes


class Phrasings(NamedTuple):
    """Groups of near-duplicate families, each with the mean of its members as a unit row."""

    merges: NDArray[np.int32]  # (families - phrasings, 2), as in a `Tree`, the closest first
    phrasing_of: NDArray[np.int32]  # (families,)
    first: NDArray[np.int32]  # (phrasings,), a family of each
    points: Vectors
    wording: sparse.csr_array


def phrasings(points: Vectors, wording: sparse.csr_array, counts: NDArray[np.integer]) -> Phrasings:
    """Gather families, given unit rows for their meaning and their wording, in about linear time.

    A mean has less of the padding than any member, so the groups are gathered again for as long
    as that makes them much fewer.
    """
    leaves = np.arange(len(points), dtype=np.int32)
    weights = np.sqrt(counts).astype(np.float32)
    found, likeness = (
        Phrasings(np.empty((0, 2), np.int32), leaves, leaves, points, wording),
        MIN_LIKENESS,
    )
    while True:
        pairs = _alike(found.points, found.wording, likeness)
        repetitive = len(pairs) > REPETITIVE * len(found.first)
        merges = np.concatenate([found.merges, found.first[pairs]])
        phrasing_of = components(merges, len(leaves))
        members = sparse.csr_array((weights, (phrasing_of, leaves)))
        found = Phrasings(
            merges,
            phrasing_of,
            members.indices[members.indptr[:-1]],
            neighbours.unit_rows(members @ points),
            _unit_sparse_rows(members @ wording),
        )
        if not repetitive:
            return found
        likeness = LATER_LIKENESS


def _alike(points: Vectors, wording: sparse.csr_array, likeness: float) -> NDArray[np.int32]:
    """Merges between rows of at least this likeness, the most alike first."""
    found = neighbours.rerank(neighbours.nearest(points, CANDIDATES, searched=SEARCHED), wording, 1)
    rows, places = np.nonzero(found.similarity > 2 * likeness)
    order = np.argsort(-found.similarity[rows, places], kind="stable")
    pairs = np.column_stack([rows, found.rows[rows, places]]).astype(np.int32)[order]
    n = len(points)
    return pairs[_join(pairs, np.arange(n, dtype=np.int32), points.copy(), np.ones(n, np.float32))]


def _unit_sparse_rows(matrix: sparse.csr_array) -> sparse.csr_array:
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix


@njit(cache=True, nogil=True)
def _join(
    pairs: NDArray[np.int32], parent: NDArray[np.int32], sums: Vectors, sizes: NDArray[np.float32]
) -> NDArray[np.bool_]:
    """Which pairs, taken in order, join two groups that cohere. Consumes the other arguments."""
    joined = np.zeros(len(pairs), np.bool_)
    for step in range(len(pairs)):
        a, b = root(parent, pairs[step, 0]), root(parent, pairs[step, 1])
        if a == b:
            continue
        product = 0.0
        for d in range(sums.shape[1]):
            product += sums[a, d] * sums[b, d]
        if product > MIN_COHESION * sizes[a] * sizes[b]:
            joined[step] = True
            parent[b] = a
            sizes[a] += sizes[b]
            for d in range(sums.shape[1]):
                sums[a, d] += sums[b, d]
    return joined
