from importlib import import_module

import grpc
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc

from sayso.roles import SERVICES
from sayso_core.errors import InvalidInputError
from sayso_core.rpc import stubs
from sayso_core.rpc.channel import TOKEN_HEADER
from sayso_core.settings import settings
from sayso_core.v1 import reducer_pb2


@pytest.mark.parametrize("metadata", [(), ((TOKEN_HEADER, ""),), ((TOKEN_HEADER, "guess"),)])
@pytest.mark.parametrize("name", SERVICES)
def test_every_method_refuses_a_caller_without_the_token(stack, name, metadata):
    [service] = import_module(f"sayso_core.v1.{name}_pb2").DESCRIPTOR.services_by_name.values()
    with grpc.insecure_channel(settings().reducer_address) as bare:
        for method in service.methods:
            with pytest.raises(grpc.RpcError) as refusal:
                bare.unary_unary(f"/{service.full_name}/{method.name}")(b"", metadata=metadata)
            assert refusal.value.code() is grpc.StatusCode.UNAUTHENTICATED


def test_health_probes_need_no_token(stack):
    with grpc.insecure_channel(settings().reducer_address) as bare:
        reply = health_pb2_grpc.HealthStub(bare).Check(health_pb2.HealthCheckRequest())
    assert reply.status == health_pb2.HealthCheckResponse.SERVING


def test_an_error_arrives_as_the_same_error(stack):
    with pytest.raises(InvalidInputError, match="klingön"):
        stubs.reducer().DefaultRules(reducer_pb2.DefaultRulesRequest(language="klingön"))
