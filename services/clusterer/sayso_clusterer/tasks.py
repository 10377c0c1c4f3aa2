"""The clusterer's job: build, reuse or extend a tree over the current families, and cut it."""

from sayso_clusterer import placing, store
from sayso_clusterer.cache import Prepared, Slot
from sayso_clusterer.corpus import Corpus
from sayso_clusterer.describe import NamedCluster
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction, transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.reductions import Reduction, current_reduction


def cluster(job: Attempt) -> None:
    asked = ClusteringSettings(**job.claim.arguments)
    settings, slot = asked.model_copy(update={"rebuild": False}), Slot.of(job.scope)
    job.report("Clustering")
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        kept = _usable_tree(db, reduction, asked)
        job.result["tree_reused"] = kept is not None
        if kept:
            _cut_kept_tree(job, db, slot, reduction, kept, settings)
            return
    prepared = _built(job, slot, settings)  # it can take minutes, so no snapshot stays open
    _store(job, slot, prepared, settings, _named(job, prepared, settings))


def _usable_tree(
    db: Transaction, reduction: Reduction, asked: ClusteringSettings
) -> store.KeptTree | None:
    """One that was built on exactly these utterances, or beside which later ones may be placed."""
    kept = store.newest_tree(db, reduction, asked)
    if kept is None or (not kept.is_behind(reduction) and kept.built_on == reduction.families):
        return kept
    may_place = asked.method == "semantic" and not asked.rebuild
    return (
        kept if may_place and placing.is_worth_keeping(kept.built_on, reduction.families) else None
    )


def _built(job: Attempt, slot: Slot, settings: ClusteringSettings) -> Prepared:
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        slot.make_room(reduction.families)
        corpus = Corpus.load(db, reduction)
        conversations = store.load_conversations(db, reduction)
    tree = corpus.build_tree(settings)
    return Prepared(None, tree, reduction.families, reduction, corpus.describer(), conversations)


def _cut_kept_tree(
    job: Attempt,
    db: Transaction,
    slot: Slot,
    reduction: Reduction,
    kept: store.KeptTree,
    settings: ClusteringSettings,
) -> None:
    """Go back to a stored cut, or make a new one. Appended families are placed first."""
    cut_id = store.find_cut(db, kept.id, settings)
    if cut_id and not kept.is_behind(reduction):
        with job.finishing() as writing:
            _make_current(job, writing, cut_id)
        return

    prepared = slot.take(db, reduction, kept)
    if kept.is_behind(reduction):
        families = prepared.describer
        hosts = placing.hosts_of(families.vectors, len(prepared.tree.leaf_of))
        prepared.tree_id, prepared.tree = None, placing.extended_tree(prepared.tree, hosts)
        if cut_id:
            earlier = store.load_cut(db, cut_id)
            clusters = placing.extended_cut(earlier, hosts, families.ids, families.sizes)
            _store(job, slot, prepared, settings, clusters)
            return
    _store(job, slot, prepared, settings, _named(job, prepared, settings))


def _named(job: Attempt, prepared: Prepared, settings: ClusteringSettings) -> list[NamedCluster]:
    job.report("Naming the clusters")
    return prepared.clusters(settings)


def _store(
    job: Attempt,
    slot: Slot,
    prepared: Prepared,
    settings: ClusteringSettings,
    clusters: list[NamedCluster],
) -> None:
    """Finish the job with a new cut, and with its tree if that is new too."""
    reduction = prepared.reduction
    with job.finishing() as db:
        if prepared.tree_id is None:
            prepared.tree_id = store.add_tree(
                db, prepared.tree, reduction, settings, prepared.built_on
            )
        cut_id = store.add_cut(
            db, prepared.tree_id, settings, reduction, clusters, prepared.conversations
        )
        _make_current(job, db, cut_id)
    slot.keep(prepared)


def _make_current(job: Attempt, db: Transaction, cut_id: int) -> None:
    store.make_current(db, cut_id, job.claim.id)
    store.prune(db)
    job.result["clustering"] = cut_id


TASKS: dict[str, Task] = {"cluster": cluster}
