"""The reducer's gRPC methods."""

from collections.abc import Sequence

import grpc

from sayso_core.database import Scope, transaction
from sayso_core.forgetting import forgetful
from sayso_core.jobs import queue
from sayso_core.models.schemas import Version
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.vectors import WIRE_TYPE
from sayso_core.rpc.server import scope_of
from sayso_core.rules import RuleSet
from sayso_core.v1 import reducer_pb2 as messages
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.reducer_pb2_grpc import ReducerServicer, add_ReducerServicer_to_server
from sayso_reducer import loaded
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_reducer.encoder.choice import revision_for


class Reducer(ReducerServicer):
    def DefaultRules(self, request: messages.DefaultRulesRequest, _: object) -> messages.Rules:
        return messages.Rules(json=default_rules(request.language).model_dump_json())

    def Analyze(self, request: messages.AnalyzeRequest, _: object) -> messages.AnalyzeReply:
        if request.HasField("draft"):
            analyzer = loaded.analyzer(request.draft.json)
            if not request.texts:
                revision_for(RuleSet.model_validate_json(request.draft.json))
        else:
            analyzer = _stored_analyzer(scope_of(request.scope), request.rule_version)
        analyses = [_analysis(analyzer, text, spans=request.spans) for text in request.texts]
        reply = messages.AnalyzeReply(analyses=analyses)
        if request.HasField("encoder"):
            reply.vectors = _vectors(request.encoder, [each.to_encode for each in analyses])
        return reply

    def Encode(self, request: messages.EncodeRequest, _: object) -> messages.EncodeReply:
        return messages.EncodeReply(vectors=_vectors(request.encoder, request.texts))

    def Reduce(self, request: messages.ReduceRequest, _: object) -> JobReference:
        return JobReference(id=queue.submit(scope_of(request.scope), "reduce", after=request.after))

    def Preview(self, request: messages.PreviewRequest, _: object) -> JobReference:
        loaded.analyzer(request.draft.json)  # bad rules are refused now, and not by the job
        arguments = {"rules": request.draft.json}
        return JobReference(id=queue.submit(scope_of(request.scope), "preview-rules", arguments))


def preload(scope: Scope, version: Version) -> int:
    """Compile the rules, and load the encoder, by which a model reads."""
    if version.settings.kind == "hybrid":
        loaded.encode(version.encoder, [""])
    _stored_analyzer(scope, version.rule_version)
    return 0


def add_to(server: grpc.Server) -> None:
    add_ReducerServicer_to_server(Reducer(), server)


@forgetful(256)
def _stored_analyzer(scope: Scope, version: int) -> Analyzer:
    """A version of the rules never changes, so a prediction need not read it again."""
    with transaction(scope) as db:
        return loaded.analyzer(stored_rules(db, version).rules_json)


def _analysis(analyzer: Analyzer, text: str, *, spans: bool) -> messages.Analysis:
    reduced = analyzer.reduce(text)
    analysis = messages.Analysis(
        terms=reduced.terms,
        family_key=reduced.family,
        to_encode=reduced.to_encode,
        normalized=reduced.normalized,
    )
    if spans:
        found = analyzer.analyze(text)
        for token in found.tokens:
            analysis.tokens.add(text=token.text, start=token.start, end=token.end)
        for each in found.entities:
            analysis.entities.add(kind=each.kind, value=each.value, start=each.start, end=each.end)
    return analysis


def _vectors(encoder: str, texts: Sequence[str]) -> bytes:
    return loaded.encode(encoder, texts).astype(WIRE_TYPE).tobytes()
