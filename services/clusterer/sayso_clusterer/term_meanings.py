"""What a text's words mean in this corpus, learnt from the other texts that use them.

A word that belongs to one intent points to it, and one that is said everywhere points nowhere. So
the sum over a text's words follows its request and not its greeting or its story. It also carries
over what the encoder cannot know, such as the intent that a product's name goes with.
"""

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.neighbours import Vectors


def term_meanings(wording: sparse.csr_array, vectors: Vectors) -> Vectors:
    """For each row, the sum of its terms' weights in `wording` times their meanings.

    A term's meaning is the sum of the centred `vectors` of the other rows that have it, over two
    more than their number, so that a rare term says less. Memory does not grow with the vocabulary.
    """
    by_term = wording.tocsc()
    meanings = np.zeros_like(vectors)
    _add_meanings(by_term.indptr, by_term.indices, by_term.data, vectors, meanings)
    return meanings


@njit(cache=True, nogil=True)
def _add_meanings(
    starts: NDArray[np.int32],
    rows: NDArray[np.int32],
    weights: NDArray[np.float32],
    vectors: Vectors,
    meanings: Vectors,
) -> None:
    total = np.empty(vectors.shape[1], np.float32)
    for term in range(len(starts) - 1):
        first, end = starts[term], starts[term + 1]
        if end - first < 2:
            continue
        for d in range(len(total)):
            total[d] = 0
        for i in range(first, end):
            for d in range(len(total)):
                total[d] += vectors[rows[i], d]
        for i in range(first, end):
            row, share = rows[i], weights[i] / np.float32(end - first + 1)
            for d in range(len(total)):
                meanings[row, d] += share * (total[d] - vectors[row, d])
