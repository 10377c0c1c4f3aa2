"""Writing trees, their cuts and the clusters of each cut."""

from dataclasses import asdict, dataclass

import numpy as np
from numpy.typing import ArrayLike
from psycopg.types.json import Jsonb

from sayso_clusterer.conversations import Conversations
from sayso_clusterer.describe import NamedCluster
from sayso_clusterer.tree import Tree
from sayso_core import files
from sayso_core.arrays import load_arrays, save_arrays
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.columns import integer_columns
from sayso_core.records.integer_arrays import integer_array, unpacked
from sayso_core.records.reductions import Reduction

KEPT_TREES = 2
KEPT_CUTS = 20


@dataclass(frozen=True)
class KeptTree:
    id: int
    last_utterance_id: int
    built_on: int  # its first so many families; the rest were placed beside it

    def is_behind(self, reduction: Reduction) -> bool:
        return self.last_utterance_id < reduction.last_utterance_id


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


def has_tree(db: Transaction, tree_id: int | None) -> bool:
    query = "SELECT id FROM trees WHERE project_id = %(project)s AND id = %(id)s"
    return db.value(query, id=tree_id) is not None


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
    rows = db.execute(
        """
        SELECT name, other, small_talk, utterances, array_send(family_ids), array_send(example_ids)
        FROM clusters WHERE project_id = %(project)s AND clustering_id = %(clustering)s ORDER BY id
        """,
        clustering=clustering_id,
    )
    return [
        NamedCluster(name, other, small_talk, utterances, unpacked(members), unpacked(examples))
        for name, other, small_talk, utterances, members, examples in rows
    ]


def load_conversations(db: Transaction, reduction: Reduction) -> Conversations:
    columns = integer_columns(
        db,
        ["family_id", "conversation_id"],
        """
        members WHERE project_id = %(project)s AND reduction_id = %(reduction)s
            AND utterance_id <= %(last)s AND conversation_id IS NOT NULL
        """,
        reduction=reduction.id,
        last=reduction.last_utterance_id,
    )
    return Conversations(*columns)


def add_cut(
    db: Transaction,
    tree_id: int,
    settings: ClusteringSettings,
    reduction: Reduction,
    clusters: list[NamedCluster],
    conversations: Conversations,
) -> int:
    clustering_id = db.allocate_ids("clustering")[0]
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
        calls=conversations.total(),
    )
    if clusters:
        _add_clusters(db, clustering_id, clusters, conversations.in_each(clusters))
    return clustering_id


def _add_clusters(
    db: Transaction, clustering_id: int, clusters: list[NamedCluster], conversations: list[int]
) -> None:
    """Each column travels as one array. Each cluster's ids are a slice of those of all."""
    names, others, marks, utterances, members, examples = zip(*clusters, strict=True)
    families, shown = list(map(len, members)), list(map(len, examples))
    numbers: dict[str, ArrayLike] = {
        "ids": db.allocate_ids("cluster", len(clusters)),
        "others": others,
        "marks": marks,
        "utterances": utterances,
        "conversations": conversations,
        "families": families,
        "last_members": np.cumsum(families),
        "members": np.concatenate(members),
        "shown": shown,
        "last_examples": np.cumsum(shown),
        "examples": np.concatenate(examples),
    }
    db.execute(
        """
        INSERT INTO clusters (
            project_id, id, clustering_id, name, other, small_talk, utterances, conversations,
            families, family_ids, example_ids
        )
        SELECT %(project)s, id, %(clustering)s, name, other::bool, mark::bool, utterances,
            conversations, families,
            (%(members)b)[last_member - families + 1 : last_member],
            (%(examples)b)[last_example - shown + 1 : last_example]
        FROM unnest(
            %(names)b::text[], %(ids)b, %(others)b, %(marks)b, %(utterances)b, %(conversations)b,
            %(families)b, %(last_members)b, %(shown)b, %(last_examples)b
        ) AS new (
            name, id, other, mark, utterances, conversations, families, last_member, shown,
            last_example
        )
        """,
        clustering=clustering_id,
        names=list(names),
        **{name: integer_array(db, values) for name, values in numbers.items()},
    )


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
