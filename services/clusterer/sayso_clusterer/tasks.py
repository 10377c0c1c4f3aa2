"""The clusterer's job: build a tree over the current families, or reuse one, and cut it."""

from sayso_clusterer import store
from sayso_clusterer.corpus import Corpus
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction, transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.reductions import current_reduction


def cluster(job: Attempt) -> None:
    settings = ClusteringSettings(**job.claim.arguments)
    job.report("Clustering")
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        tree_id = store.find_tree(db, reduction, settings)
        job.result["tree_reused"] = tree_id is not None
        kept_cut = store.find_cut(db, tree_id, settings)
        if not kept_cut:
            corpus = Corpus.load(db, reduction)
            kept_tree = store.load_tree(db, tree_id) if tree_id else None
    if kept_cut:
        with job.finishing() as db:
            _publish(job, db, kept_cut)
        return

    tree = kept_tree or corpus.build_tree(settings)
    job.report("Naming the clusters")
    clusters = corpus.clusters(tree, settings)
    with job.finishing() as db:
        tree_id = tree_id or store.add_tree(db, tree, reduction, settings)
        _publish(job, db, store.add_cut(db, tree_id, settings, reduction, clusters))


def _publish(job: Attempt, db: Transaction, clustering_id: int) -> None:
    store.make_current(db, clustering_id, job.claim.id)
    store.prune(db)
    job.result["clustering"] = clustering_id


TASKS: dict[str, Task] = {"cluster": cluster}
