"""An inverted index that bounds the cosine of two rows from the rarest term that they share.

Terms are numbered from the rarest. If t is the first term that rows a and b share, their cosine
comes from t and the terms after it. So it is at most `reach[a] * reach[b]`, and at most
`weight[a] * weight[b]` plus `peak[a] * peak[b]` for each bit that their signatures share. Frequent
terms come last in a row and have little reach, so their long lists are seldom read far.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

SIGNATURE_BITS = 64


class Rows(NamedTuple):
    """Unit vectors in CSR form, without the terms that only one of them has."""

    starts: NDArray[np.uint32]  # (rows + 1,)
    terms: NDArray[np.uint32]  # ascending within a row
    weights: NDArray[np.float64]
    vocabulary: int


class Postings(NamedTuple):
    """An entry for each term of each row, by term and then by falling reach."""

    term: NDArray[np.uint32]
    row: NDArray[np.int32]
    weight: NDArray[np.float32]
    reach: NDArray[np.float32]  # the length of the row from this term on
    signature: NDArray[np.uint64]  # a bit for each later term, by its number modulo 64
    earlier: NDArray[np.uint64]  # the same for the earlier terms
    peak: NDArray[np.float32]  # the greatest length of the later terms that fall on one bit


def exact_rows(features: sparse.csr_array) -> Rows:
    """Rows in float64, freed of the float32 noise that would break their ties."""
    frequency = np.bincount(features.indices, minlength=features.shape[1])
    by_rarity = np.argsort(frequency, kind="stable")[np.count_nonzero(frequency < 2) :]
    weights = _unit_weights(features.indptr.astype(np.uint32), features.data.astype(np.float64))
    exact = sparse.csr_array((weights, features.indices, features.indptr), features.shape)
    shared = exact.tocsc()[:, by_rarity].tocsr()
    starts, terms = shared.indptr.astype(np.uint32), shared.indices.astype(np.uint32)
    return Rows(starts, terms, shared.data, len(by_rarity))


def postings_of(rows: Rows) -> Postings:
    """Index every row, in O(terms log terms)."""
    size = len(rows.terms)
    owners = np.repeat(np.arange(len(rows.starts) - 1, dtype=np.int32), np.diff(rows.starts))
    postings = Postings(
        term=rows.terms,
        row=owners,
        weight=rows.weights.astype(np.float32),
        reach=np.empty(size, np.float32),
        signature=np.empty(size, np.uint64),
        earlier=np.empty(size, np.uint64),
        peak=np.empty(size, np.float32),
    )
    _summarize(rows, postings)
    # Positive floats are ordered as their bits are, so one integer key sorts by both fields.
    key = rows.terms.astype(np.uint64) << np.uint64(32) | ~postings.reach.view(np.uint32)
    return take(postings, np.argsort(key, kind="stable"))


def take(postings: Postings, entries: NDArray[np.intp]) -> Postings:
    return Postings._make(field[entries] for field in postings)


@njit(cache=True, nogil=True)
def _unit_weights(starts: NDArray[np.uint32], weights: NDArray[np.float64]) -> NDArray[np.float64]:
    """Rescale rows in place. Weights that began as counts get their exact ratios back."""
    for row in range(len(starts) - 1):
        least, squares = np.inf, 0.0
        for i in range(starts[row], starts[row + 1]):
            least = min(least, weights[i])
        for i in range(starts[row], starts[row + 1]):
            ratio = weights[i] / least
            sixtieths = np.rint(ratio * 60) / 60  # Exact while the least count is at most 6.
            weights[i] = sixtieths if abs(sixtieths - ratio) < 2e-7 * ratio else ratio
            squares += weights[i] * weights[i]
        for i in range(starts[row], starts[row + 1]):
            weights[i] /= np.sqrt(squares)
    return weights


@njit(cache=True, nogil=True)
def _summarize(rows: Rows, postings: Postings) -> None:
    """Fill in the bounds, while the postings are still in the order of `rows`."""
    on_bit = np.empty(SIGNATURE_BITS, np.float64)
    for row in range(len(rows.starts) - 1):
        squares, peak, signature = 0.0, 0.0, np.uint64(0)
        for i in range(rows.starts[row + 1] - 1, rows.starts[row] - 1, -1):
            square = rows.weights[i] * rows.weights[i]
            squares += square
            postings.reach[i] = np.sqrt(squares)
            postings.signature[i] = signature
            postings.peak[i] = np.sqrt(peak)
            bit = rows.terms[i] % SIGNATURE_BITS
            mask = np.uint64(1) << np.uint64(bit)
            on_bit[bit] = on_bit[bit] + square if signature & mask else square
            peak = max(peak, on_bit[bit])
            signature |= mask
        signature = np.uint64(0)
        for i in range(rows.starts[row], rows.starts[row + 1]):
            postings.earlier[i] = signature
            signature |= np.uint64(1) << np.uint64(rows.terms[i] % SIGNATURE_BITS)
