"""What relevance feedback needs that depends on the corpus alone."""

from collections.abc import Sequence
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.features import term_matrix
from sayso_core.neighbours import (
    Neighbours,
    Vectors,
    nearest,
    neighbour_graph,
    principal_components,
    rerank,
    smooth,
    unit_rows,
)
from sayso_feedback.judgements import Rows
from sayso_feedback.svm import DENSE_UNIT, Features, quantize

FeatureSet = Literal["hybrid", "lexical"]

# Chosen by rejections per member found, on five corpora; the optimum is broad. More smoothing
# suits narrow intents, and more weight on words suits topics that overlap.
DIMENSIONS = 256
SMOOTHED_DIMENSIONS = 128
SMOOTHING_STEPS = 3
NEIGHBOURS = 12
WORD_WEIGHT = 0.9
NEIGHBOUR_WORD_WEIGHT = 0.4
SEARCH_DIMENSIONS = 96
# A weighted mean of the cosines by meaning and by wording. Under 45% of the families in published
# corpora have a neighbour this alike, and over 60% in copies with greetings and typos added.
NEAR_DUPLICATE_LIKENESS = 0.8


class Space:
    """Clone families as rows of features. It never changes, so threads may share it.

    "hybrid" features are the sentence vector's principal components, their average over the
    neighbour graph, and TF-IDF of stems and pairs of stems. "lexical" ones are the paper's binary
    stems. Time and memory (under 1 KB a row) grow about linearly with the rows.

    `near_duplicates` counts, among each row's 3 * NEIGHBOURS nearest, those that are the same
    phrasing but for a greeting, a typo or the like.
    """

    def __init__(
        self, vectors: Vectors, terms: Sequence[Sequence[str]], counts: NDArray[np.integer]
    ) -> None:
        """Take each family's unit sentence vector, stems and number of utterances."""
        if not len(vectors) == len(terms) == len(counts):
            raise ValueError(
                f"Each family needs a vector, terms and a count, but there are {len(vectors)}, "
                f"{len(terms)} and {len(counts)} of them."
            )
        self.counts = np.array(counts, np.int64)
        phrases = term_matrix(terms, ngrams=2, weighting="tfidf")
        meaning = smoothed = np.zeros((len(self), 0), np.float32)
        self.graph = sparse.csr_array((len(self), len(self)), dtype=np.float32)
        self.near_duplicates = np.zeros(len(self), np.uint8)
        if len(self) > 1:
            meaning = principal_components(vectors, DIMENSIONS)
            found = _neighbours(_leading(meaning, SEARCH_DIMENSIONS), phrases)
            # In a tiny corpus, that many neighbours would join every type to every other.
            self.graph = neighbour_graph(found.rows[:, : min(NEIGHBOURS, 1 + len(self) // 20)])
            likeness = found.similarity / (1 + NEIGHBOUR_WORD_WEIGHT)
            self.near_duplicates[:] = (likeness > NEAR_DUPLICATE_LIKENESS).sum(axis=1)
            smoothed = smooth(_leading(meaning, SMOOTHED_DIMENSIONS), self.graph, SMOOTHING_STEPS)
        phrases.data *= WORD_WEIGHT
        stems = term_matrix(terms)
        stems.data[:] = 1  # the paper's weights are binary, and rows are not scaled to one length
        self.features: dict[FeatureSet, Features] = {
            "hybrid": Features(np.hstack([quantize(meaning), quantize(smoothed)]), phrases),
            "lexical": Features(np.empty((len(self), 0), np.int8), stems),
        }
        self._meaning = self.features["hybrid"].dense[:, : meaning.shape[1]]

    def __len__(self) -> int:
        return len(self.counts)

    def meaning(self, rows: Rows) -> Vectors:
        """The centred sentence vectors of these rows, whose dot products are cosines."""
        return self._meaning[rows] * np.float32(DENSE_UNIT)


def _leading(components: Vectors, dimensions: int) -> Vectors:
    """Unit rows of the components of most variance, which come last."""
    return unit_rows(components[:, -dimensions:].copy())


def _neighbours(points: Vectors, phrases: sparse.csr_array) -> Neighbours:
    return rerank(nearest(points, 3 * NEIGHBOURS), phrases, NEIGHBOUR_WORD_WEIGHT)
