from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.models.calling import service_of
from sayso_core.models.settings import TrainingSettings
from sayso_core.rpc import stubs
from sayso_core.v1.metric_pb2 import EvaluateRequest
from sayso_core.v1.models_pb2 import TrainRequest
from sayso_gateway.access.dependencies import InProject, PathId, SignedIn
from sayso_gateway.families.records import queue_reduction
from sayso_gateway.jobs.pipelines import all_or_none
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.models.records import MODELS, model_view, move_production
from sayso_gateway.models.schemas import Model, NewPromotion, PastPromotion, Promotion
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["models"])


@router.post("/models", status_code=202)
def train(scope: InProject, caller: SignedIn, settings: TrainingSettings | None = None) -> Job:
    """Train a new version on the present labels, and test it. Only the first goes live unasked."""
    settings, in_scope = settings or TrainingSettings(), stubs.scope_message(scope)
    training = service_of(settings).Train(
        TrainRequest(
            scope=in_scope,
            settings=settings.model_dump_json(),
            author=caller.name,
            after=[queue_reduction(scope)],
        )
    )
    with all_or_none(scope, training.id):
        testing = stubs.metric().Evaluate(EvaluateRequest(scope=in_scope, after=[training.id]))
    return job_view(scope, testing.id)


@router.get("/models")
def list_models(scope: InProject, page: Paging) -> Page[Model]:
    with transaction(scope) as db:
        models = db.all(
            Model,
            f"{MODELS} AND version > %(after)s ORDER BY version LIMIT %(limit)s + 1",
            **vars(page),
        )
    return Page.of(models, page.limit, lambda model: model.version)


@router.get("/models/{version}")
def get_model(scope: InProject, version: PathId) -> Model:
    with transaction(scope) as db:
        return model_view(db, version)


@router.get("/production")
def get_production(scope: InProject) -> Model:
    """The version that answers callers who pin none."""
    with transaction(scope) as db:
        return model_view(db, None)


@router.put("/production")
def promote(
    scope: InProject, caller: SignedIn, new: NewPromotion, dry_run: bool = False
) -> Promotion:
    return move_production(scope, caller.name, new.version, dry_run=dry_run)


@router.post("/production/rollback")
def roll_back(scope: InProject, caller: SignedIn, dry_run: bool = False) -> Promotion:
    """Return to the version that the present one replaced. Again, and it goes back further."""
    return move_production(scope, caller.name, None, dry_run=dry_run)


@router.get("/promotions")
def list_promotions(scope: InProject, page: Paging) -> Page[PastPromotion]:
    """Every move of production, oldest first."""
    with transaction(scope) as db:
        promotions = db.all(
            PastPromotion,
            """
            SELECT id, version, author, created_at FROM promotions
            WHERE project_id = %(project)s AND id > %(after)s ORDER BY id LIMIT %(limit)s + 1
            """,
            **vars(page),
        )
    return Page.of(promotions, page.limit, lambda promotion: promotion.id)
