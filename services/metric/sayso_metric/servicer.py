"""The metric service's gRPC methods."""

import grpc

from sayso_core.database import Scope, transaction
from sayso_core.jobs import queue
from sayso_core.models.schemas import Version
from sayso_core.models.serving import Models
from sayso_core.models.training import queue_training
from sayso_core.models.versions import find_version
from sayso_core.rpc.server import scope_of
from sayso_core.v1 import metric_pb2 as messages
from sayso_core.v1.common_pb2 import JobReference
from sayso_core.v1.metric_pb2_grpc import MetricServicer, add_MetricServicer_to_server
from sayso_core.v1.models_pb2 import PredictReply, PredictRequest, TrainRequest
from sayso_metric import corpus
from sayso_metric.intervals import wilson
from sayso_metric.learner import Classifiers

_models = Models(Classifiers())


class Metric(MetricServicer):
    def Train(self, request: TrainRequest, _: object) -> JobReference:
        return queue_training(request)

    def Predict(self, request: PredictRequest, _: object) -> PredictReply:
        return _models.predict(request)

    def Evaluate(self, request: messages.EvaluateRequest, _: object) -> JobReference:
        arguments = {"version": request.version}
        return JobReference(
            id=queue.submit(scope_of(request.scope), "evaluate", arguments, request.after)
        )

    def ScoreAudit(self, request: messages.AuditRequest, _: object) -> messages.AuditReply:
        scope = scope_of(request.scope)
        with transaction(scope) as db:
            version = find_version(db, request.version)
        _chosen, declined, right = corpus.audit_outcomes(scope, version, request.audit)
        low, high = wilson(right.sum(), len(right))
        return messages.AuditReply(
            answered=len(right),
            correct=right.sum(),
            low=low,
            high=high,
            routed=(~declined).sum(),
            routed_wrong=(~declined & ~right).sum(),
        )


def preload(scope: Scope, version: Version) -> int:
    return _models.get(scope, version.version).size if version.settings.service == "metric" else 0


def add_to(server: grpc.Server) -> None:
    add_MetricServicer_to_server(Metric(), server)
