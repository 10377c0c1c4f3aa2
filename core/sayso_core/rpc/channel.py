"""Channels whose calls carry the service token and a deadline, and raise Sayso's errors."""

import json
from collections.abc import Callable
from functools import cache
from typing import Any

import grpc

from sayso_core.errors import SaysoError, UnavailableError, error_for_grpc_status
from sayso_core.settings import settings

TOKEN_HEADER = "x-sayso-service-token"
EXPLAINED = ("x-sayso-explained", "1")
"""The trailer of an error whose message is for the user, as gRPC's own are not."""

PASSING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
}
DEADLINE_SECONDS = 60
MESSAGE_LIMITS = [
    ("grpc.max_receive_message_length", 64 << 20),
    ("grpc.max_send_message_length", 64 << 20),
]
SERVICE_CONFIG = json.dumps(
    {
        "loadBalancingConfig": [{"round_robin": {}}],
        "methodConfig": [{"name": [{}], "timeout": f"{DEADLINE_SECONDS}s"}],
    }
)


@cache
def channel(service: str) -> grpc.Channel:
    """The channel to a service, at the address in its setting."""
    plain = grpc.insecure_channel(
        settings().require(f"{service}_address"),
        options=[
            *MESSAGE_LIMITS,
            ("grpc.service_config", SERVICE_CONFIG),
            ("grpc.max_reconnect_backoff_ms", 1000),
            ("grpc.enable_http_proxy", 0),
        ],
    )
    return grpc.intercept_channel(plain, _Caller(service, settings().require("service_token")))


class _Caller(grpc.UnaryUnaryClientInterceptor):
    def __init__(self, service: str, token: str) -> None:
        self._service = service
        self._metadata = ((TOKEN_HEADER, token),)

    def intercept_unary_unary(
        self, continuation: Callable[[Any, Any], Any], details: Any, request: Any
    ) -> Any:
        call = continuation(details._replace(metadata=self._metadata), request)
        if call.code() is not grpc.StatusCode.OK:
            raise self._error(call)
        return call

    def _error(self, call: grpc.Call) -> SaysoError:
        match call.code():
            case grpc.StatusCode.UNAUTHENTICATED:
                return SaysoError(f"The {self._service} has another SAYSO_SERVICE_TOKEN.")
            case code if EXPLAINED in (call.trailing_metadata() or ()):
                return error_for_grpc_status(code.name)(call.details())
            case code if code in PASSING:
                return UnavailableError(f"The {self._service} service is unavailable.")
            case _:
                return SaysoError(f"The {self._service} service failed: {call.details()}")
