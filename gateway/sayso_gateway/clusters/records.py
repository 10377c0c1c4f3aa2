"""Reading clusters for replies, files and the report."""

from sayso_core.database import Scope, Transaction
from sayso_core.errors import NotFoundError
from sayso_core.records.clusterings import StoredClustering
from sayso_core.rpc import stubs
from sayso_core.v1.clusterer_pb2 import PurityRequest
from sayso_gateway.clusters.schemas import Cluster, Purity
from sayso_gateway.families.records import families_by_id


def cluster_views(
    db: Transaction, clustering: StoredClustering, *, after: int = 0, limit: int | None = None
) -> list[Cluster]:
    """Clusters in order of id, which is largest first, with `other` last."""
    rows = db.all(
        dict,
        """
        SELECT id, name, small_talk, other, utterances, families, conversations, example_ids
        FROM clusters
        WHERE project_id = %(project)s AND clustering_id = %(clustering)s AND id > %(after)s
        ORDER BY id LIMIT %(limit)s
        """,
        clustering=clustering.id,
        after=after,
        limit=limit,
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
        PurityRequest(scope=stubs.scope_message(scope), clustering=clustering_id)
    )
    return Purity(
        utterances=reply.utterances,
        types=reply.types,
        acp=reply.acp if reply.utterances else None,
        atp=reply.atp if reply.utterances else None,
    )
