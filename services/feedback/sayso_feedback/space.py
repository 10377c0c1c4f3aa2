"""What relevance feedback needs that depends on the corpus alone."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors, nearest, neighbour_graph, rerank, smooth, unit_rows
from sayso_feedback.svm import Features

FeatureSet = Literal["hybrid", "lexical"]

DIMENSIONS = 128
SMOOTHED_DIMENSIONS = 96
SMOOTHING_STEPS = 4
NEIGHBOURS = 15
SMOOTHED_WEIGHT = 1.0
WORD_WEIGHT = 1.0


class Space:
    """Clone families as rows of features. It never changes, so threads may share it."""

    def __init__(
        self, vectors: Vectors, terms: Sequence[Sequence[str]], counts: NDArray[np.integer]
    ) -> None:
        """Take each family's unit sentence vector, stems and number of utterances."""
        self.counts = np.asarray(counts, np.int64)
        self.meaning = _principal_components(vectors)
        phrases = term_matrix(terms, ngrams=2, weighting="tfidf")
        smoothed = unit_rows(self.meaning[:, :SMOOTHED_DIMENSIONS].copy())
        self.graph = sparse.csr_array((len(self), len(self)), dtype=np.float32)
        if len(self) > 1:
            found = rerank(nearest(smoothed, 2 * NEIGHBOURS), phrases, 0.5)
            self.graph = neighbour_graph(found.rows[:, : min(NEIGHBOURS, 1 + len(self) // 20)])
            smoothed = smooth(smoothed, self.graph, SMOOTHING_STEPS)
        phrases.data *= WORD_WEIGHT
        self.features: dict[FeatureSet, Features] = {
            "hybrid": Features(np.hstack([self.meaning, SMOOTHED_WEIGHT * smoothed]), phrases),
            "lexical": Features(np.empty((len(self), 0), np.float32), term_matrix(terms)),
        }

    def __len__(self) -> int:
        return len(self.counts)

    @property
    def nbytes(self) -> int:
        """The memory that the arrays hold."""
        arrays = [self.counts, self.meaning, *(each.dense for each in self.features.values())]
        for matrix in (self.graph, *(each.words for each in self.features.values())):
            arrays += [matrix.data, matrix.indices, matrix.indptr]
        return sum(array.nbytes for array in arrays)


def _principal_components(vectors: Vectors) -> Vectors:
    """Unit rows of at most DIMENSIONS columns, those of most variance first."""
    centred = vectors - vectors.sum(axis=0) / np.float32(max(len(vectors), 1))
    axes = np.linalg.eigh(centred.T @ centred).eigenvectors[:, ::-1][:, :DIMENSIONS]
    return unit_rows(centred @ np.ascontiguousarray(axes))
