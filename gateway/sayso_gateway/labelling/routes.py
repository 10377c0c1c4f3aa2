from collections.abc import Collection
from typing import Annotated

from fastapi import APIRouter, Header, Query

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import InProject, Labelling, PathId, SignedIn
from sayso_gateway.feedback.calls import matching_utterances
from sayso_gateway.feedback.schemas import SearchQuery
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.labelling import batches, queue, settling
from sayso_gateway.labelling.items import in_state, item_views, review
from sayso_gateway.labelling.planning import plan
from sayso_gateway.labelling.schemas import (
    Agreement,
    Answer,
    Batch,
    BatchEdit,
    BatchProgress,
    Decision,
    Hand,
    Item,
    ItemState,
    NewBatch,
    OwnAnswer,
    Queue,
    Take,
)
from sayso_gateway.labels.selecting import select
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Id, Page

router = APIRouter(prefix="/projects/{project}", tags=["labellers"])


@router.post("/batches", status_code=201)
def plan_batch(scope: InProject, caller: SignedIn, new: NewBatch | None = None) -> BatchProgress:
    """Put utterances in the labellers' queue. An utterance is in one batch at most."""
    new = new or NewBatch()
    within: list[Collection[int]] = [] if new.among is None else [select(scope, new.among)]
    if new.matching.strip():
        within.append(matching_utterances(scope, SearchQuery(q=new.matching)))
    with transaction(scope) as db:
        return batches.progress_view(db, plan(db, new, within, caller.name), [])


@router.get("/batches")
def list_batches(scope: InProject, page: Paging) -> Page[Batch]:
    """The newest first."""
    with transaction(scope) as db:
        found = batches.batch_views(db, page.after, page.limit + 1)
    return Page.of(found, page.limit, lambda batch: batch.id)


@router.get("/batches/{batch}")
def get_batch(scope: InProject, batch: PathId) -> BatchProgress:
    with transaction(scope, snapshot=True) as db:
        return batches.progress_view(db, batch, review(db, batch, "answered"))


@router.patch("/batches/{batch}")
def edit_batch(scope: InProject, batch: PathId, edit: BatchEdit) -> BatchProgress:
    with transaction(scope) as db:
        batches.set_state(db, batch, edit.state)
    return get_batch(scope, batch)


@router.delete("/batches/{batch}", status_code=204)
def delete_batch(scope: InProject, batch: PathId) -> None:
    """Discard the batch and its answers for good. Labels that were settled stay."""
    with transaction(scope) as db:
        batches.delete(db, batch)


@router.get("/batches/{batch}/items")
def list_batch_items(
    scope: InProject, batch: PathId, page: Paging, state: ItemState | None = None
) -> Page[Item]:
    with transaction(scope, snapshot=True) as db:
        batches.batch_terms(db, batch)
        items = item_views(db, in_state(db, batch, state, page.after, page.limit + 1))
    return Page.of(items, page.limit, lambda item: item.position)


@router.post("/batches/{batch}/settle")
def settle_agreed(editor: Editing, batch: PathId) -> Change:
    """Make labels of the answers to every agreed item."""
    return editor.apply("settle", lambda edit: settling.settle_agreed(edit, batch))


@router.post("/batches/{batch}/items/{utterance}/settle")
def settle_item(editor: Editing, batch: PathId, utterance: PathId, decision: Decision) -> Change:
    """Decide one item, whatever was answered."""
    return editor.apply("settle", lambda edit: settling.decide(edit, batch, utterance, decision))


@router.get("/agreement")
def get_agreement(
    scope: InProject, batch: Annotated[Id | None, Query(description="Default: all.")] = None
) -> Agreement:
    with transaction(scope, snapshot=True) as db:
        return batches.agreement_view(db, batch)


@router.get("/queue")
def get_queue(scope: Labelling, caller: SignedIn) -> Queue:
    """The types to choose from, and the caller's own latest answers."""
    with transaction(scope, snapshot=True) as db:
        return queue.queue_view(db, caller.name)


@router.post("/queue/take")
def take_items(scope: Labelling, caller: SignedIn, take: Take | None = None) -> Hand:
    """Renew the caller's leases, and add items until they hold `limit`. It is safe to repeat."""
    with transaction(scope) as db:
        return queue.take(db, caller.name, (take or Take()).limit)


@router.post("/queue/answers")
def answer_item(
    scope: Labelling,
    caller: SignedIn,
    answer: Answer,
    idempotency_key: Annotated[
        str | None, Header(max_length=200, description="A retry with the same key changes nothing.")
    ] = None,
) -> OwnAnswer:
    """Answer an item that the caller holds, or correct an answer that is not yet settled."""
    with transaction(scope) as db:
        return queue.record_answer(db, caller.name, answer, idempotency_key)
