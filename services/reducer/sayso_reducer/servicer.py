"""The reducer's gRPC methods."""

import grpc

from sayso_core.database import transaction
from sayso_core.errors import ConflictError
from sayso_core.jobs import queue
from sayso_core.records.rule_sets import stored_rules
from sayso_core.records.vectors import WIRE_TYPE
from sayso_core.rpc.server import scope_of
from sayso_core.v1 import reducer_pb2 as messages
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.reducer_pb2_grpc import ReducerServicer, add_ReducerServicer_to_server
from sayso_reducer import loaded
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_reducer.encoder import REVISION


class Reducer(ReducerServicer):
    def DefaultRules(self, request: messages.DefaultRulesRequest, _: object) -> messages.Rules:
        return messages.Rules(json=default_rules(request.language).model_dump_json())

    def Analyze(self, request: messages.AnalyzeRequest, _: object) -> messages.AnalyzeReply:
        if request.HasField("draft"):
            rules_json = request.draft.json
        else:
            with transaction(scope_of(request.scope)) as db:
                rules_json = stored_rules(db, request.rule_version).rules_json
        analyzer = loaded.analyzer(rules_json)
        return messages.AnalyzeReply(analyses=[_analysis(analyzer, t) for t in request.texts])

    def Encode(self, request: messages.EncodeRequest, _: object) -> messages.EncodeReply:
        if request.encoder != REVISION:
            raise ConflictError(
                f"The project's vectors come from the encoder {request.encoder}, but this "
                f"deployment has {REVISION}. Mine the project again."
            )
        vectors = loaded.encoder().encode(request.texts)
        return messages.EncodeReply(vectors=vectors.astype(WIRE_TYPE).tobytes())

    def Reduce(self, request: messages.ReduceRequest, _: object) -> JobReference:
        return JobReference(id=queue.submit(scope_of(request.scope), "reduce", after=request.after))


def add_to(server: grpc.Server) -> None:
    add_ReducerServicer_to_server(Reducer(), server)


def _analysis(analyzer: Analyzer, text: str) -> messages.Analysis:
    analysis, reduced = analyzer.analyze(text), analyzer.reduce(text)
    return messages.Analysis(
        tokens=[messages.Token(text=t.text, start=t.start, end=t.end) for t in analysis.tokens],
        entities=[
            messages.Entity(kind=e.kind, value=e.value, start=e.start, end=e.end)
            for e in analysis.entities
        ],
        terms=reduced.terms,
        family_key=reduced.family,
        to_encode=reduced.to_encode,
    )
