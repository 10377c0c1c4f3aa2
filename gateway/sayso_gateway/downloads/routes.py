from fastapi import APIRouter, Response
from fastapi.responses import StreamingResponse

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.access.dependencies import InProject, PathId

MEDIA_TYPES = {
    "csv": "text/csv",
    "json": "application/json",
    "jsonl": "application/jsonl",
    "xlsx": "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet",
    "yml": "application/yaml",
    "zip": "application/zip",
}

router = APIRouter(prefix="/projects/{project}", tags=["downloads"])


@router.get("/downloads/{download}", response_class=StreamingResponse)
def download(scope: InProject, download: PathId) -> Response:
    """The file that a job made."""
    with transaction(scope) as db:
        file = files.find(db, download)
        # Its name would not do: an upload can have any, and may yet have to be masked.
        is_made = db.value(
            """
            SELECT EXISTS (
                SELECT FROM jobs WHERE project_id = %(project)s
                    AND jsonb_path_query_array(result, '$.*.download') @> to_jsonb(%(id)s::int)
            )
            """,
            id=download,
        )
    if not is_made:
        raise NotFoundError(f"The project has no download {download}.")
    headers = {
        "Content-Length": str(file.size),
        "Content-Disposition": f'attachment; filename="{file.name}"',
    }
    media_type = MEDIA_TYPES.get(file.name.rpartition(".")[2], "application/octet-stream")
    return StreamingResponse(files.chunks_of(scope, file), headers=headers, media_type=media_type)
