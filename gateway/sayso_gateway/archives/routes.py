from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.jobs import queue
from sayso_gateway.access.dependencies import Administering, PathId
from sayso_gateway.archives.records import find_archive, require_empty
from sayso_gateway.archives.schemas import Restoration
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job

router = APIRouter(prefix="/projects/{project}", tags=["archives"])


@router.post("/archives", status_code=202)
def start_archive(scope: Administering) -> Job:
    """Pack the whole project, unmasked, into one file that another deployment can restore."""
    return job_view(scope, queue.submit(scope, "archive"))


@router.get("/archives/{archive}", response_class=StreamingResponse)
def download_archive(scope: Administering, archive: PathId) -> Response:
    with transaction(scope) as db:
        file = find_archive(db, archive)
    headers = {"Content-Length": str(file.size), "Content-Disposition": "attachment"}
    return StreamingResponse(
        files.chunks_of(scope, file), headers=headers, media_type="application/zip"
    )


@router.post("/restore", status_code=202)
def start_restore(scope: Administering, request: Restoration) -> Job:
    """Fill this project, which must be empty, from an uploaded archive: all of it or nothing."""
    with transaction(scope) as db:
        require_empty(db)
        for upload in request.uploads:
            files.find(db, upload)
    return job_view(scope, queue.submit(scope, "restore", request.model_dump()))
