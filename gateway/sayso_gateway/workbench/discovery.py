"""The New intents screen: append traffic, and see what the production model does not cover."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from sayso_core.database import Scope, transaction
from sayso_core.records.discoveries import waiting_imports
from sayso_core.records.labels import live_types
from sayso_core.taxonomy import name_key
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.discovery import routes
from sayso_gateway.discovery.records import discovery_view, past_discoveries
from sayso_gateway.discovery.schemas import Discovery
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.records import all_imports
from sayso_gateway.imports.routes import preview_upload
from sayso_gateway.jobs.records import latest_job
from sayso_gateway.models.records import production_model
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.wire import Id
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.versions import page_of

PAGE = 25

router = APIRouter()


class Address(ImportOptions):
    """The options are corrections to how the upload is read."""

    upload: Id | None = None
    discovery: Id | None = None
    view: Literal["groups", "types", "small-talk"] = "groups"
    cursor: Cursor = "0"


@router.get("/projects/{project}/new-intents")
def new_intents(request: Request, scope: InProject, at: Annotated[Address, Query()]) -> Response:
    job = latest_job(scope, "discover")
    with transaction(scope, snapshot=True) as db:
        model, past, types = production_model(db), past_discoveries(db), live_types(db)
        found = discovery_view(db, at.discovery) if past or at.discovery else None
        imports = [file for file in all_imports(db) if file.rows]
        waiting = set(waiting_imports(db, model) if model else ())
    options = ImportOptions(**at.model_dump(include=set(ImportOptions.model_fields)))
    is_busy = job is not None and job.ended_at is None
    preview = preview_upload(scope, at.upload, options) if at.upload and not is_busy else None
    by_name = {name_key(state.name): id_ for id_, state in types.items()}
    return render_screen(
        request,
        scope,
        "new_intents",
        view=at.view,
        job=job,
        is_busy=is_busy,
        model=model,
        types=types,
        type_named=lambda name: by_name.get(name_key(name)),
        imports=imports,
        waiting=[file for file in imports if file.id in waiting],
        options=options,
        preview=preview,
        past=past,
        found=found,
        **_results(scope, found, at) if found and not preview else {},
    )


def _results(scope: Scope, found: Discovery, at: Address) -> dict[str, object]:
    trends = routes.get_trends(scope, found.id).items
    window = Window(PAGE, int(at.cursor))
    return {
        "moved": sum(trend.change is not None for trend in trends),
        "page": page_of(trends, window.after, PAGE)
        if at.view == "types"
        else routes.list_groups(scope, found.id, window, at.view == "small-talk"),
    }
