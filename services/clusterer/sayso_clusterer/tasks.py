"""The clusterer's job: build, reuse or extend a tree over the current families, and cut it."""

from typing import NamedTuple

from sayso_clusterer import placing, store
from sayso_clusterer.cache import Prepared, Slot
from sayso_clusterer.corpus import Corpus
from sayso_clusterer.describe import NamedCluster
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction, transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.reductions import Reduction, current_reduction


class NewCut(NamedTuple):
    prepared: Prepared
    clusters: list[NamedCluster]


def cluster(job: Attempt) -> None:
    asked = ClusteringSettings(**job.claim.arguments)
    settings, slot = asked.model_copy(update={"rebuild": False}), Slot.of(job.scope)
    job.report("Clustering")
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        kept = _usable_tree(db, reduction, asked)
        cut = _cut_kept_tree(db, slot, reduction, kept, settings) if kept else None
    job.result["tree_reused"] = cut is not None
    cut = cut or _cut_new_tree(job, slot, settings)
    with job.finishing() as db:
        cut_id = _store(db, cut, settings) if isinstance(cut, NewCut) else cut
        store.make_current(db, cut_id, job.claim.id)
        store.prune(db)
        job.result["clustering"] = cut_id
    if isinstance(cut, NewCut):
        slot.keep(cut.prepared)


def _usable_tree(
    db: Transaction, reduction: Reduction, asked: ClusteringSettings
) -> store.KeptTree | None:
    """One that was built on exactly these utterances, or beside which later ones may be placed."""
    kept = store.newest_tree(db, reduction, asked)
    if kept is None or (not kept.is_behind(reduction) and kept.built_on == reduction.families):
        return kept
    if asked.method != "semantic" or asked.rebuild:
        return None
    return kept if placing.is_worth_keeping(kept.built_on, reduction.families) else None


def _cut_kept_tree(
    db: Transaction,
    slot: Slot,
    reduction: Reduction,
    kept: store.KeptTree,
    settings: ClusteringSettings,
) -> NewCut | int:
    """The id of the cut if it is stored and up to date. Appended families are placed first."""
    cut_id = store.find_cut(db, kept.id, settings)
    if cut_id and not kept.is_behind(reduction):
        return cut_id
    prepared = slot.take(db, reduction, kept)
    if kept.is_behind(reduction):
        families = prepared.describer
        hosts = placing.hosts_of(families.vectors, len(prepared.tree.leaf_of))
        prepared.tree_id, prepared.tree = None, placing.extended_tree(prepared.tree, hosts)
        if cut_id:
            stored = store.load_cut(db, cut_id)
            return NewCut(
                prepared, placing.extended_cut(stored, hosts, families.ids, families.sizes)
            )
    return NewCut(prepared, prepared.clusters(settings))


def _cut_new_tree(job: Attempt, slot: Slot, settings: ClusteringSettings) -> NewCut:
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        slot.make_room(reduction.families)
        corpus = Corpus.load(db, reduction)
        conversations = store.load_conversations(db, reduction)
    tree = corpus.build_tree(settings)
    job.report("Naming the clusters")
    prepared = Prepared(
        None, tree, reduction.families, reduction, corpus.describer(), conversations
    )
    del corpus  # its full vectors are most of the job's memory
    return NewCut(prepared, prepared.clusters(settings))


def _store(db: Transaction, cut: NewCut, settings: ClusteringSettings) -> int:
    """Add a cut, and its tree if that is new too. Returns the cut's id."""
    prepared, reduction = cut.prepared, cut.prepared.reduction
    if prepared.tree_id is None:
        prepared.tree_id = store.add_tree(db, prepared.tree, reduction, settings, prepared.built_on)
    return store.add_cut(
        db, prepared.tree_id, settings, reduction, cut.clusters, prepared.conversations
    )


TASKS: dict[str, Task] = {"cluster": cluster}
