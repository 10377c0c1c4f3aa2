"""Taxonomy: the types, the offers to later clones, and the history."""

from datetime import UTC
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import latest_reduction
from sayso_core.taxonomy import ancestors
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.history.routes import list_changes
from sayso_gateway.labels.routes import list_labelled, list_offers
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.taxonomy.routes import get_division, get_type
from sayso_gateway.taxonomy.schemas import MAX_PARTS
from sayso_gateway.wire import Id
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.type_list import Filter, Start, type_list

PAGE = 50

router = APIRouter()


@router.get("/projects/{project}/taxonomy")
def taxonomy(
    request: Request,
    scope: InProject,
    type: Id | None = None,
    q: Filter = "",
    start: Start = None,
    verdict: bool = True,
    parts: Annotated[int | None, Query(ge=2, le=MAX_PARTS)] = None,
    cursor: Cursor = "0",
) -> Response:
    listed = type_list(scope, q, start, showing=type)
    values: dict[str, object] = {"type": None, "gone": type is not None}
    if type and type in listed.types:
        below = {id_ for id_ in listed.types if type in ancestors(listed.types, id_)}
        values = {"type": get_type(scope, type), "below": below, "verdict": verdict, "parts": parts}
        if parts:
            values |= _division(scope, type, parts)
        else:
            values["page"] = list_labelled(scope, type, Window(PAGE, int(cursor)), verdict)
    return render_screen(request, scope, "taxonomy", listed=listed, max_parts=MAX_PARTS, **values)


@router.get("/projects/{project}/taxonomy/history")
def history(request: Request, scope: InProject, cursor: Cursor = "0") -> Response:
    page = list_changes(scope, Window(PAGE, int(cursor)))
    return render_screen(request, scope, "taxonomy_history", page=page, utc=UTC)


@router.get("/projects/{project}/taxonomy/offers")
def offers(request: Request, scope: InProject, cursor: Cursor = "0") -> Response:
    with transaction(scope) as db:
        reduction = latest_reduction(db)
    page = list_offers(scope, Window(PAGE, int(cursor))) if reduction else None
    with transaction(scope) as db:
        types = live_types(db)
    return render_screen(request, scope, "taxonomy_offers", page=page, types=types)


def _division(scope: Scope, type_id: int, parts: int) -> dict[str, object]:
    try:
        return {"division": get_division(scope, type_id, parts)}
    except ConflictError as error:
        return {"division": None, "obstacle": str(error)}
