"""Feature vectors from the terms of utterances (section II.C of Begeja et al.)."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.documents import Documents

Weighting = Literal["binary", "tf", "tfidf"]


class Grams(NamedTuple):
    """The n-grams of the documents so far. A key joins a shorter gram's column to a last word."""

    keys: NDArray[np.int64] = np.empty(0, np.int64)  # sorted
    columns: NDArray[np.int32] = np.empty(0, np.int32)  # of each key
    frequency: NDArray[np.intp] = np.empty(0, np.intp)  # the documents that have each column
    documents: int = 0


def term_matrix(
    documents: Sequence[Sequence[str]], *, ngrams: int = 1, weighting: Weighting = "binary"
) -> sparse.csr_array:
    """Weigh the 1- to `ngrams`-grams of each document.

    Returns float32 of shape (documents, distinct n-grams), with sorted indices. Rows have unit
    length, so a dot product is a cosine; a document without terms is a row of zeros.
    """
    return further_rows(Grams(), Documents.of(documents), ngrams, weighting)[0]


def further_rows(
    known: Grams, documents: Documents, ngrams: int, weighting: Weighting
) -> tuple[sparse.csr_array, Grams]:
    """The `term_matrix` rows of documents that follow those of `known`, and the grams of all.

    Their words must be numbered as the earlier documents' were. New grams take new columns.
    """
    words, lengths = documents.words, np.diff(documents.starts)
    before = np.arange(len(words)) - np.repeat(documents.starts[:-1], lengths)
    ending = np.full((len(words), ngrams), -1, np.int32)  # the grams that end in each word
    known, ending[:, 0] = _numbered(known, words.astype(np.int64))
    for n in range(1, ngrams):
        last = np.flatnonzero(before >= n)
        shorter = ending[last - 1, n - 1].astype(np.int64)
        known, ending[last, n] = _numbered(known, (shorter + 1) << 32 | words[last])

    columns = ending[ending >= 0]
    sizes = sum(np.maximum(lengths - n, 0) for n in range(ngrams))
    matrix = sparse.csr_array(
        (np.ones(len(columns), np.float32), columns, np.r_[0, np.cumsum(sizes)].astype(np.int32)),
        shape=(len(documents), len(known.keys)),
    )
    matrix.sum_duplicates()
    frequency = np.bincount(matrix.indices, minlength=len(known.keys))
    frequency[: len(known.frequency)] += known.frequency
    known = known._replace(frequency=frequency, documents=known.documents + len(documents))
    if weighting == "binary":
        matrix.data[:] = 1
    elif weighting == "tfidf":
        matrix.data *= (1 + np.log((1 + known.documents) / (1 + frequency)))[matrix.indices]
    matrix.data /= np.repeat(np.sqrt(matrix.power(2).sum(axis=1)), np.diff(matrix.indptr))
    return matrix, known


def _numbered(known: Grams, keys: NDArray[np.int64]) -> tuple[Grams, NDArray[np.int32]]:
    """The grams with any new keys added, and the column of each of `keys`."""
    distinct, which = np.unique(keys, return_inverse=True)
    places = known.keys.searchsorted(distinct)
    new = places == known.keys.searchsorted(distinct, "right")
    known = known._replace(
        keys=np.insert(known.keys, places[new], distinct[new]),
        columns=np.insert(known.columns, places[new], len(known.keys) + np.arange(new.sum())),
    )
    return known, known.columns[known.keys.searchsorted(distinct)][which]
