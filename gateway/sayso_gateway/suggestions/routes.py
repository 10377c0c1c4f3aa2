from fastapi import APIRouter

from sayso_core.rpc import stubs
from sayso_core.rpc.messages import fields_of
from sayso_core.v1.feedback_pb2 import SuggestionsRequest
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.schemas import Change
from sayso_gateway.paging import Limit
from sayso_gateway.suggestions import operations
from sayso_gateway.suggestions.schemas import (
    DEFAULT_GOAL,
    PAGE,
    Acceptance,
    Answers,
    Goal,
    Pick,
    Suggestions,
)

router = APIRouter(prefix="/projects/{project}/suggestions", tags=["suggestions"])


@router.get("")
def list_suggestions(
    scope: InProject, pick: Pick = "doubtful", goal: Goal = DEFAULT_GOAL, limit: Limit = PAGE
) -> Suggestions:
    """Families to check: those that would teach the most, or a random sample of the sure ones."""
    request = SuggestionsRequest(
        scope=stubs.scope_message(scope), goal=goal, pick=pick, limit=limit
    )
    return Suggestions(**fields_of(stubs.feedback().Suggestions(request)))


@router.post("/answers")
def answer_suggestions(editor: Editing, answers: Answers) -> Change:
    """Judge families for any types, as one change."""
    return editor.apply("label", lambda edit: operations.answer(edit, answers.items))


@router.post("/accept")
def accept_suggestions(editor: Editing, acceptance: Acceptance | None = None) -> Change:
    """Give the surest families their best type, unread, until `goal` is reached."""
    goal = (acceptance or Acceptance()).goal
    request = SuggestionsRequest(scope=stubs.scope_message(editor.scope), goal=goal)
    sure = stubs.feedback().SureSuggestions(request)
    type_of = dict(zip(sure.utterances, sure.types, strict=True))
    return editor.apply("label", lambda edit: operations.accept(edit, type_of))
