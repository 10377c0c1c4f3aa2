"""Grow a type: choosing one, and the frame in which grow.js has its candidates judged."""

from fastapi import APIRouter, Request, Response

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import Analysing, PathId
from sayso_gateway.feedback.schemas import FeatureSet, Strategy
from sayso_gateway.history.records import find_change
from sayso_gateway.taxonomy.routes import get_type
from sayso_gateway.wire import Id
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.type_list import Filter, Start, type_list

router = APIRouter()


@router.get("/projects/{project}/grow")
def choose(request: Request, scope: Analysing, q: Filter = "", start: Start = None) -> Response:
    return render_screen(request, scope, "grow_start", listed=type_list(scope, q, start))


@router.get("/projects/{project}/grow/{type}")
def grow(
    request: Request,
    scope: Analysing,
    type: PathId,
    strategy: Strategy = "relevant",
    features: FeatureSet = "hybrid",
    change: Id | None = None,
) -> Response:
    """`change` is the one that led here, and gave the type its examples."""
    with transaction(scope) as db:
        seeding = find_change(db, change) if change else None
    return render_screen(
        request,
        scope,
        "grow",
        type=get_type(scope, type),
        strategy=strategy,
        features=features,
        seeding=seeding,
    )
