"""Writing trees, their cuts and the clusters of each cut."""

from dataclasses import asdict, dataclass

import numpy as np
from psycopg.types.json import Json, Jsonb

from sayso_clusterer.describe import NamedCluster
from sayso_clusterer.tree import Tree
from sayso_core import files
from sayso_core.arrays import load_arrays, save_arrays
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.reductions import Members, Reduction, load_members

KEPT_TREES = 2
KEPT_CUTS = 20


@dataclass(frozen=True)
class KeptTree:
    id: int
    last_utterance_id: int
    built_on: int  # its first so many families; the rest were placed beside it


def newest_tree(
    db: Transaction, reduction: Reduction, settings: ClusteringSettings
) -> KeptTree | None:
    return db.first(
        KeptTree,
        """
        SELECT id, last_utterance_id, built_on FROM trees
        WHERE project_id = %(project)s AND reduction_id = %(reduction)s AND settings = %(settings)s
        ORDER BY id DESC LIMIT 1
        """,
        reduction=reduction.id,
        settings=Jsonb(settings.for_tree()),
    )


def load_tree(db: Transaction, tree_id: int) -> Tree:
    file_id = db.value(
        "SELECT file_id FROM trees WHERE project_id = %(project)s AND id = %(id)s", id=tree_id
    )
    tree = Tree(**load_arrays(db, file_id))
    tree.check()
    return tree


def add_tree(
    db: Transaction, tree: Tree, reduction: Reduction, settings: ClusteringSettings, built_on: int
) -> int:
    tree_id = db.allocate_ids("tree")[0]
    db.execute(
        """
        INSERT INTO trees (
            project_id, id, reduction_id, last_utterance_id, settings, file_id, built_on
        )
        VALUES (%(project)s, %(id)s, %(reduction)s, %(last)s, %(settings)s, %(file)s, %(built_on)s)
        """,
        built_on=built_on,
        id=tree_id,
        reduction=reduction.id,
        last=reduction.last_utterance_id,
        settings=Jsonb(settings.for_tree()),
        file=save_arrays(db, "tree.npz", tree._asdict()),
    )
    return tree_id


def find_cut(db: Transaction, tree_id: int, settings: ClusteringSettings) -> int | None:
    clustering_id: int | None = db.value(
        """
        SELECT id FROM clusterings
        WHERE project_id = %(project)s AND tree_id = %(tree)s AND settings = %(settings)s
        """,
        tree=tree_id,
        settings=Jsonb(settings.model_dump()),
    )
    return clustering_id


def load_cut(db: Transaction, clustering_id: int) -> list[NamedCluster]:
    return db.all(
        NamedCluster,
        """
        SELECT name, other, small_talk, utterances, family_ids, example_ids FROM clusters
        WHERE project_id = %(project)s AND clustering_id = %(clustering)s ORDER BY id
        """,
        clustering=clustering_id,
    )


def add_cut(
    db: Transaction,
    tree_id: int,
    settings: ClusteringSettings,
    reduction: Reduction,
    clusters: list[NamedCluster],
) -> int:
    clustering_id = db.allocate_ids("clustering")[0]
    all_calls, calls = _count_conversations(load_members(db, reduction), clusters)
    db.execute(
        """
        INSERT INTO clusterings (
            project_id, id, tree_id, job_id, settings, reduction, conversations
        ) VALUES (%(project)s, %(id)s, %(tree)s, 0, %(settings)s, %(reduction)s, %(calls)s)
        """,
        id=clustering_id,
        tree=tree_id,
        settings=Jsonb(settings.model_dump()),
        reduction=Jsonb(asdict(reduction)),
        calls=all_calls,
    )
    rows = [
        {"id": cluster_id, "conversations": count, **vars(cluster)}
        for cluster_id, count, cluster in zip(
            db.allocate_ids("cluster", len(clusters)), calls, clusters, strict=True
        )
    ]
    db.execute(
        """
        INSERT INTO clusters (
            project_id, id, clustering_id, name, other, small_talk, utterances, conversations,
            families, family_ids, example_ids
        )
        SELECT %(project)s, id, %(clustering)s, name, other, small_talk, utterances, conversations,
            cardinality(family_ids), family_ids, example_ids
        FROM json_populate_recordset(NULL::clusters, %(rows)s)
        """,
        clustering=clustering_id,
        rows=Json(rows),
    )
    return clustering_id


def make_current(db: Transaction, clustering_id: int, job_id: int) -> None:
    """Rank a cut by the job that asked for it, so that a slow old job never displaces a newer."""
    db.execute(
        """
        UPDATE clusterings SET job_id = greatest(job_id, %(job)s)
        WHERE project_id = %(project)s AND id = %(id)s
        """,
        job=job_id,
        id=clustering_id,
    )


def prune(db: Transaction) -> None:
    """Keep the trees and cuts that were asked for last."""
    db.execute(
        """
        DELETE FROM clusterings WHERE project_id = %(project)s AND id IN (
            SELECT id FROM clusterings WHERE project_id = %(project)s
            ORDER BY job_id DESC OFFSET %(kept)s
        )
        """,
        kept=KEPT_CUTS,
    )
    old_files = db.execute(
        """
        SELECT file_id FROM trees WHERE project_id = %(project)s AND id NOT IN (
            SELECT tree_id FROM clusterings WHERE project_id = %(project)s
            GROUP BY tree_id ORDER BY max(job_id) DESC LIMIT %(kept)s
        )
        """,
        kept=KEPT_TREES,
    )
    for (file_id,) in old_files.fetchall():
        files.delete(db, file_id)  # its tree, cuts and clusters follow by cascade


def mark_small_talk(db: Transaction, cluster_id: int, small_talk: bool) -> None:
    marked = db.execute(
        """
        UPDATE clusters SET small_talk = %(small_talk)s
        WHERE project_id = %(project)s AND id = %(id)s
        """,
        id=cluster_id,
        small_talk=small_talk,
    )
    if not marked.rowcount:
        raise NotFoundError(f"The project has no cluster {cluster_id}, or no longer has it.")


def _count_conversations(members: Members, clusters: list[NamedCluster]) -> tuple[int, list[int]]:
    """How many conversations there are, and how many have an utterance in each cluster."""
    place = np.zeros(members.family_ids.max(initial=0) + 1, np.int64)
    for index, cluster in enumerate(clusters):
        place[cluster.family_ids] = index
    in_call = members.conversation_ids > 0
    calls = members.conversation_ids[in_call]
    pairs = np.unique(place[members.family_ids[in_call]] << 32 | calls)
    return len(np.unique(calls)), np.bincount(pairs >> 32, minlength=len(clusters)).tolist()
