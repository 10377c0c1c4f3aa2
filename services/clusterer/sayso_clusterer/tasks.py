"""The clusterer's job: build a tree over the current families, or reuse one, and cut it."""

from dataclasses import dataclass
from functools import cache

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer import semantic, store
from sayso_clusterer.complete_link import complete_link
from sayso_clusterer.describe import EXAMPLES, describe
from sayso_clusterer.small_talk import PROTOTYPES, small_talk
from sayso_clusterer.store import NewCluster
from sayso_clusterer.tree import OTHER, Tree, cut
from sayso_core import masking
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction, transaction
from sayso_core.features import term_matrix
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.neighbours import Vectors
from sayso_core.records import reductions
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.vectors import encode, load_vectors

DEFAULT_HEIGHTS = {"semantic": semantic.DEFAULT_HEIGHT, "lexical": 0.6}  # 0.6 is the paper's


@dataclass(frozen=True)
class Corpus:
    """All that clustering may look at. Labels are not part of it."""

    reduction: reductions.Reduction
    language: str
    families: reductions.Families
    members: reductions.Members
    vectors: Vectors

    @classmethod
    def load(cls, db: Transaction, reduction: reductions.Reduction) -> "Corpus":
        families = reductions.load_families(db, reduction.id)
        return cls(
            reduction,
            stored_rules(db, reduction.rule_version).language,
            families,
            reductions.load_members(db, reduction),
            load_vectors(db, reduction.encoder, families.vector_keys),
        )


def cluster(job: Attempt) -> None:
    settings = ClusteringSettings(**job.claim.arguments)
    job.report("Clustering")
    with transaction(job.scope, snapshot=True) as db:
        reduction = reductions.current_reduction(db)
        tree_id = store.find_tree(db, reduction, settings)
        clustering_id = store.find_cut(db, tree_id, settings)
        corpus = None if clustering_id else Corpus.load(db, reduction)
        tree = store.load_tree(db, tree_id) if corpus and tree_id else None

    job.result["tree_reused"] = tree_id is not None
    if corpus:
        tree = tree or _build_tree(corpus, settings)
        job.report("Naming the clusters")
        clusters = _clusters(corpus, tree, settings)

    with job.finishing() as db:
        if corpus and tree:
            tree_id = tree_id or store.add_tree(db, tree, reduction, settings)
            calls = np.count_nonzero(np.unique(corpus.members.conversation_ids))
            clustering_id = store.add_cut(db, tree_id, settings, reduction, int(calls), clusters)
        assert clustering_id
        store.make_current(db, clustering_id, job.claim.id)
        store.prune(db)
        job.result["clustering"] = clustering_id


def _build_tree(corpus: Corpus, settings: ClusteringSettings) -> Tree:
    families = corpus.families
    if settings.method == "semantic":
        return semantic.semantic_tree(corpus.vectors, families.terms, families.sizes)
    return complete_link(
        term_matrix(families.terms, ngrams=settings.ngrams, weighting=settings.weighting)
    )


def _clusters(corpus: Corpus, tree: Tree, settings: ClusteringSettings) -> list[NewCluster]:
    """The clusters of one cut, largest first, and then `other` if anything is in it."""
    families, height = corpus.families, settings.threshold
    if not len(families.ids):
        return []
    if height is None and settings.clusters is None:
        height = DEFAULT_HEIGHTS[settings.method]
    assignment = cut(
        tree, families.sizes, height=height, clusters=settings.clusters, min_size=settings.min_size
    )
    evidence = (assignment, corpus.vectors, families.texts, families.sizes, corpus.language)
    kinds = small_talk(*evidence, _prototype_vectors(corpus.reduction.encoder))
    descriptions = describe(*evidence, masking.mask if settings.mask else str, kinds)
    calls = _conversations(corpus, assignment)

    def record(number: int, name: str, members: list[int], examples: list[int]) -> NewCluster:
        return NewCluster(
            name=name,
            other=number == OTHER,
            small_talk=number != OTHER and bool(kinds[number]),
            utterances=int(families.sizes[members].sum()),
            conversations=int(calls[number - OTHER]),
            family_ids=families.ids[members].tolist(),
            example_ids=families.ids[examples].tolist(),
        )

    clusters = [record(n, d.name, d.members, d.examples) for n, d in enumerate(descriptions)]
    strays = np.flatnonzero(assignment == OTHER)
    if len(strays):
        by_size = strays[np.argsort(-families.sizes[strays], kind="stable")].tolist()
        clusters.append(record(OTHER, "other", by_size, by_size[:EXAMPLES]))
    return clusters


def _conversations(corpus: Corpus, assignment: NDArray[np.int32]) -> NDArray[np.intp]:
    """How many conversations have an utterance in `OTHER`, in cluster 0, in cluster 1, ..."""
    members = corpus.members
    in_call = members.conversation_ids > 0
    places = assignment[np.searchsorted(corpus.families.ids, members.family_ids[in_call])] - OTHER
    pairs = np.unique(places.astype(np.int64) << 32 | members.conversation_ids[in_call])
    return np.bincount(pairs >> 32, minlength=assignment.max() - OTHER + 1)


@cache
def _prototype_vectors(encoder: str) -> Vectors:
    return encode(encoder, PROTOTYPES)


TASKS: dict[str, Task] = {"cluster": cluster}
