"""The Quality screen: a version's test, what to do about it, and the blind audit."""

from collections.abc import Collection
from typing import Annotated, Literal

from fastapi import APIRouter, Query, Request, Response

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.records.labels import live_types
from sayso_gateway.access.dependencies import Analysing, InProject, PathId
from sayso_gateway.audits.records import MAX_SHARE, audit_views, latest_audit
from sayso_gateway.audits.routes import list_audit_items, score_audit
from sayso_gateway.audits.schemas import MAX_SAMPLE
from sayso_gateway.evaluations.relabelling import fates, present_types
from sayso_gateway.evaluations.routes import get_evaluation, read_log
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.wire import MAX_ID, Id
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.versions import chosen_model, page_of, training

TYPES_A_PAGE = 100
PAIRS_A_PAGE = 15
ROWS_A_PAGE = 50

View = Literal["types", "confusions", "advice", "suspects", "log", "audit"]
TypeFilter = Annotated[int, Query(ge=0, le=MAX_ID)]  # 0 for any
OUTCOMES = {"any": None, "right": True, "wrong": False}

router = APIRouter(prefix="/projects/{project}/quality")


@router.get("")
def quality(
    request: Request,
    scope: InProject,
    version: Id | None = None,
    view: View = "types",
    cursor: Cursor = "0",
    type: TypeFilter = 0,
    predicted: TypeFilter = 0,
    outcome: Literal["any", "right", "wrong"] = "any",
) -> Response:
    kinds, model = chosen_model(scope, version)
    values: dict[str, object] = {"kinds": kinds, "model": model, "job": training(scope)}
    if model is None or model.evaluation is None:
        return render_screen(request, scope, "quality", test=None, **values)

    test, after = get_evaluation(scope, model.evaluation), int(cursor)
    with transaction(scope, snapshot=True) as db:
        live = live_types(db)
        values |= {"live": live, "fates": fates(db, model, live)}
    if view == "types":
        values["page"] = page_of(test.types, after, TYPES_A_PAGE)
    elif view == "confusions":
        pairs = values["page"] = page_of(test.confusions, after, PAIRS_A_PAGE)
        values["now"] = _now(scope, [each.key for pair in pairs.items for each in pair.examples])
    elif view in ("suspects", "log"):
        filters = type or None, predicted or None, OUTCOMES[outcome], view == "suspects"
        log = values["page"] = read_log(scope, test.id, Window(ROWS_A_PAGE, after), *filters)
        values["now"] = _now(scope, [entry.key for entry in log.items])
        values["filters"] = {"type": type, "predicted": predicted, "outcome": outcome}
    elif view == "audit":
        values |= _audit(scope, model.version)
    return render_screen(request, scope, "quality", test=test, view=view, **values)


@router.get("/audits/{audit}")
def answer_audit(request: Request, scope: Analysing, audit: PathId) -> Response:
    """The next texts come with the page, so that an answer never waits for the network."""
    waiting = [dict(item) for item in list_audit_items(scope, audit, Window(MAX_SAMPLE, 0)).items]
    with transaction(scope, snapshot=True) as db:
        values = {"live": live_types(db), "audit": audit_views(db, audit - 1, 1)[0]}
    return render_screen(request, scope, "audit", waiting=waiting, **values)


def _now(scope: Scope, utterances: Collection[int]) -> dict[int, list[int]]:
    with transaction(scope) as db:
        return present_types(db, utterances)


def _audit(scope: Scope, version: int) -> dict[str, object]:
    with transaction(scope, snapshot=True) as db:
        audit = latest_audit(db)
    score = refusal = None
    if audit and audit.answered:
        try:
            score = score_audit(scope, audit.id, version)
        except ConflictError as error:
            refusal = str(error)
    limits = {"share": MAX_SHARE, "size": MAX_SAMPLE}
    return {"audit": audit, "score": score, "refusal": refusal, "limits": limits}
