"""A project's name and kind of labels, its archive, and erasure."""

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse

from sayso_core import files
from sayso_core.database import Scope, transaction
from sayso_gateway.access.dependencies import InProject, SignedIn
from sayso_gateway.access.roles import Permission
from sayso_gateway.archives.records import is_empty
from sayso_gateway.erasure.finding import imported_columns
from sayso_gateway.erasure.routes import list_erasures
from sayso_gateway.erasure.schemas import HOLDINGS
from sayso_gateway.erasure.versions import erased_but_held
from sayso_gateway.jobs.records import latest_job
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.workbench.rendering import render_screen

ERASURES_A_PAGE = 10

router = APIRouter()


@router.get("/projects/{project}/settings")
def settings_page(
    request: Request,
    scope: InProject,
    caller: SignedIn,
    cursor: Cursor = "0",
    restoring: bool = False,
) -> Response:
    job = latest_job(scope, "restore")
    if restoring and job and job.state == "succeeded":
        return RedirectResponse(f"/projects/{scope.project}", 303)
    if not caller.may(Permission.ADMINISTER):
        return render_screen(request, scope, "settings", is_admin=False)
    with transaction(scope, snapshot=True) as db:
        columns, has_id_column = imported_columns(db)
        held, takes_archive = erased_but_held(db), is_empty(db)
    return render_screen(
        request,
        scope,
        "settings",
        is_admin=True,
        columns=columns,
        has_id_column=has_id_column,
        erasures=list_erasures(scope, Window(ERASURES_A_PAGE, int(cursor))),
        held=held,
        holdings=HOLDINGS,
        takes_archive=takes_archive,
        archiving=_archiving(scope),
        restoring=job,
    )


def _archiving(scope: Scope) -> Job | None:
    """The last archive's job, unless its file has expired or been erased."""
    job = latest_job(scope, "archive")
    if job is None or job.state != "succeeded":
        return job
    made = job.result.archive
    with transaction(scope) as db:
        return job if made and files.exists(db, made.id) else None
