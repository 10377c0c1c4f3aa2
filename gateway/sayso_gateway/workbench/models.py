"""The Models screen: training, trying, comparing and serving versions."""

import shlex
from contextlib import suppress
from typing import Literal

from fastapi import APIRouter, Request, Response

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_gateway.access.dependencies import InProject, SignedIn
from sayso_gateway.evaluations.routes import compare_evaluations, get_evaluation
from sayso_gateway.evaluations.schemas import Comparison
from sayso_gateway.models.records import move_production, newest_models
from sayso_gateway.models.routes import get_model
from sayso_gateway.models.schemas import Model
from sayso_gateway.paging import Cursor
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.projects.routes import get_project
from sayso_gateway.rules.schemas import Text
from sayso_gateway.wire import Id, Page
from sayso_gateway.workbench.marking import pieces
from sayso_gateway.workbench.rendering import render_screen
from sayso_gateway.workbench.versions import chosen_model, training

VERSIONS_A_PAGE = 6

router = APIRouter()


@router.get("/projects/{project}/models")
def models(
    request: Request,
    scope: InProject,
    caller: SignedIn,
    version: Id | None = None,
    view: Literal["try", "compare", "routing"] = "try",
    text: Text = "",
    against: Id | None = None,
    cursor: Cursor = "0",
) -> Response:
    kinds, model = chosen_model(scope, version)
    values: dict[str, object] = {"kinds": kinds, "model": model, "job": training(scope)}
    if model is None:
        return render_screen(request, scope, "models", **values)

    with transaction(scope) as db:
        listed = newest_models(db, int(cursor), VERSIONS_A_PAGE + 1)
    promotion = move_production(scope, caller.name, model.version, dry_run=True)
    values |= {
        "page": Page.of(listed, VERSIONS_A_PAGE, lambda each: each.version),
        "promotion": promotion,
        "rollback": None,
        "token_options": shlex.join(
            ["--team", caller.team_name, "--project", get_project(scope).name]
        ),
    }
    with suppress(ConflictError):  # there is no way back
        values["rollback"] = move_production(scope, caller.name, None, dry_run=True)

    if view == "try":
        predictor = Predictor(scope, model.version, model.settings)
        answer = predictor.predict([text], explain=True)[0] if text.strip() else None
        values |= {"text": text, "answer": answer, "pieces": pieces}
    elif view == "routing":
        values["test"] = model.evaluation and get_evaluation(scope, model.evaluation)
    else:
        others = [each for each in (promotion.previous, *kinds) if each != model.version]
        against = against or next(iter(others), None)
        values |= {"against": against, "comparison": against and _compare(scope, against, model)}
    return render_screen(request, scope, "models", view=view, **values)


def _compare(scope: Scope, against: int, model: Model) -> Comparison | None:
    other = get_model(scope, against)
    if other.evaluation is None or model.evaluation is None:
        return None
    return compare_evaluations(scope, other.evaluation, model.evaluation, limit=50)
