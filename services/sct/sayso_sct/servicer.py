"""The sct service's gRPC methods."""

from dataclasses import asdict

import grpc

from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.forgetting import forgetful
from sayso_core.metarules import Metarules
from sayso_core.models.reading import Reader
from sayso_core.models.schemas import Version
from sayso_core.models.serving import Models
from sayso_core.models.training import present_labels, queue_training
from sayso_core.records.reductions import current_reduction
from sayso_core.records.rule_sets import stored_rules
from sayso_core.rpc.messages import fields_of
from sayso_core.rpc.server import scope_of
from sayso_core.rules import RuleSet
from sayso_core.v1 import sct_pb2 as messages
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.models_pb2 import PredictReply, PredictRequest, TrainRequest
from sayso_core.v1.reducer_pb2 import Rules
from sayso_core.v1.sct_pb2_grpc import SctServicer, add_SctServicer_to_server
from sayso_sct import drawing, export, walking
from sayso_sct.annotations import Annotated
from sayso_sct.corpus import annotated_sentences, sentences_of
from sayso_sct.frames import Clause, Constraint, Frame
from sayso_sct.learner import TreeLearner, Trees
from sayso_sct.matcher import Matcher
from sayso_sct.span_grammars import with_span_grammars

EXPORTERS = {
    "text": export.to_text,
    "json": export.to_json,
    "svg": drawing.to_svg,
    "regex": export.to_regexes,
}

MOST_EXAMPLES = 20_000  # parsed and held for a version, to show at its leaves

_models = Models(TreeLearner())


class Sct(SctServicer):
    def __init__(self) -> None:
        # A version never changes, and someone who walks its tree asks again at every step.
        self._outline = forgetful(16)(self._read_outline)
        self._arrivals = forgetful(16)(self._read_arrivals)
        self._labelled = forgetful(2)(self._read_labelled)

    def Train(self, request: TrainRequest, _: object) -> JobReference:
        return queue_training(request)

    def Predict(self, request: PredictRequest, _: object) -> PredictReply:
        return _models.predict(request)

    def Export(self, request: messages.ExportRequest, _: object) -> messages.ExportReply:
        trees = self._titled(scope_of(request.scope), request.version, request.matcher)
        return messages.ExportReply(content=EXPORTERS[request.format](trees))

    def Outline(self, request: messages.TreeRequest, _: object) -> messages.OutlineReply:
        return self._outline(
            scope_of(request.scope), request.version, request.matcher, request.tree
        )

    def ReadRule(self, request: messages.RuleRequest, _: object) -> messages.Rule:
        asked, scope = request.tree, scope_of(request.tree.scope)
        titled = _one_of(self._titled(scope, asked.version, asked.matcher), asked.tree)
        arrived = self._arrivals(scope, asked.version, asked.matcher, asked.tree)
        return walking.rule(titled.tree, request.leaf, arrived)

    def Interpret(self, request: messages.InterpretRequest, _: object) -> messages.Frame:
        served = _models.get(scope_of(request.scope), request.version)
        metarules = served.model.metarules
        if request.HasField("metarules"):
            metarules = Metarules.model_validate_json(request.metarules)
        previous = _frame(request.previous) if request.HasField("previous") else None
        n_best = sentences_of(served.reader.read(list(request.n_best)))
        return _frame_message(_matcher(served.model).interpret(n_best, metarules, previous))

    def StartGrammars(self, request: messages.StartGrammarsRequest, _: object) -> Rules:
        scope = scope_of(request.scope)
        with transaction(scope, snapshot=True) as db:
            rules = RuleSet.model_validate_json(stored_rules(db, request.rule_version).rules_json)
            source = present_labels(db, current_reduction(db).last_utterance_id)
        reader = Reader(scope, request.rule_version, None, spans=True)
        annotated = [each for each in annotated_sentences(reader, source) if each.spans is not None]
        if not any(each.spans for each in annotated):
            raise ConflictError("No utterance has a span. Import a file of BIO tags, or mark some.")
        return Rules(json=with_span_grammars(rules, annotated).model_dump_json())

    def _titled(self, scope: Scope, version: int, matcher: bool) -> list[export.Titled]:
        served = _models.get(scope, version)
        if matcher:
            return _matcher(served.model).titled()
        return served.model.intents.titled([each.name for each in served.version.types])

    def _read_outline(
        self, scope: Scope, version: int, matcher: bool, tree: int
    ) -> messages.OutlineReply:
        trees = self._titled(scope, version, matcher)
        return messages.OutlineReply(
            titles=[each.title for each in trees], branches=walking.branches(_one_of(trees, tree))
        )

    def _read_arrivals(
        self, scope: Scope, version: int, matcher: bool, tree: int
    ) -> walking.Arrivals:
        titled = _one_of(self._titled(scope, version, matcher), tree)
        owner = _models.get(scope, version).model.matcher if matcher else None
        return walking.arrivals(titled, self._labelled(scope, version), owner)

    def _read_labelled(self, scope: Scope, version: int) -> list[Annotated]:
        served = _models.get(scope, version)
        return annotated_sentences(served.reader, served.version, most=MOST_EXAMPLES)


def preload(scope: Scope, version: Version) -> int:
    return _models.get(scope, version.version).size if version.settings.service == "sct" else 0


def add_to(server: grpc.Server) -> None:
    add_SctServicer_to_server(Sct(), server)


def _one_of(trees: list[export.Titled], number: int) -> export.Titled:
    if not 0 <= number < len(trees):
        raise NotFoundError(f"There is no tree {number}. They run from 0 to {len(trees) - 1}.")
    return trees[number]


def _matcher(model: Trees) -> Matcher:
    if model.matcher is None:
        raise ConflictError("This version was trained without a matcher.")
    return model.matcher


def _frame(message: messages.Frame) -> Frame:
    clauses = (
        Clause(
            tuple(
                tuple(Constraint(**fields_of(c)) for c in option.all_of) for option in clause.any_of
            )
        )
        for clause in message.clauses
    )
    no_answer = message.no_answer if message.HasField("no_answer") else None
    return Frame(tuple(message.attributes), tuple(clauses), no_answer)


def _frame_message(frame: Frame) -> messages.Frame:
    message = messages.Frame(
        attributes=frame.attributes,
        no_answer=frame.no_answer,
        dependent=frame.dependent,
        hypothesis=frame.hypothesis,
        summary=str(frame),
    )
    for clause in frame.clauses:
        options = message.clauses.add().any_of
        for option in clause.options:
            options.add(all_of=[messages.Constraint(**asdict(each)) for each in option])
    return message
