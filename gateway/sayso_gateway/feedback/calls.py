"""The feedback service's answers to the questions that labelling has for it."""

from collections.abc import Sequence

from sayso_core.database import Scope
from sayso_core.rpc import stubs
from sayso_core.taxonomy import LabelKey
from sayso_core.v1 import feedback_pb2
from sayso_gateway.feedback.schemas import SearchQuery
from sayso_gateway.labels.schemas import Offer, OfferChoice


def search_request(
    scope: Scope, query: SearchQuery, skip: int = 0, limit: int = 0
) -> feedback_pb2.SearchRequest:
    return feedback_pb2.SearchRequest(
        scope=stubs.scope_message(scope),
        query=feedback_pb2.SearchQuery(**query.model_dump(include=set(SearchQuery.model_fields))),
        skip=skip,
        limit=limit,
    )


def matching_utterances(scope: Scope, query: SearchQuery) -> Sequence[int]:
    return stubs.feedback().Match(search_request(scope, query)).utterances


def offers(scope: Scope, skip: int, limit: int) -> list[Offer]:
    return [
        Offer(
            family=offer.family,
            text=offer.text,
            count=len(offer.utterances),
            type=offer.type or None,
            verdict=offer.verdict,
        )
        for offer in _offers(scope, skip, limit)
    ]


def offered_labels(scope: Scope, choice: OfferChoice) -> dict[LabelKey, bool]:
    families = None if choice.families is None else set(choice.families)
    return {
        LabelKey(utterance, offer.type): offer.verdict
        for offer in _offers(scope)
        if (families is None or offer.family in families) and choice.type in (None, offer.type)
        for utterance in offer.utterances
    }


def _offers(scope: Scope, skip: int = 0, limit: int = 0) -> Sequence[feedback_pb2.Offer]:
    request = feedback_pb2.OffersRequest(scope=stubs.scope_message(scope), skip=skip, limit=limit)
    return stubs.feedback().Offers(request).items
