"""A client for each service."""

from functools import cache

from sayso_core.database import Scope
from sayso_core.rpc.channel import channel
from sayso_core.v1 import common_pb2
from sayso_core.v1.clusterer_pb2_grpc import ClustererStub
from sayso_core.v1.feedback_pb2_grpc import FeedbackStub
from sayso_core.v1.metric_pb2_grpc import MetricStub
from sayso_core.v1.reducer_pb2_grpc import ReducerStub
from sayso_core.v1.sct_pb2_grpc import SctStub


@cache
def reducer() -> ReducerStub:
    return ReducerStub(channel("reducer"))


@cache
def clusterer() -> ClustererStub:
    return ClustererStub(channel("clusterer"))


@cache
def feedback() -> FeedbackStub:
    return FeedbackStub(channel("feedback"))


@cache
def metric() -> MetricStub:
    return MetricStub(channel("metric"))


@cache
def sct() -> SctStub:
    return SctStub(channel("sct"))


def scope_message(scope: Scope) -> common_pb2.Scope:
    return common_pb2.Scope(team=scope.team, project=scope.project)
