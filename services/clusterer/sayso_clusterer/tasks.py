"""The clusterer's job: build, reuse or extend a tree over the current families, and cut it."""

from sayso_clusterer import placing, store
from sayso_clusterer.corpus import Corpus
from sayso_clusterer.describe import NamedCluster
from sayso_clusterer.tree import Tree
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction, transaction
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.records.reductions import Reduction, current_reduction, load_family_numbers
from sayso_core.records.vectors import load_vectors


def cluster(job: Attempt) -> None:
    asked = ClusteringSettings(**job.claim.arguments)
    settings = asked.model_copy(update={"rebuild": False})
    job.report("Clustering")
    with transaction(job.scope, snapshot=True) as db:
        reduction = current_reduction(db)
        kept = store.newest_tree(db, reduction, settings)
        if kept and not _is_usable(kept, reduction, asked):
            kept = None
        job.result["tree_reused"] = kept is not None
        cut_id = store.find_cut(db, kept.id, settings) if kept else None
        tree = clusters = corpus = None
        is_behind = kept is not None and kept.last_utterance_id < reduction.last_utterance_id
        if kept and is_behind:
            tree, clusters = _place(db, reduction, kept.id, cut_id)
        elif kept and not cut_id:
            tree = store.load_tree(db, kept.id)
        if not cut_id:
            corpus = Corpus.load(db, reduction)

    if corpus:
        tree = tree or corpus.build_tree(settings)
        job.report("Naming the clusters")
        clusters = corpus.clusters(tree, settings)
    with job.finishing() as db:
        if tree and clusters is not None:
            if kept and not is_behind:
                tree_id = kept.id
            else:
                built_on = kept.built_on if kept else reduction.families
                tree_id = store.add_tree(db, tree, reduction, settings, built_on)
            cut_id = store.add_cut(db, tree_id, settings, reduction, clusters)
        assert cut_id
        store.make_current(db, cut_id, job.claim.id)
        store.prune(db)
        job.result["clustering"] = cut_id


def _is_usable(kept: store.KeptTree, reduction: Reduction, asked: ClusteringSettings) -> bool:
    """It was built on exactly these utterances, or the later ones may be placed beside it."""
    if (kept.last_utterance_id, kept.built_on) == (reduction.last_utterance_id, reduction.families):
        return True
    return (
        asked.method == "semantic"
        and not asked.rebuild
        and placing.is_worth_keeping(kept.built_on, reduction.families)
    )


def _place(
    db: Transaction, reduction: Reduction, tree_id: int, cut_id: int | None
) -> tuple[Tree, list[NamedCluster] | None]:
    """The tree, and its cut if there is one, with the families that have come since."""
    tree = store.load_tree(db, tree_id)
    ids, sizes, vector_keys = load_family_numbers(db, reduction.id)
    vectors, old = load_vectors(db, reduction.encoder, vector_keys), len(tree.leaf_of)
    hosts = placing.hosts_of(vectors[old:], vectors[:old])
    cut = placing.extended_cut(store.load_cut(db, cut_id), hosts, ids, sizes) if cut_id else None
    return placing.extended_tree(tree, hosts), cut


TASKS: dict[str, Task] = {"cluster": cluster}
