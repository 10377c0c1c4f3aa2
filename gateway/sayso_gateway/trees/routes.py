from typing import Annotated

from fastapi import APIRouter, Response
from psycopg.types.json import Jsonb
from pydantic import Field

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.metarules import Metarules
from sayso_core.records.matcher import current_metarules
from sayso_core.rpc import stubs
from sayso_core.rpc.messages import fields_of
from sayso_core.v1 import sct_pb2
from sayso_gateway.access.dependencies import InProject, PathId, Predicting, SignedIn
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.trees.schemas import (
    Frame,
    Interpretation,
    InterpretationRequest,
    Outline,
    Rule,
    TreeFormat,
)
from sayso_gateway.wire import MAX_ID

Position = Annotated[int, Field(ge=0, le=MAX_ID)]

MEDIA_TYPES: dict[TreeFormat, str] = {
    "text": "text/plain",
    "json": "application/json",
    "svg": "image/svg+xml",
    "regex": "application/json",
}

router = APIRouter(prefix="/projects/{project}", tags=["trees"])


@router.get("/models/{version}/trees", response_class=Response)
def export_trees(
    scope: InProject, version: PathId, format: TreeFormat = "text", matcher: bool = False
) -> Response:
    """The trees that give the type or, with `matcher`, those of the version's matcher."""
    _tree_version(scope, version, matcher=matcher)
    request = sct_pb2.ExportRequest(
        scope=stubs.scope_message(scope), version=version, format=format, matcher=matcher
    )
    return Response(stubs.sct().Export(request).content, media_type=MEDIA_TYPES[format])


@router.get("/models/{version}/trees/{tree}")
def get_outline(
    scope: InProject, version: PathId, tree: Position, matcher: bool = False
) -> Outline:
    """One tree, numbered from 0, as a list of branches."""
    return Outline(**fields_of(stubs.sct().Outline(_tree_request(scope, version, tree, matcher))))


@router.get("/models/{version}/trees/{tree}/leaves/{leaf}")
def get_rule(
    scope: InProject, version: PathId, tree: Position, leaf: Position, matcher: bool = False
) -> Rule:
    """The questions that lead to a leaf, and labelled utterances that reach it."""
    request = sct_pb2.RuleRequest(tree=_tree_request(scope, version, tree, matcher), leaf=leaf)
    return Rule(**fields_of(stubs.sct().ReadRule(request)))


@router.post("/interpret")
def interpret(scope: Predicting, request: InterpretationRequest) -> Interpretation:
    """The frame of a sentence, or of the first of a recogniser's hypotheses that has one."""
    version = _tree_version(scope, request.version, matcher=True)
    previous = request.previous and request.previous.model_dump(include=set(Frame.model_fields))
    frame = stubs.sct().Interpret(
        sct_pb2.InterpretRequest(
            scope=stubs.scope_message(scope),
            version=version,
            n_best=request.n_best,
            previous=sct_pb2.Frame(**previous) if previous else None,
            metarules=request.metarules.model_dump_json() if request.metarules else None,
        )
    )
    return Interpretation(version=version, **fields_of(frame))


@router.get("/metarules")
def get_metarules(scope: InProject) -> Metarules:
    with transaction(scope) as db:
        return current_metarules(db)


@router.put("/metarules")
def set_metarules(scope: InProject, caller: SignedIn, rules: Metarules) -> Metarules:
    """For the matchers trained from now on. A version keeps those that it was trained with."""
    with transaction(scope) as db:
        db.execute(
            """
            INSERT INTO metarules (project_id, version, rules, author)
            VALUES (%(project)s, %(version)s, %(rules)s, %(author)s)
            """,
            version=db.allocate_ids("metarules")[0],
            rules=Jsonb(rules.model_dump()),
            author=caller.name,
        )
    return rules


def _tree_request(scope: Scope, version: int, tree: int, matcher: bool) -> sct_pb2.TreeRequest:
    _tree_version(scope, version, matcher=matcher)
    return sct_pb2.TreeRequest(
        scope=stubs.scope_message(scope), version=version, tree=tree, matcher=matcher
    )


def _tree_version(scope: Scope, version: int | None, *, matcher: bool) -> int:
    found = Predictor.of(scope, version)
    if found.settings.service != "sct" or (matcher and not found.settings.matcher):
        lacking, option = ("matcher", " --matcher") if matcher else ("trees", "")
        raise ConflictError(
            f"Version {found.version} has no {lacking}. Name or promote one that was made by "
            f"`sayso train --kind sct{option}`."
        )
    return found.version
