from typing import Annotated

from fastapi import APIRouter, Query

from sayso_core.rpc import stubs
from sayso_core.rpc.messages import fields_of
from sayso_core.v1.feedback_pb2 import CandidatesRequest
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.feedback.calls import search_request
from sayso_gateway.feedback.schemas import (
    Candidates,
    Coverage,
    FeatureSet,
    SearchQuery,
    SearchResults,
    Strategy,
    TypeCoverage,
)
from sayso_gateway.paging import Cursor, Limit
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["feedback"])


class SearchPage(SearchQuery):
    limit: Limit = 20
    cursor: Cursor = "0"


@router.get("/search")
def search(scope: InProject, query: Annotated[SearchPage, Query()]) -> SearchResults:
    """Clone families by words, phrase or meaning. Without `q`, the largest come first."""
    skip = int(query.cursor)
    reply = fields_of(stubs.feedback().Search(search_request(scope, query, skip, query.limit + 1)))
    page = Page.of(reply["items"], query.limit, lambda _: skip + query.limit)
    return SearchResults(**reply | dict(page))


@router.get("/types/{type}/candidates")
def list_candidates(
    scope: InProject,
    type: PathId,
    limit: Limit = 10,
    strategy: Strategy = "relevant",
    features: FeatureSet = "hybrid",
) -> Candidates:
    """The next families to judge for a type, learned from all the labels saved so far."""
    request = CandidatesRequest(
        scope=stubs.scope_message(scope),
        type=type,
        strategy=strategy,
        features=features,
        limit=limit,
    )
    return Candidates(**fields_of(stubs.feedback().Candidates(request)))


@router.get("/types/{type}/coverage")
def get_type_coverage(scope: InProject, type: PathId) -> TypeCoverage:
    """How much of a type is labelled, and how much is still unfound."""
    return list_candidates(scope, type, limit=1).coverage


@router.get("/coverage")
def get_coverage(scope: InProject) -> Coverage:
    """How much of the traffic the taxonomy covers, and which types to create next."""
    return Coverage(**fields_of(stubs.feedback().Coverage(stubs.scope_message(scope))))
