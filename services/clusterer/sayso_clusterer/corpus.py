"""From stored families to trees and their cuts, for a job and for a call alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, partial

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import semantic
from sayso_clusterer.complete_link import complete_link
from sayso_clusterer.describe import Describer
from sayso_clusterer.emphasis import emphasis
from sayso_clusterer.prototypes import PROTOTYPES
from sayso_clusterer.small_talk import Judge
from sayso_clusterer.tree import Tree, cut
from sayso_clusterer.typicality import CompactVectors
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction
from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors
from sayso_core.records.reductions import Families, Reduction, load_families
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.vectors import encode, load_vectors

DEFAULT_HEIGHTS = {"semantic": semantic.DEFAULT_HEIGHT, "lexical": 0.6}  # 0.6 is the paper's


@dataclass(frozen=True)
class Corpus:
    """All that clustering may look at. Labels are not part of it."""

    encoder: str
    language: str
    families: Families
    vectors: Vectors

    @classmethod
    def load(
        cls, db: Transaction, reduction: Reduction, family_ids: Sequence[int] | None = None
    ) -> "Corpus":
        families = load_families(db, reduction.id, family_ids)
        return cls(
            reduction.encoder,
            stored_rules(db, reduction.rule_version).language,
            families,
            load_vectors(db, reduction.encoder, families.vector_keys),
        )

    def build_tree(self, settings: ClusteringSettings) -> Tree:
        terms = self.families.terms
        if settings.method == "semantic":
            return semantic.semantic_tree(
                self.vectors, terms, self.families.sizes, _emphasis(self.encoder)
            )
        return complete_link(
            term_matrix(terms, ngrams=settings.ngrams, weighting=settings.weighting)
        )

    def describer(self) -> Describer:
        describer = Describer(self.language, Judge(self.language, _prototype_vectors(self.encoder)))
        self.add_to(describer, self.families.sizes)
        return describer

    def add_to(self, describer: Describer, sizes: NDArray[np.int64]) -> None:
        """`sizes` are of the describer's families, and then of these."""
        vectors = CompactVectors.of(self.vectors)
        describer.add(self.families.ids, self.families.texts, vectors, sizes)


def assignment(
    tree: Tree, sizes: NDArray[np.int64], settings: ClusteringSettings
) -> NDArray[np.int32]:
    """Each family's cluster in the cut that the settings ask for."""
    if not len(sizes):
        return np.empty(0, np.int32)
    height = settings.threshold
    if height is None and settings.clusters is None:
        height = DEFAULT_HEIGHTS[settings.method]
    return cut(tree, sizes, height=height, clusters=settings.clusters, min_size=settings.min_size)


@cache
def _prototype_vectors(encoder: str) -> Vectors:
    return encode(encoder, PROTOTYPES)


@cache
def _emphasis(encoder: str) -> Vectors:
    return emphasis(partial(encode, encoder))
