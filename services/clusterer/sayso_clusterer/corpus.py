"""From stored families to named clusters, for the job and for a call alike."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import semantic
from sayso_clusterer.complete_link import complete_link
from sayso_clusterer.describe import EXAMPLES, NamedCluster, describe
from sayso_clusterer.small_talk import PROTOTYPES, small_talk
from sayso_clusterer.tree import OTHER, Tree, cut
from sayso_core import masking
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
            return semantic.semantic_tree(self.vectors, terms, self.families.sizes)
        return complete_link(
            term_matrix(terms, ngrams=settings.ngrams, weighting=settings.weighting)
        )

    def clusters(self, tree: Tree, settings: ClusteringSettings) -> list[NamedCluster]:
        """The clusters of one cut, largest first, and then `other` if anything is in it."""
        sizes, height = self.families.sizes, settings.threshold
        if not len(sizes):
            return []
        if height is None and settings.clusters is None:
            height = DEFAULT_HEIGHTS[settings.method]
        assignment = cut(
            tree, sizes, height=height, clusters=settings.clusters, min_size=settings.min_size
        )
        return self.named(assignment, mask=settings.mask)

    def named(self, assignment: NDArray[np.int32], *, mask: bool) -> list[NamedCluster]:
        """Clusters 0, 1, ... of the families, and then `other` if anything is in it."""
        ids, sizes = self.families.ids, self.families.sizes
        evidence = (assignment, self.vectors, self.families.texts, sizes, self.language)
        kinds = small_talk(*evidence, _prototype_vectors(self.encoder))
        descriptions = describe(*evidence, masking.mask if mask else str, kinds)
        found = [
            (each.name, False, bool(kind), each.members, each.examples)
            for each, kind in zip(descriptions, kinds, strict=True)
        ]
        strays = np.flatnonzero(assignment == OTHER)
        if by_size := strays[np.argsort(-sizes[strays], kind="stable")].tolist():
            found.append(("other", True, False, by_size, by_size[:EXAMPLES]))
        return [
            NamedCluster(
                name, other, marked, int(sizes[rows].sum()), ids[rows].tolist(), ids[shown].tolist()
            )
            for name, other, marked, rows, shown in found
        ]


@cache
def _prototype_vectors(encoder: str) -> Vectors:
    return encode(encoder, PROTOTYPES)
