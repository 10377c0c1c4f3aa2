"""The reports and files that leave a project."""

from datetime import UTC, datetime

from fastapi import APIRouter, Request, Response

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.records.clusterings import find_clustering
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.exports.schemas import FILE_NAMES
from sayso_gateway.imports.reading.options import BOT_TITLES
from sayso_gateway.imports.records import all_imports
from sayso_gateway.jobs.records import latest_job
from sayso_gateway.models.records import production_model
from sayso_gateway.overview.traffic import default_basis
from sayso_gateway.workbench.rendering import render_screen

router = APIRouter()


@router.get("/projects/{project}/deliver")
def deliver_page(request: Request, scope: InProject) -> Response:
    with transaction(scope, snapshot=True) as db:
        imports, model, clustering = all_imports(db), production_model(db), find_clustering(db)
    job = latest_job(scope, "export")
    has_expired = job and job.ended_at and job.ended_at + files.LIFETIME < datetime.now(UTC)
    return render_screen(
        request,
        scope,
        "deliver",
        imports=imports,
        skipped=sum(sum(file.skipped.values()) for file in imports),
        model=model,
        clustering=clustering,
        has_types=default_basis(scope) == "types",
        platforms=BOT_TITLES,
        file_names=FILE_NAMES,
        job=None if has_expired else job,
    )
