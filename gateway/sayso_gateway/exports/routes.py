from typing import Annotated

from fastapi import APIRouter, Query, Response
from fastapi.responses import HTMLResponse

from sayso_core import masking
from sayso_core.database import transaction
from sayso_core.jobs import queue
from sayso_core.records.clusterings import stored_clustering
from sayso_gateway.access.dependencies import InProject, PathId, Reading
from sayso_gateway.clusters.records import cluster_views
from sayso_gateway.exports.report import render_report, render_taxonomy_report
from sayso_gateway.exports.schemas import ExportRequest
from sayso_gateway.exports.spreadsheet import CsvResponse
from sayso_gateway.exports.tables import Tables, clusters_csv
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job

router = APIRouter(prefix="/projects/{project}", tags=["exports"])

Masked = Annotated[bool, Query(description="Hide personal details in the examples.")]


@router.get("/clusterings/{clustering}/utterances.csv", response_class=CsvResponse)
def download_utterances(scope: InProject, clustering: PathId) -> Response:
    """Each mined utterance as uploaded, unmasked, with its family, cluster and other columns."""
    return CsvResponse(Tables.load(scope, clustering).utterances())


@router.get("/clusterings/{clustering}/families.csv", response_class=CsvResponse)
def download_families(scope: InProject, clustering: PathId) -> Response:
    """Each clone family, unmasked, with its size and cluster."""
    return CsvResponse(Tables.load(scope, clustering).families())


@router.get("/clusterings/{clustering}/clusters.csv", response_class=CsvResponse)
def download_clusters(scope: InProject, clustering: PathId, mask: Masked = True) -> Response:
    """Each cluster, with its sizes and examples."""
    with transaction(scope, snapshot=True) as db:
        clusters = cluster_views(db, stored_clustering(db, clustering))
    return CsvResponse([clusters_csv(clusters, masking.mask if mask else str)])


@router.get("/clusterings/{clustering}/report.html", response_class=HTMLResponse)
def download_report(scope: InProject, clustering: PathId, mask: Masked = True) -> str:
    """One self-contained page, made to be passed on."""
    return render_report(scope, clustering, masked=mask)


@router.get("/report.html", response_class=HTMLResponse)
def download_taxonomy_report(scope: InProject, mask: Masked = True) -> str:
    """The types by estimated share of traffic, as one self-contained page."""
    return render_taxonomy_report(scope, masked=mask)


@router.post("/exports", status_code=202)
def start_export(scope: Reading, request: ExportRequest | None = None) -> Job:
    """A table of the utterances or calls with their types, unmasked, or a bot's file, masked."""
    return job_view(scope, queue.submit(scope, "export", (request or ExportRequest()).model_dump()))
