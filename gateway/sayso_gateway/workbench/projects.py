"""The team's projects, and a project's files."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import RedirectResponse

from sayso_gateway.access.dependencies import FollowingGuide, InProject, Listing, SignedIn
from sayso_gateway.access.roles import Permission
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.routes import list_imports, preview_upload
from sayso_gateway.jobs.records import latest_mining
from sayso_gateway.paging import Cursor, Paging, Window
from sayso_gateway.projects.routes import get_project, list_projects
from sayso_gateway.wire import Id
from sayso_gateway.workbench.rendering import render, render_screen

FILES_A_PAGE = 50
# The usual ones. `sayso import --language` takes many more.
LANGUAGES = {
    "ar": "Arabic",
    "ca": "Catalan",
    "zh": "Chinese",
    "cs": "Czech",
    "da": "Danish",
    "nl": "Dutch",
    "en": "English",
    "fi": "Finnish",
    "fr": "French",
    "de": "German",
    "el": "Greek",
    "he": "Hebrew",
    "hi": "Hindi",
    "hu": "Hungarian",
    "id": "Indonesian",
    "it": "Italian",
    "ja": "Japanese",
    "ko": "Korean",
    "no": "Norwegian",
    "pl": "Polish",
    "pt": "Portuguese",
    "ro": "Romanian",
    "ru": "Russian",
    "es": "Spanish",
    "sv": "Swedish",
    "tr": "Turkish",
    "uk": "Ukrainian",
    "und": "Another, or several",
}

router = APIRouter()


class DataView(ImportOptions):
    """The address holds the upload that is being previewed, and the corrections made so far."""

    upload: Id | None = None
    cursor: Cursor = "0"


@router.get("/")
def projects_page(request: Request, caller: Listing, page: Paging) -> Response:
    projects = list_projects(caller, page)
    return render(request, "projects.html", projects=projects, languages=LANGUAGES)


@router.get("/projects/{project}")
def open_project(scope: FollowingGuide, caller: SignedIn) -> Response:
    screen = "overview" if get_project(scope).utterances else "data"
    if not caller.may(Permission.READ):
        screen = "queue"
    return RedirectResponse(f"/projects/{scope.project}/{screen}", 303)


@router.get("/projects/{project}/data")
def data_page(request: Request, scope: InProject, view: Annotated[DataView, Query()]) -> Response:
    options = ImportOptions(**view.model_dump(include=set(ImportOptions.model_fields)))
    job = latest_mining(scope)
    is_busy = job is not None and job.ended_at is None
    return render_screen(
        request,
        scope,
        "data",
        imports=list_imports(scope, Window(FILES_A_PAGE, int(view.cursor))),
        job=job,
        options=options,
        preview=preview_upload(scope, view.upload, options)
        if view.upload and not is_busy
        else None,
        languages=LANGUAGES,
    )
