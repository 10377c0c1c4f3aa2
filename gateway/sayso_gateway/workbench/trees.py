"""The Trees screen: walking trees, trying sentences, marking spans and editing metarules."""

from fastapi import APIRouter, Request, Response

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.annotations.records import roles_in_use
from sayso_gateway.annotations.routes import list_annotations
from sayso_gateway.paging import Cursor, Window
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.rules.schemas import Text
from sayso_gateway.trees.routes import Position, get_metarules, get_outline, get_rule, interpret
from sayso_gateway.trees.schemas import InterpretationRequest
from sayso_gateway.wire import Id
from sayso_gateway.workbench.marking import pieces
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.versions import chosen_model, training

UTTERANCES_A_PAGE = 25

router = APIRouter(prefix="/projects/{project}/trees")


@router.get("")
def trees(
    request: Request,
    scope: InProject,
    version: Id | None = None,
    matcher: bool = False,
    tree: Position = 0,
    leaf: Position | None = None,
    text: Text = "",
    before: Text = "",
) -> Response:
    """`before` is the sentence that came before `text`, for one that leans on it."""
    kinds, model = chosen_model(scope, version, trees=True)
    values: dict[str, object] = {"kinds": kinds, "model": model, "job": training(scope)}
    if model is None:
        return render_screen(request, scope, "trees", **values)

    answer = frame = None
    if text.strip():
        [answer] = Predictor(scope, model.version, model.settings).predict([text])
        matcher, tree = False, 0
        if model.multi_label and answer.type:
            tree = [each.id for each in model.types].index(answer.type)
        for said in filter(str.strip, (before, text) if model.settings.matcher else ()):
            asked = InterpretationRequest(n_best=[said], previous=frame, version=model.version)
            frame = interpret(scope, asked)
    outline = get_outline(scope, model.version, tree, matcher)
    if answer:
        leaf = outline.leaf_after(answer.path)
    values |= {
        "rule": None if leaf is None else get_rule(scope, model.version, tree, leaf, matcher),
        "place": {"version": model.version, "matcher": str(matcher).lower(), "tree": tree},
        "said": {"text": text, "before": before, "answer": answer, "frame": frame},
    }
    return render_screen(
        request, scope, "trees", outline=outline, leaf=leaf, pieces=pieces, **values
    )


@router.get("/spans")
def spans(
    request: Request, scope: InProject, q: Text = "", marked: bool = False, cursor: Cursor = "0"
) -> Response:
    page = list_annotations(scope, Window(UTTERANCES_A_PAGE, int(cursor)), not marked, q)
    with transaction(scope) as db:
        roles = roles_in_use(db)
    return render_screen(
        request, scope, "spans", page=page, roles=roles, q=q, marked=marked, pieces=pieces
    )


@router.get("/metarules")
def metarules(request: Request, scope: InProject) -> Response:
    with transaction(scope) as db:
        roles = roles_in_use(db)
    return render_screen(request, scope, "metarules", rules=get_metarules(scope), roles=roles)
