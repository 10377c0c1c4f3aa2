"""How typical each family is of its cluster, and examples that are typical but varied."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_clusterer import ragged
from sayso_core.neighbours import Rows, Vectors

EXAMPLES = 5
EXAMPLE_POOL = 32
VARIETY = 0.5  # how much likeness to an earlier example counts against typicality
ROWS_A_BLOCK = 512

_kernel = njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})


@dataclass(frozen=True)
class CompactVectors:
    """Vectors in a quarter of the memory, which a cut reads twice. Cosines are right to 0.003."""

    codes: NDArray[np.int8]
    scales: NDArray[np.float32]  # of each row

    @classmethod
    def of(cls, vectors: Vectors) -> "CompactVectors":
        codes, scales = np.empty(vectors.shape, np.int8), np.empty(len(vectors), np.float32)
        for start in range(0, len(vectors), ROWS_A_BLOCK):
            block = slice(start, start + ROWS_A_BLOCK)
            scales[block] = np.abs(vectors[block]).max(axis=1, initial=1e-12) / 127
            codes[block] = np.rint(vectors[block] / scales[block, None])
        return cls(codes, scales)

    def __getitem__(self, rows: Rows | slice) -> Vectors:
        return self.codes[rows] * self.scales[rows, None]

    def followed_by(self, more: "CompactVectors") -> "CompactVectors":
        if not len(more.codes):
            return self
        return CompactVectors(
            np.vstack([self.codes, more.codes]), np.append(self.scales, more.scales)
        )


def typicality(
    vectors: CompactVectors, assignment: NDArray[np.int32], counts: NDArray[np.integer]
) -> NDArray[np.float32]:
    """Each family's cosine to the centre of its cluster's utterances, or 0 if it has no cluster."""
    centres = np.zeros((assignment.max() + 2, vectors.codes.shape[1]), np.float32)
    dots = np.zeros(len(assignment), np.float32)
    weights = (counts * vectors.scales).astype(np.float32)
    _sum_and_compare(vectors.codes, weights, assignment, centres, dots)
    lengths = np.sqrt(np.einsum("ij,ij->i", centres, centres))
    cosines: NDArray[np.float32] = dots * vectors.scales / np.maximum(lengths, 1e-12)[assignment]
    return cosines


def examples(
    vectors: CompactVectors, cosines: NDArray[np.float32], members: Rows, edges: Rows, first: Rows
) -> Rows:
    """Each cluster's `first` row, then more by maximal marginal relevance; -1 pads a short list.

    Cluster c is `members[edges[c] : edges[c + 1]]`, the most typical first. The choice is among its
    more typical two thirds, taken ever more sparsely. The result is (clusters, `EXAMPLES`).
    """
    families = np.diff(edges)
    reach = np.minimum(np.maximum(2 * families // 3, EXAMPLES), families)
    sizes = np.minimum(reach, EXAMPLE_POOL)
    clusters = np.repeat(np.arange(len(sizes)), sizes)
    steps = ragged.places(clusters)
    skipped = (reach - sizes)[clusters] * (steps / sizes[clusters]) ** 1.5
    pool = members[edges[clusters] + steps + skipped.astype(np.intp)]

    chosen = np.full((len(sizes), EXAMPLES), -1)
    chosen[:, 0] = first
    penalties, pool_edges = np.zeros(len(pool), np.float32), ragged.bounds(clusters)
    _choose_unlike(vectors.codes, vectors.scales, cosines, pool, pool_edges, penalties, chosen)
    return chosen


@_kernel
def _sum_and_compare(
    codes: NDArray[np.int8],
    weights: NDArray[np.float32],
    assignment: NDArray[np.int32],
    centres: Vectors,
    dots: NDArray[np.float32],
) -> None:
    """Add each row to its centre, and then find its dot product with that centre."""
    for row in range(len(codes)):
        if assignment[row] >= 0:
            centre, code, weight = centres[assignment[row]], codes[row], weights[row]
            for axis in range(len(code)):
                centre[axis] += weight * np.float32(code[axis])
    for row in range(len(codes)):
        centre, code, dot = centres[assignment[row]], codes[row], np.float32(0)
        for axis in range(len(code)):
            dot += centre[axis] * np.float32(code[axis])
        dots[row] = dot


@_kernel
def _choose_unlike(
    codes: NDArray[np.int8],
    scales: NDArray[np.float32],
    cosines: NDArray[np.float32],
    pool: Rows,
    edges: Rows,
    penalties: NDArray[np.float32],
    chosen: Rows,
) -> None:
    """Fill each row of `chosen`, from its second place, out of that cluster's part of `pool`."""
    for cluster in range(len(chosen)):
        for turn in range(1, EXAMPLES):
            last, best = chosen[cluster, turn - 1], -np.inf
            if last < 0:
                break
            for place in range(edges[cluster], edges[cluster + 1]):
                row, dot = pool[place], np.float32(0)
                one, other = codes[row], codes[last]
                for axis in range(len(one)):
                    dot += np.float32(one[axis]) * np.float32(other[axis])
                penalty = np.inf if row == last else VARIETY * dot * scales[row] * scales[last]
                if penalty > penalties[place]:
                    penalties[place] = penalty
                if cosines[row] - penalties[place] > best:
                    chosen[cluster, turn], best = row, cosines[row] - penalties[place]
