from tempfile import SpooledTemporaryFile
from typing import IO

from fastapi import APIRouter, Request
from starlette.concurrency import run_in_threadpool

from sayso_core import files
from sayso_core.clustering import ClusteringSettings
from sayso_core.database import Scope, transaction
from sayso_core.errors import InvalidInputError
from sayso_core.jobs import queue
from sayso_core.records.clusterings import find_clustering
from sayso_gateway.access.dependencies import InProject, PathId, SignedIn
from sayso_gateway.clusters.records import queue_clustering
from sayso_gateway.families.records import queue_reduction
from sayso_gateway.imports import previews
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.records import IMPORTS
from sayso_gateway.imports.schemas import Import, NewImport, Preview, Upload
from sayso_gateway.jobs.pipelines import all_or_none
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.wire import FileName, Page

RAW_BODY = {
    "requestBody": {
        "required": True,
        "content": {"application/octet-stream": {"schema": {"type": "string", "format": "binary"}}},
    }
}

router = APIRouter(prefix="/projects/{project}", tags=["imports"])


@router.post("/uploads", status_code=201, openapi_extra=RAW_BODY)
async def upload(scope: InProject, request: Request, name: FileName = "upload") -> Upload:
    """Keep a file for a day, to be imported. The body is the file itself, not a form."""
    if request.headers.get("content-type", "").startswith("multipart/"):
        raise InvalidInputError("Send the file as the body (`curl --data-binary`), not in a form.")
    with SpooledTemporaryFile(files.CHUNK_BYTES) as body:
        async for chunk in request.stream():
            body.write(chunk)
        return await run_in_threadpool(_save, scope, name, body)


@router.post("/uploads/{upload}/preview")
def preview_upload(
    scope: InProject, upload: PathId, options: ImportOptions | None = None
) -> Preview:
    """How an import with these options would read the file's first rows, or why it would not."""
    return previews.preview(scope, upload, options or ImportOptions())


@router.post("/imports", status_code=202)
def start_import(scope: InProject, caller: SignedIn, new: NewImport) -> Job:
    """Import uploads, all or none of them, and then find their families."""
    with transaction(scope) as db:
        for upload_id in new.uploads:
            files.find(db, upload_id)
        last = find_clustering(db)
    importing = queue.submit(scope, "import", {"author": caller.name, "request": new.model_dump()})
    with all_or_none(scope, importing):
        job = queue_reduction(scope, after=[importing])
        if new.cluster:
            settings = last.settings if last else ClusteringSettings()
            job = queue_clustering(scope, settings, after=job)
    return job_view(scope, job)


@router.get("/imports")
def list_imports(scope: InProject, page: Paging) -> Page[Import]:
    with transaction(scope) as db:
        imports = db.all(
            Import, f"{IMPORTS} AND id > %(after)s ORDER BY id LIMIT %(limit)s + 1", **vars(page)
        )
    return Page.of(imports, page.limit, lambda imported: imported.id)


def _save(scope: Scope, name: str, body: IO[bytes]) -> Upload:
    with transaction(scope) as db:
        return Upload.model_validate(files.save(db, name, body, lifetime=files.LIFETIME))
