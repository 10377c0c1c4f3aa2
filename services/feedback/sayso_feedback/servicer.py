"""The feedback service's gRPC methods."""

from collections import defaultdict
from typing import cast

import grpc
import numpy as np

from sayso_core.lazy import prepare
from sayso_core.records.labels import require_type
from sayso_core.rpc.server import scope_of
from sayso_core.v1 import feedback_pb2 as messages
from sayso_core.v1.common_pb2 import Scope
from sayso_core.v1.feedback_pb2_grpc import FeedbackServicer, add_FeedbackServicer_to_server
from sayso_feedback.cache import ProjectCache, View
from sayso_feedback.coverage import estimate_unfound
from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.label_state import Mask
from sayso_feedback.learner import fit
from sayso_feedback.search import Found, cosines
from sayso_feedback.space import FeatureSet
from sayso_feedback.strategies import Strategy, choose, lowest
from sayso_feedback.suggestions import Pick, suggest
from sayso_feedback.traffic import Unfound, chances_of_type, divide_traffic, unfound_of

LIKELY = 0.5


class Feedback(FeedbackServicer):
    def __init__(self) -> None:
        self._cache = ProjectCache()

    def Search(self, request: messages.SearchRequest, _: object) -> messages.SearchReply:
        view = self._cache.view(scope_of(request.scope))
        found, corpus = _find(view, request.query), view.corpus
        listed = np.flatnonzero(found.scores > -np.inf)
        rows = lowest(listed, -found.scores, request.skip + request.limit)[request.skip :]
        matches = view.labels.by_family(found.matches)
        reply = messages.SearchReply(families=(matches > 0).sum(), utterances=matches.sum())
        matching = np.flatnonzero(found.matches)
        first_match = np.full(len(matches), len(found.matches))
        np.minimum.at(first_match, corpus.family_of[matching], matching)
        for row, types in zip(rows.tolist(), view.labels.types_of(rows), strict=True):
            text, count = corpus.content().texts[row], corpus.sizes[row]
            if 0 < matches[row] < count:  # the representative may not be one that matched
                text = corpus.texts()[first_match[row]]
            reply.items.add(
                family=corpus.family_ids[row],
                text=text,
                count=count,
                matches=matches[row],
                types=types,
            )
        prepare(corpus.space)  # a type usually grows from what is found
        return reply

    def Match(self, request: messages.SearchRequest, _: object) -> messages.MatchReply:
        view = self._cache.view(scope_of(request.scope))
        utterances = view.corpus.members.utterance_ids[_find(view, request.query).matches]
        return messages.MatchReply(utterances=utterances.tolist())

    def Candidates(
        self, request: messages.CandidatesRequest, _: object
    ) -> messages.CandidatesReply:
        view = self._cache.view(scope_of(request.scope))
        require_type(view.labels.types, request.type)
        judgements, unfound = view.labels.judgements(request.type), None
        if len(judgements.accepted):
            space = view.corpus.space()
            ranking = fit(space, judgements, cast("FeatureSet", request.features))
            rows = choose(
                space, judgements, ranking, cast("Strategy", request.strategy), request.limit
            )
            items = _candidates(view, rows)
            for item, probability in zip(items, ranking.probability[rows].tolist(), strict=True):
                item.probability, item.likely = probability, probability >= LIKELY
            estimate = estimate_unfound(space, judgements, ranking)
            unfound = unfound_of(view.labels, request.type, estimate)
        else:
            items = _candidates(view, _like_its_name(view, request.type, judgements, request.limit))
        return messages.CandidatesReply(
            items=items,
            coverage=_type_coverage(view, request.type, unfound),
            revision=view.labels.revision,
        )

    def Coverage(self, request: Scope, _: object) -> messages.CoverageReply:
        view = self._cache.view(scope_of(request))
        reach = view.reach()
        traffic = divide_traffic(view.labels, reach, view.corpus.groups())
        prepare(view.corpus.index, view.corpus.space)  # the Overview is where a visit starts
        next_types = [
            messages.UncoveredGroup(
                name=group.name,
                cluster=group.cluster,
                utterances=size,
                families=_candidates(view, rows),
            )
            for group, size, rows in traffic.next_types
        ]
        return messages.CoverageReply(
            labelled=traffic.labelled,
            none=traffic.none,
            small_talk=traffic.small_talk,
            unfound=traffic.unfound,
            uncovered=traffic.uncovered,
            next_types=next_types,
            utterances=view.corpus.reduction.utterances,
            types=[_type_coverage(view, id_, reach.unfound.get(id_)) for id_ in view.labels.types],
            revision=view.labels.revision,
        )

    def Membership(
        self, request: messages.MembershipRequest, _: object
    ) -> messages.MembershipReply:
        view = self._cache.view(scope_of(request.scope))
        require_type(view.labels.types, request.type)
        chances = chances_of_type(view.corpus.space, view.labels, request.type).astype("<f2")
        rows = np.flatnonzero(chances)
        return messages.MembershipReply(
            utterances=view.corpus.members.utterance_ids[rows].astype("<i4").tobytes(),
            chances=chances[rows].tobytes(),
        )

    def Offers(self, request: messages.OffersRequest, _: object) -> messages.OffersReply:
        view = self._cache.view(scope_of(request.scope))
        end = request.skip + request.limit if request.limit else None
        offers = sorted(view.labels.offers(), key=lambda o: (not o.verdict, -len(o.members)))
        return messages.OffersReply(
            items=[
                messages.Offer(
                    family=view.corpus.family_ids[offer.family],
                    text=view.corpus.content().texts[offer.family],
                    type=offer.type,
                    verdict=offer.verdict,
                    utterances=view.corpus.members.utterance_ids[offer.members].tolist(),
                )
                for offer in offers[request.skip : end]
            ]
        )

    def ClusterLabels(
        self, request: messages.ClusterLabelsRequest, _: object
    ) -> messages.ClusterLabelsReply:
        view = self._cache.view(scope_of(request.scope))
        groups = view.labels.by_group(view.corpus.cluster_of(request.clustering))
        prepare(view.corpus.index, view.corpus.space)  # a search or a new type usually follows
        return messages.ClusterLabelsReply(
            items=[
                messages.ClusterLabels(cluster=cluster, labelled=labelled, type=type_id)
                for cluster, labelled, type_id in groups
                if cluster
            ]
        )

    def Suggestions(
        self, request: messages.SuggestionsRequest, _: object
    ) -> messages.SuggestionsReply:
        view = self._cache.view(scope_of(request.scope))
        found = suggest(view.corpus.space().graph, view.labels, view.corpus.groups())
        pick = cast("Pick", request.pick)
        rows = found.to_check(pick, request.goal, request.limit, seed=view.labels.revision)
        return messages.SuggestionsReply(
            items=[
                messages.Suggestion(
                    family=each.family, text=each.text, count=each.count, types=types[types > 0]
                )
                for each, types in zip(_candidates(view, rows), found.types[rows], strict=True)
            ],
            labelled=found.labelled,
            open=found.sizes[found.open].sum(),
            sure=found.sizes[found.sure(request.goal)].sum(),
        )

    def SureSuggestions(
        self, request: messages.SuggestionsRequest, _: object
    ) -> messages.SureSuggestionsReply:
        view = self._cache.view(scope_of(request.scope))
        found = suggest(view.corpus.space().graph, view.labels, view.corpus.groups())
        is_sure = np.isin(view.corpus.family_of, found.sure(request.goal))
        return messages.SureSuggestionsReply(
            utterances=view.corpus.members.utterance_ids[is_sure].tolist(),
            types=found.types[view.corpus.family_of[is_sure], 0].tolist(),
        )


def add_to(server: grpc.Server) -> None:
    add_FeedbackServicer_to_server(Feedback(), server)


def _find(view: View, query: messages.SearchQuery) -> Found:
    allowed = _in_state(view, query)
    if query.HasField("cluster"):
        allowed = allowed & view.corpus.in_cluster(query.cluster)
    values = defaultdict(list)
    for condition in query.column:
        name, _, value = condition.partition("=")
        values[name].append(value)
    for name, wanted in values.items():
        allowed = allowed & view.corpus.with_column(name, tuple(wanted))
    typed = view.corpus.query(query.q, query.mode, query.min_similarity)
    return view.corpus.index().find(typed, allowed)


def _in_state(view: View, query: messages.SearchQuery) -> Mask:
    labels = view.labels
    if query.HasField("type"):
        require_type(labels.types, query.type)
        yes, no = labels.mask(labels.accepted(query.type)), labels.mask(labels.rejected(query.type))
    else:
        yes, no = labels.typed, labels.none
    match query.state or ("labelled" if query.HasField("type") else None):
        case "labelled":
            return yes
        case "rejected":
            return no
        case "unlabelled":
            return ~(yes | no)
        case _:
            return np.ones_like(yes)


def _like_its_name(view: View, type_id: int, judgements: Judgements, limit: int) -> Rows:
    """With no example to learn from, the type's name and description stand in for one."""
    state, vectors = view.labels.types[type_id], view.corpus.content().vectors
    unjudged = np.flatnonzero(judgements.unjudged(len(vectors)))
    if not len(unjudged):
        return unjudged
    query = view.corpus.query(f"{state.name.replace('_', ' ')}. {state.description}", "meaning")
    assert query.vector is not None, "a name is never blank"
    return lowest(unjudged, -cosines(vectors, query.vector), limit)


def _candidates(view: View, rows: Rows) -> list[messages.Candidate]:
    ids, sizes, texts = view.corpus.family_ids, view.corpus.sizes, view.corpus.content().texts
    return [messages.Candidate(family=ids[row], text=texts[row], count=sizes[row]) for row in rows]


def _type_coverage(view: View, type_id: int, unfound: Unfound | None) -> messages.TypeCoverage:
    labelled = len(view.labels.accepted(type_id))
    return messages.TypeCoverage(
        type=type_id,
        labelled=labelled,
        labelled_share=labelled / max(view.corpus.reduction.utterances, 1),
        unfound=unfound
        and messages.Estimate(expected=unfound.expected, low=unfound.low, high=unfound.high),
        dry=bool(unfound and unfound.dry),
    )
