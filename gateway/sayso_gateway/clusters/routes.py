from fastapi import APIRouter

from sayso_core.clustering import ClusteringSettings
from sayso_core.database import transaction
from sayso_core.records.clusterings import stored_clustering
from sayso_core.rpc import stubs
from sayso_core.rpc.messages import fields_of
from sayso_core.v1 import clusterer_pb2, feedback_pb2
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.clusters.records import (
    cluster_view,
    cluster_views,
    clustering_of,
    measure_purity,
    queue_clustering,
)
from sayso_gateway.clusters.schemas import (
    Cluster,
    ClusterEdit,
    Clustering,
    LabelledClusters,
    Purity,
)
from sayso_gateway.families.records import families_by_id, queue_reduction
from sayso_gateway.families.schemas import Family
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.wire import MAX_ID, Page

router = APIRouter(prefix="/projects/{project}", tags=["clusters"])


@router.post("/clusterings", status_code=202)
def start_clustering(scope: InProject, settings: ClusteringSettings | None = None) -> Job:
    """Bring the families up to date, and cluster them. Another granularity is only a new cut."""
    job = queue_clustering(scope, settings or ClusteringSettings(), after=queue_reduction(scope))
    return job_view(scope, job)


@router.get("/clustering")
def get_current_clustering(scope: InProject) -> Clustering:
    """The clustering that was asked for last."""
    with transaction(scope) as db:
        return Clustering.model_validate(stored_clustering(db))


@router.get("/clusterings/{clustering}")
def get_clustering(scope: InProject, clustering: PathId) -> Clustering:
    with transaction(scope) as db:
        return Clustering.model_validate(stored_clustering(db, clustering))


@router.get("/clusterings/{clustering}/clusters")
def list_clusters(
    scope: InProject, clustering: PathId, page: Paging, small_talk: bool | None = None
) -> Page[Cluster]:
    """Largest first, with `other` last. `small_talk` keeps only those with or without the mark."""
    with transaction(scope, snapshot=True) as db:
        stored = stored_clustering(db, clustering)
        clusters = cluster_views(
            db, stored, after=page.after, limit=page.limit + 1, small_talk=small_talk
        )
    return Page.of(clusters, page.limit, lambda cluster: cluster.id)


@router.get("/clusterings/{clustering}/labels")
def get_cluster_labels(scope: InProject, clustering: PathId) -> LabelledClusters:
    """How much of each cluster has been labelled, and as what."""
    request = feedback_pb2.ClusterLabelsRequest(
        scope=stubs.scope_message(scope), clustering=clustering
    )
    return LabelledClusters(**fields_of(stubs.feedback().ClusterLabels(request)))


@router.get("/clusterings/{clustering}/purity")
def get_purity(scope: InProject, clustering: PathId) -> Purity:
    return measure_purity(scope, clustering)


@router.patch("/clusters/{cluster}")
def edit_cluster(scope: InProject, cluster: PathId, edit: ClusterEdit) -> Cluster:
    """Mark a cluster as small talk, or take the mark off."""
    stubs.clusterer().MarkSmallTalk(
        clusterer_pb2.MarkSmallTalkRequest(
            scope=stubs.scope_message(scope), cluster=cluster, small_talk=edit.small_talk
        )
    )
    with transaction(scope, snapshot=True) as db:
        return cluster_view(db, cluster)


@router.get("/clusters/{cluster}/families")
def list_cluster_families(scope: InProject, cluster: PathId, page: Paging) -> Page[Family]:
    """A cluster's families, the most typical first."""
    with transaction(scope, snapshot=True) as db:
        clustering_of(db, cluster)
        ids = db.value(
            """
            SELECT family_ids[%(first)s : %(last)s] FROM clusters
            WHERE project_id = %(project)s AND id = %(id)s
            """,
            id=cluster,
            first=min(page.after + 1, MAX_ID),
            last=min(page.after + 1 + page.limit, MAX_ID),
        )
        families = families_by_id(db, ids)
    return Page.of([families[id_] for id_ in ids], page.limit, lambda _: page.after + page.limit)
