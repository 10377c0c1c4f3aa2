"""A client for each service: `reducer()` is its stub. Ask for it anew for each call."""

from sayso_core.database import Scope
from sayso_core.rpc.channel import Link
from sayso_core.v1 import common_pb2
from sayso_core.v1.clusterer_pb2_grpc import ClustererStub
from sayso_core.v1.feedback_pb2_grpc import FeedbackStub
from sayso_core.v1.metric_pb2_grpc import MetricStub
from sayso_core.v1.reducer_pb2_grpc import ReducerStub
from sayso_core.v1.sct_pb2_grpc import SctStub

reducer = Link("reducer", ReducerStub)
clusterer = Link("clusterer", ClustererStub)
feedback = Link("feedback", FeedbackStub)
metric = Link("metric", MetricStub)
sct = Link("sct", SctStub)


def scope_message(scope: Scope) -> common_pb2.Scope:
    return common_pb2.Scope(team=scope.team, project=scope.project)
