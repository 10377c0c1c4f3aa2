"""The analysts' Labellers screen, and the labellers' own queue."""

from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response
from fastapi.responses import HTMLResponse

from sayso_core.database import transaction
from sayso_core.records.labels import live_types
from sayso_gateway.access.dependencies import FollowingGuide, InProject, Labelling, PathId, SignedIn
from sayso_gateway.guides import content
from sayso_gateway.guides.rendering import as_fragment
from sayso_gateway.guides.views import guide_view
from sayso_gateway.imports.records import all_imports
from sayso_gateway.labelling.queue import queue_view
from sayso_gateway.labelling.routes import get_agreement, get_batch, list_batch_items, list_batches
from sayso_gateway.labelling.schemas import MAX_ITEMS, MAX_OVERLAP, ItemState
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.wire import MAX_ID, Id
from sayso_gateway.workbench.rendering import HEADERS, render_screen
from sayso_gateway.workbench.versions import page_of

BATCHES_A_PAGE = 20
ROWS_A_PAGE = 50

router = APIRouter(prefix="/projects/{project}")


@router.get("/labelling")
def labelling(request: Request, scope: InProject, cursor: Cursor = "0") -> Response:
    with transaction(scope, snapshot=True) as db:
        live, guide, imports = live_types(db), content.latest(db), all_imports(db)
        offered = content.type_names(db, guide.version) if guide else {}
    return render_screen(
        request,
        scope,
        "labelling",
        guide=guide,
        imports=imports,
        types_changed=offered != {type_id: state.name for type_id, state in live.items()},
        page=list_batches(scope, Window(BATCHES_A_PAGE, int(cursor))),
        limits={"size": MAX_ITEMS, "overlap": MAX_OVERLAP},
    )


@router.get("/labelling/agreement")
def agreement(request: Request, scope: InProject, cursor: Cursor = "0") -> Response:
    with transaction(scope) as db:
        live = live_types(db)
    found = get_agreement(scope)
    page = page_of(found.types, int(cursor), ROWS_A_PAGE)
    return render_screen(
        request, scope, "labelling_agreement", live=live, agreement=found, page=page
    )


@router.get("/labelling/batches/{batch}")
def batch(
    request: Request,
    scope: InProject,
    batch: PathId,
    view: ItemState | Literal["agreement"] = "disputed",
    cursor: Cursor = "0",
) -> Response:
    values: dict[str, object] = {"batch": get_batch(scope, batch), "view": view}
    if view == "agreement":
        found = values["agreement"] = get_agreement(scope, batch)
        values["page"] = page_of(found.types, int(cursor), ROWS_A_PAGE)
    else:
        values["page"] = list_batch_items(scope, batch, Window(ROWS_A_PAGE, int(cursor)), view)
    with transaction(scope) as db:
        live = live_types(db)
    return render_screen(request, scope, "labelling_batch", live=live, **values)


@router.get("/queue")
def queue(request: Request, scope: Labelling, caller: SignedIn) -> Response:
    with transaction(scope, snapshot=True) as db:
        own = queue_view(db, caller.name) if content.latest(db) else None
    choices = {choice.id: choice for choice in own.types} if own else {}
    return render_screen(request, scope, "queue", queue=own, choices=choices)


@router.get("/queue/guide")
def guide_panel(
    scope: FollowingGuide,
    version: Id | None = None,
    type: Annotated[int, Query(ge=0, le=MAX_ID)] = 0,
) -> Response:
    """One entry of the guide or, for type 0, its opening: the queue shows it beside the text."""
    with transaction(scope, snapshot=True) as db:
        part = content.load(db, content.published(db, version), [type])
        return HTMLResponse(as_fragment(guide_view(db, part, masked=True)), headers=HEADERS)
