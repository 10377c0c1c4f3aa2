from fastapi import APIRouter, Response
from psycopg.types.json import Jsonb

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError
from sayso_core.metarules import Metarules
from sayso_core.records.matcher import current_metarules
from sayso_core.rpc import stubs
from sayso_core.rpc.messages import fields_of
from sayso_core.v1 import sct_pb2
from sayso_gateway.access.dependencies import InProject, PathId, SignedIn
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.trees.schemas import Interpretation, InterpretationRequest, TreeFormat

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


@router.post("/interpret")
def interpret(caller: SignedIn, project: PathId, request: InterpretationRequest) -> Interpretation:
    """The frame of a sentence, or of the first of a recogniser's hypotheses that has one."""
    scope = Scope(caller.team, project)
    version = _tree_version(scope, request.version, matcher=True)
    frame = stubs.sct().Interpret(
        sct_pb2.InterpretRequest(
            scope=stubs.scope_message(scope),
            version=version,
            n_best=request.n_best,
            previous=sct_pb2.Frame(**request.previous.model_dump()) if request.previous else None,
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


def _tree_version(scope: Scope, version: int | None, *, matcher: bool) -> int:
    found = Predictor.of(scope, version)
    if found.settings.service != "sct" or (matcher and not found.settings.matcher):
        lacking, option = ("matcher", " --matcher") if matcher else ("trees", "")
        raise ConflictError(
            f"Version {found.version} has no {lacking}. Name or promote one that was made by "
            f"`sayso train --kind sct{option}`."
        )
    return found.version
