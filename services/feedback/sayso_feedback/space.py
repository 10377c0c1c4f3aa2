"""What relevance feedback needs that depends on the corpus alone."""

from collections.abc import Sequence
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.documents import Documents
from sayso_core.neighbours import Vectors, neighbour_graph
from sayso_feedback.judgements import Rows
from sayso_feedback.segments import Built, build_first, build_next, segment_ends
from sayso_feedback.svm import DENSE_UNIT, Features, Floats

FeatureSet = Literal["hybrid", "lexical"]


class Space:
    """Clone families as rows of features. It never changes, so threads may share it.

    "hybrid" features are the sentence vector's principal components, their average over the
    neighbour graph, and TF-IDF of stems and pairs of stems. "lexical" ones are the paper's binary
    stems. Time and memory (about 1 KB a row) grow about linearly with the rows.

    `near_duplicates` counts, among each row's nearest, those that are the same phrasing but for a
    greeting, a typo or the like.
    """

    def __init__(
        self,
        vectors: NDArray[np.floating],
        terms: Sequence[Sequence[str]],
        counts: NDArray[np.integer],
        imports: Sequence[int] = (),
        earlier: "Space | None" = None,
    ) -> None:
        """Take each family's unit sentence vector, stems and number of utterances.

        `imports` are the numbers of families after each import. A space of the same corpus at
        another time, `earlier`, spares the work on the rows that it shares, and changes no bit.
        """
        if not len(vectors) == len(terms) == len(counts):
            raise ValueError(
                f"Each family needs a vector, terms and a count, but there are {len(vectors)}, "
                f"{len(terms)} and {len(counts)} of them."
            )
        self.counts = np.array(counts, np.int64)
        self.least_count = int(self.counts.min()) if len(counts) else 0
        documents, ends = Documents.of(terms), segment_ends([*imports, len(counts)])
        built = earlier._built.shared_with(ends) if earlier else None
        built = built or build_first(vectors[: ends[0]], documents[: ends[0]])
        for end in ends[len(built.segments) :]:
            rows = slice(len(built.dense), end)
            built = build_next(built, vectors[rows], documents[rows])
        self._built: Built = built
        self.graph: sparse.csr_array = neighbour_graph(built.neighbours)
        self.near_duplicates = built.near_duplicates
        self.features: dict[FeatureSet, Features] = {
            "hybrid": Features(built.dense, built.phrases),
            "lexical": Features(np.empty((len(self), 0), np.int8), built.stems),
        }

    def __len__(self) -> int:
        return len(self.counts)

    @cached_property
    def larger_than_least(self) -> tuple[Rows, Floats]:
        """The rows that have more utterances than some other, and how many more than the least."""
        excess = self.counts - self.least_count
        return np.flatnonzero(excess), excess[excess > 0].astype(np.float32)

    def meaning(self, rows: Rows) -> Vectors:
        """The centred sentence vectors of these rows, whose dot products are cosines."""
        return self._built.dense[rows, : self._built.meanings] * np.float32(DENSE_UNIT)
