from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_core.records.labels import live_types, require_type
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.families.records import labelled_utterances
from sayso_gateway.families.schemas import Utterance
from sayso_gateway.feedback import calls
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.labels import operations
from sayso_gateway.labels.judging import settle
from sayso_gateway.labels.schemas import NoneVerdicts, Offer, OfferChoice, Verdicts
from sayso_gateway.labels.selecting import select
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["labels"])


@router.post("/types/{type}/labels")
def label(editor: Editing, type: PathId, request: Verdicts) -> Change:
    """Judge utterances for one type. Their other types are untouched."""
    given = {True: request.accept, False: request.reject, None: request.clear}
    verdicts = settle({verdict: select(editor.scope, each) for verdict, each in given.items()})
    return editor.apply("label", lambda edit: operations.label(edit, type, verdicts))


@router.get("/types/{type}/labels")
def list_labelled(
    scope: InProject, type: PathId, page: Paging, verdict: bool = True
) -> Page[Utterance]:
    """The utterances that were accepted for a type or, with `verdict=false`, rejected."""
    with transaction(scope, snapshot=True) as db:
        require_type(live_types(db), type)
        utterances = labelled_utterances(db, type, verdict, page.after, page.limit + 1)
    return Page.of(utterances, page.limit, lambda utterance: utterance.id)


@router.post("/none-of-the-types")
def label_none(editor: Editing, request: NoneVerdicts) -> Change:
    """Say that none of the present types applies to some utterances, or take that back."""
    given = {True: request.accept, None: request.clear}
    verdicts = settle({verdict: select(editor.scope, each) for verdict, each in given.items()})
    return editor.apply("label", lambda e: operations.label_none(e, verdicts[True], verdicts[None]))


@router.get("/offers")
def list_offers(scope: InProject, page: Paging) -> Page[Offer]:
    """Labels that clones could take from their families, as after an import or new rules."""
    offers = calls.offers(scope, skip=page.after, limit=page.limit + 1)
    return Page.of(offers, page.limit, lambda _: page.after + page.limit)


@router.post("/offers/accept")
def accept_offers(editor: Editing, choice: OfferChoice | None = None) -> Change:
    choice = choice or OfferChoice()
    offered = calls.offered_labels(editor.scope, choice)
    return editor.apply("label", lambda edit: operations.take_offers(edit, offered, choice.type))
