"""Suggestions: a page of families with their likeliest types, and accepting the surest unread."""

from typing import Annotated

from fastapi import APIRouter, Query, Request, Response

from sayso_core.database import transaction
from sayso_core.records.labels import live_types
from sayso_core.records.reductions import latest_reduction
from sayso_gateway.access.dependencies import Analysing
from sayso_gateway.suggestions.routes import list_suggestions
from sayso_gateway.suggestions.schemas import DEFAULT_GOAL, Pick
from sayso_gateway.workbench.rendering import render_screen

router = APIRouter()


@router.get("/projects/{project}/suggestions")
def suggestions(
    request: Request,
    scope: Analysing,
    pick: Pick = "doubtful",
    percent: Annotated[int, Query(ge=1, le=100)] = round(100 * DEFAULT_GOAL),
) -> Response:
    with transaction(scope) as db:
        reduction = latest_reduction(db)
    page = list_suggestions(scope, pick, percent / 100) if reduction else None
    with transaction(scope) as db:
        types = live_types(db)
    return render_screen(
        request, scope, "suggestions", page=page, types=types, pick=pick, percent=percent
    )
