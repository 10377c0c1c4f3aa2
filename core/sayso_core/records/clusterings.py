"""Clusterings: a cut of a tree, with the clusters that it gives."""

from dataclasses import dataclass
from datetime import datetime

import numpy as np
from numpy.typing import NDArray

from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.records.integer_arrays import unpacked
from sayso_core.records.reductions import Reduction


@dataclass(frozen=True)
class StoredClustering:
    id: int
    tree_id: int
    settings: ClusteringSettings
    reduction: Reduction  # as it stood when the tree was built
    conversations: int
    created_at: datetime


def stored_clustering(db: Transaction, clustering_id: int | None = None) -> StoredClustering:
    """One of the project's clusterings; by default, the one that was asked for last."""
    if clustering := find_clustering(db, clustering_id):
        return clustering
    if clustering_id is None:
        raise ConflictError("The project has not been clustered yet.")
    raise NotFoundError(f"The project has no clustering {clustering_id}, or no longer has it.")


def find_clustering(db: Transaction, clustering_id: int | None = None) -> StoredClustering | None:
    row = db.execute(
        """
        SELECT id, tree_id, settings, reduction, conversations, created_at FROM clusterings
        WHERE project_id = %(project)s AND id = coalesce(%(id)s, id)
        ORDER BY job_id DESC LIMIT 1
        """,
        id=clustering_id,
    ).fetchone()
    if row is None:
        return None
    found, tree_id, settings, reduction, conversations, created_at = row
    return StoredClustering(
        found,
        tree_id,
        ClusteringSettings(**settings),
        Reduction(**reduction),
        conversations,
        created_at,
    )


def clusters_of(
    db: Transaction, clustering_id: int, family_ids: NDArray[np.int32]
) -> NDArray[np.int32]:
    """The id of each family's cluster, or 0 for a family that the clustering does not hold."""
    rows = db.execute(
        """
        SELECT id, array_send(family_ids) FROM clusters
        WHERE project_id = %(project)s AND clustering_id = %(clustering)s
        """,
        clustering=clustering_id,
    )
    members = {cluster: unpacked(ids) for cluster, ids in rows}
    clustered = np.concatenate([np.empty(0, np.int32), *members.values()])
    by_family = np.zeros(max(clustered.max(initial=0), family_ids.max(initial=0)) + 1, np.int32)
    by_family[clustered] = np.repeat(list(members), list(map(len, members.values())))
    return by_family[family_ids]
