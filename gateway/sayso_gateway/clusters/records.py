"""Reading clusters for replies, files and the report."""

from typing import NamedTuple

from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Scope, Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.clusterings import StoredClustering, stored_clustering
from sayso_core.rpc import stubs
from sayso_core.v1 import clusterer_pb2
from sayso_gateway.clusters.schemas import Cluster, Purity
from sayso_gateway.families.records import families_by_id


class Totals(NamedTuple):
    clusters: int
    utterances: int


def cluster_views(
    db: Transaction,
    clustering: StoredClustering,
    *,
    after: int = 0,
    limit: int | None = None,
    small_talk: bool | None = None,
) -> list[Cluster]:
    """Clusters in order of id, which is largest first, with `other` last."""
    rows = db.all(
        dict,
        """
        SELECT id, name, small_talk, other, utterances, families, conversations, example_ids
        FROM clusters
        WHERE project_id = %(project)s AND clustering_id = %(clustering)s AND id > %(after)s
            AND small_talk = coalesce(%(small_talk)s, small_talk)
        ORDER BY id LIMIT %(limit)s
        """,
        clustering=clustering.id,
        after=after,
        limit=limit,
        small_talk=small_talk,
    )
    families = families_by_id(db, [family for row in rows for family in row["example_ids"]])
    return [
        Cluster(
            **row,
            share=row["utterances"] / clustering.reduction.utterances,
            conversation_share=(
                row["conversations"] / clustering.conversations
                if clustering.conversations
                else None
            ),
            examples=[families[family] for family in row["example_ids"]],
        )
        for row in rows
    ]


def cluster_view(db: Transaction, cluster_id: int) -> Cluster:
    clustering = stored_clustering(db, clustering_of(db, cluster_id))
    return cluster_views(db, clustering, after=cluster_id - 1, limit=1)[0]


def cluster_totals(
    db: Transaction, clustering_id: int, *, small_talk: bool, after: int = 0
) -> Totals:
    [totals] = db.all(
        Totals,
        """
        SELECT count(*) AS clusters, coalesce(sum(utterances), 0) AS utterances FROM clusters
        WHERE project_id = %(project)s AND clustering_id = %(clustering)s AND id > %(after)s
            AND small_talk = %(small_talk)s
        """,
        clustering=clustering_id,
        small_talk=small_talk,
        after=after,
    )
    return totals


def clustering_of(db: Transaction, cluster_id: int) -> int:
    clustering: int | None = db.value(
        "SELECT clustering_id FROM clusters WHERE project_id = %(project)s AND id = %(id)s",
        id=cluster_id,
    )
    if clustering is None:
        raise NotFoundError(f"The project has no cluster {cluster_id}, or no longer has it.")
    return clustering


def measure_purity(scope: Scope, clustering_id: int) -> Purity:
    reply = stubs.clusterer().MeasurePurity(
        clusterer_pb2.PurityRequest(scope=stubs.scope_message(scope), clustering=clustering_id)
    )
    return Purity(
        utterances=reply.utterances,
        types=reply.types,
        acp=reply.acp if reply.utterances else None,
        atp=reply.atp if reply.utterances else None,
    )


def queue_clustering(scope: Scope, settings: ClusteringSettings, after: int) -> int:
    """The id of a new job that clusters the families, once the job `after` has found them."""
    request = clusterer_pb2.ClusterRequest(
        scope=stubs.scope_message(scope),
        settings=clusterer_pb2.ClusteringSettings(**dict(settings)),
        after=[after],
    )
    return stubs.clusterer().Cluster(request).id
