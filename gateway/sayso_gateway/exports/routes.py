from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from sayso_core import masking
from sayso_core.database import transaction
from sayso_core.records.clusterings import stored_clustering
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.clusters.records import cluster_views
from sayso_gateway.exports.report import render_report
from sayso_gateway.exports.spreadsheet import CsvResponse
from sayso_gateway.exports.tables import Tables, clusters_csv

router = APIRouter(prefix="/projects/{project}/clusterings/{clustering}", tags=["exports"])

Masked = Annotated[bool, Query(description="Hide personal details in the examples.")]


@router.get("/utterances.csv", response_class=CsvResponse)
def download_utterances(scope: InProject, clustering: PathId) -> Response:
    """Each mined utterance as uploaded, unmasked, with its family, cluster and other columns."""
    return CsvResponse(Tables.load(scope, clustering).utterances())


@router.get("/families.csv", response_class=CsvResponse)
def download_families(scope: InProject, clustering: PathId) -> Response:
    """Each clone family, unmasked, with its size and cluster."""
    return CsvResponse(Tables.load(scope, clustering).families())


@router.get("/clusters.csv", response_class=CsvResponse)
def download_clusters(scope: InProject, clustering: PathId, mask: Masked = True) -> Response:
    """Each cluster, with its sizes and examples."""
    with transaction(scope, snapshot=True) as db:
        clusters = cluster_views(db, stored_clustering(db, clustering))
    return CsvResponse([clusters_csv(clusters, masking.mask if mask else str)])


@router.get("/report.html", response_class=HTMLResponse)
def download_report(scope: InProject, clustering: PathId, mask: Masked = True) -> str:
    """One self-contained page, made to be passed on."""
    return render_report(scope, clustering, masked=mask)
