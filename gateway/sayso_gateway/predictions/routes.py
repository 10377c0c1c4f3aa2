from fastapi import APIRouter
from starlette.concurrency import run_in_threadpool

from sayso_core import files
from sayso_core.database import Scope, transaction
from sayso_core.errors import ForbiddenError
from sayso_core.jobs import queue
from sayso_gateway.access.dependencies import InProject, Predicting, SignedIn
from sayso_gateway.access.roles import Caller, Permission
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.predictions.calls import Predictor
from sayso_gateway.predictions.schemas import FilePredictionRequest, PredictionRequest, Predictions

router = APIRouter(prefix="/projects/{project}", tags=["predictions"])


@router.post("/predict")
async def predict(scope: Predicting, caller: SignedIn, request: PredictionRequest) -> Predictions:
    """The best type of each text. A text gets the same answer alone and in any batch."""
    # FastAPI would take a plain function to a thread twice: to run it, and to check its reply.
    return await run_in_threadpool(_predictions, scope, caller, request)


def _predictions(scope: Scope, caller: Caller, request: PredictionRequest) -> Predictions:
    if request.explain and not caller.may(Permission.READ):
        raise ForbiddenError(
            "An explanation quotes other customers, and this token may only predict."
        )
    predictor = Predictor.of(scope, request.version)
    items = predictor.predict(request.texts, explain=request.explain)
    if not caller.may(Permission.READ):  # a tree's questions are made of other customers' words
        items = [item.model_copy(update={"path": []}) for item in items]
    return Predictions(version=predictor.version, items=items)


@router.post("/predictions", status_code=202)
def predict_file(scope: InProject, request: FilePredictionRequest) -> Job:
    """Predict every row of an upload, with one version throughout. The result is a CSV file."""
    with transaction(scope) as db:
        files.find(db, request.upload)
    pinned = request.model_dump() | {"version": Predictor.of(scope, request.version).version}
    return job_view(scope, queue.submit(scope, "predict", pinned))
