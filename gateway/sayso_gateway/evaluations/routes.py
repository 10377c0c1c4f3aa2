from fastapi import APIRouter

from sayso_core import files
from sayso_core.database import transaction
from sayso_core.jobs import queue
from sayso_core.models.versions import find_version
from sayso_core.rpc import stubs
from sayso_core.v1.metric_pb2 import EvaluateRequest
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.evaluations.comparison import compare
from sayso_gateway.evaluations.records import evaluation_view, stored_evaluation, with_texts
from sayso_gateway.evaluations.relabelling import relabel
from sayso_gateway.evaluations.schemas import Comparison, Evaluation, LogEntry, Relabelling
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.jobs.records import job_view
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Limit, Paging
from sayso_gateway.predictions.schemas import FileRequest
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["evaluations"])


@router.post("/models/{version}/evaluations", status_code=202)
def evaluate(scope: InProject, version: PathId, file: FileRequest | None = None) -> Job:
    """Test a version on an uploaded labelled file or, without one, on its own held-out labels."""
    with transaction(scope) as db:
        find_version(db, version)
        if file:
            files.find(db, file.upload)
    after = [queue.submit(scope, "read-labelled-file", file.model_dump())] if file else []
    request = EvaluateRequest(scope=stubs.scope_message(scope), version=version, after=after)
    return job_view(scope, stubs.metric().Evaluate(request).id)


@router.get("/evaluations/{evaluation}")
def get_evaluation(scope: InProject, evaluation: PathId) -> Evaluation:
    """The NLU metric by type, the routing table, and the diagnosis."""
    with transaction(scope) as db:
        return evaluation_view(db, evaluation)


@router.get("/evaluations/{evaluation}/log")
def read_log(
    scope: InProject,
    evaluation: PathId,
    page: Paging,
    type: int | None = None,
    predicted: int | None = None,
    correct: bool | None = None,
    suspects: bool = False,
) -> Page[LogEntry]:
    """The test log, worst first. With `suspects`, the labels that are probably wrong."""
    order = "suspect_rank" if suspects else "position"
    with transaction(scope) as db:
        stored_evaluation(db, evaluation)
        rows = db.all(
            dict,
            f"""
            SELECT * FROM test_rows
            WHERE project_id = %(project)s AND evaluation_id = %(id)s AND {order} > %(after)s
                AND coalesce(truth @> to_jsonb(%(type)s::bigint), true)
                AND coalesce(predicted @> to_jsonb(%(predicted)s::bigint), true)
                AND correct = coalesce(%(correct)s, correct)
            ORDER BY {order} LIMIT %(limit)s + 1
            """,
            id=evaluation,
            type=type,
            predicted=predicted,
            correct=correct,
            **vars(page),
        )
        entries = [LogEntry(**row) for row in with_texts(db, rows)]
    return Page.of(entries, page.limit, lambda entry: getattr(entry, order))


@router.put("/evaluations/{evaluation}/log/{key}/types")
def fix_label(editor: Editing, evaluation: PathId, key: PathId, request: Relabelling) -> Change:
    """Give every utterance of a row of the log these types, in place of those that it has."""
    return editor.apply("label", lambda edit: relabel(edit, evaluation, key, request.types))


@router.get("/evaluations/{evaluation}/comparison/{other}")
def compare_evaluations(
    scope: InProject, evaluation: PathId, other: PathId, limit: Limit = 100
) -> Comparison:
    """From the first to the other: each type's metric, and the utterances whose answer changed."""
    with transaction(scope) as db:
        return compare(db, evaluation, other, limit)
