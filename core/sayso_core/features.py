"""Feature vectors from the terms of utterances (section II.C of Begeja et al.)."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from scipy import sparse

Weighting = Literal["binary", "tf", "tfidf"]


def term_matrix(
    documents: Sequence[Sequence[str]], *, ngrams: int = 1, weighting: Weighting = "binary"
) -> sparse.csr_array:
    """Weigh the 1- to `ngrams`-grams of each document.

    Returns float32 of shape (documents, distinct n-grams), with sorted indices. Rows have unit
    length, so a dot product is a cosine; a document without terms is a row of zeros.
    """
    vocabulary: dict[str | tuple[str, ...], int] = {}
    columns: list[int] = []
    row_ends = [0]
    for terms in documents:
        columns += [vocabulary.setdefault(term, len(vocabulary)) for term in terms]
        for n in range(2, ngrams + 1):
            grams = zip(*(terms[i:] for i in range(n)), strict=False)
            columns += [vocabulary.setdefault(gram, len(vocabulary)) for gram in grams]
        row_ends.append(len(columns))

    counts = np.ones(len(columns), np.float32)
    matrix = sparse.csr_array(
        (counts, np.array(columns, np.int32), np.array(row_ends, np.int32)),
        shape=(len(documents), len(vocabulary)),
    )
    matrix.sum_duplicates()
    if weighting == "binary":
        matrix.data[:] = 1
    elif weighting == "tfidf":
        frequency = np.bincount(matrix.indices, minlength=len(vocabulary))
        matrix.data *= (1 + np.log((1 + len(documents)) / (1 + frequency)))[matrix.indices]
    lengths = np.sqrt(matrix.power(2).sum(axis=1))
    matrix.data /= np.repeat(lengths, np.diff(matrix.indptr))
    return matrix
