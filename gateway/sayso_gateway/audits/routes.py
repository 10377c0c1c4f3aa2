from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.records.audits import audit_answers, audit_sample
from sayso_core.records.utterances import texts_of
from sayso_core.rpc import stubs
from sayso_core.v1.metric_pb2 import AuditRequest
from sayso_gateway.access.dependencies import InProject, PathId, SignedIn
from sayso_gateway.audits.records import audit_views, draw, record_answers
from sayso_gateway.audits.schemas import Answers, Audit, AuditItem, AuditScore, NewAudit
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}/audits", tags=["audits"])


@router.post("", status_code=201)
def start_audit(scope: InProject, caller: SignedIn, new: NewAudit | None = None) -> Audit:
    """Draw a random sample. No version trained from now on learns from it."""
    with transaction(scope) as db:
        return audit_views(db, draw(db, (new or NewAudit()).size, caller.name) - 1, 1)[0]


@router.get("")
def list_audits(scope: InProject, page: Paging) -> Page[Audit]:
    with transaction(scope) as db:
        return Page.of(audit_views(db, page.after, page.limit + 1), page.limit, lambda a: a.id)


@router.get("/{audit}/items")
def list_audit_items(scope: InProject, audit: PathId, page: Paging) -> Page[AuditItem]:
    """The utterances still to be answered. Take them in order: skipping hard ones would flatter."""
    with transaction(scope, snapshot=True) as db:
        sample = audit_sample(db, audit)
        answered = audit_answers(db, sample)
        waiting = [id_ for id_ in sample[page.after :] if id_ not in answered][: page.limit + 1]
        texts = texts_of(db, waiting)
    items = [AuditItem(utterance=id_, text=texts[id_]) for id_ in waiting]
    return Page.of(items, page.limit, lambda item: sample.index(item.utterance) + 1)


@router.post("/{audit}/answers")
def answer_audit(editor: Editing, audit: PathId, request: Answers) -> Change:
    return editor.apply("audit", lambda edit: record_answers(edit, audit, request.answers))


@router.get("/{audit}/scores/{version}")
def score_audit(scope: InProject, audit: PathId, version: PathId) -> AuditScore:
    """A version's accuracy on traffic, from the answers so far."""
    reply = stubs.metric().ScoreAudit(
        AuditRequest(scope=stubs.scope_message(scope), version=version, audit=audit)
    )
    return AuditScore(
        version=version,
        audit=audit,
        answered=reply.answered,
        correct=reply.correct,
        accuracy_on_traffic=reply.correct / reply.answered,
        interval=(reply.low, reply.high),
        routed=reply.routed / reply.answered,
        routed_wrong=reply.routed_wrong / reply.routed if reply.routed else None,
    )
