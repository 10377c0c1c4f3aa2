"""Channels whose calls carry the service token and a deadline, and raise Sayso's errors."""

import json
import logging
import time
from collections.abc import Callable
from importlib import import_module
from typing import Any, Generic, TypeVar, cast

import grpc
from prometheus_client import Counter

from sayso_core.errors import SaysoError, UnavailableError, error_for_grpc_status
from sayso_core.monitoring import request_id
from sayso_core.rpc import tls
from sayso_core.settings import settings
from sayso_core.v1.common_pb2 import JobReference

Stub = TypeVar("Stub")

TOKEN_HEADER = "x-sayso-service-token"
EXPLAINED = ("x-sayso-explained", "1")
"""The trailer of an error whose message is for the user, as gRPC's own are not."""

PASSING = {
    grpc.StatusCode.UNAVAILABLE,
    grpc.StatusCode.CANCELLED,
    grpc.StatusCode.DEADLINE_EXCEEDED,
    grpc.StatusCode.RESOURCE_EXHAUSTED,
}
DEADLINE_SECONDS = 60
MAX_MESSAGE_BYTES = 64 << 20
MESSAGE_LIMITS = [
    ("grpc.max_receive_message_length", MAX_MESSAGE_BYTES),
    ("grpc.max_send_message_length", MAX_MESSAGE_BYTES),
]
MIN_CHANNEL_SECONDS, MAX_CHANNEL_SECONDS = 10, 3600
KEEPALIVE_MS = 4000
OPTIONS = [
    *MESSAGE_LIMITS,
    ("grpc.enable_http_proxy", 0),
    # gRPC repeats only a call that fits this buffer, which is 256 kB by default.
    ("grpc.per_rpc_retry_buffer_size", MAX_MESSAGE_BYTES),
    # A replica that comes back, or comes new, is in use within a second or so.
    ("grpc.initial_reconnect_backoff_ms", 100),
    ("grpc.max_reconnect_backoff_ms", 1000),
    ("grpc.dns_min_time_between_resolutions_ms", 1000),
    # A host that is lost closes no connection and refuses none, so silence has to count as death.
    ("grpc.min_reconnect_backoff_ms", KEEPALIVE_MS),  # in truth, the timeout for connecting
    ("grpc.keepalive_time_ms", KEEPALIVE_MS),
    ("grpc.keepalive_timeout_ms", KEEPALIVE_MS),
    ("grpc.http2.ping_timeout_ms", KEEPALIVE_MS),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.max_pings_without_data", 0),
]
RETRY_POLICY = {
    "maxAttempts": 4,
    "initialBackoff": "0.01s",
    "maxBackoff": "0.2s",
    "backoffMultiplier": 4,
    # A server that is stopping cancels the calls that it has received but not begun.
    "retryableStatusCodes": ["UNAVAILABLE", "CANCELLED"],
}

UNANSWERED = Counter("sayso_rpc_unanswered", "Calls that no replica answered.", ["service"])

log = logging.getLogger(__name__)


class Link(Generic[Stub]):
    """Gives a service's stub, on a channel that is replaced now and then.

    Once a name has failed to resolve, as that of a service with no replica does, a channel waits
    up to two minutes before it asks again. And it reads its certificate only once. But a new
    channel has to wait anew for a silent host, so one is not opened for every failure.
    """

    def __init__(self, service: str, stub_class: Callable[[grpc.Channel], Stub]) -> None:
        self._service = service
        self._stub_class = stub_class
        self._stub: Stub | None = None
        self._own: Stub | None = None
        self._opened = self._expires = 0.0
        UNANSWERED.labels(service)  # at 0, so that the first failure is an increase

    def __call__(self) -> Stub:
        if self._stub is None or time.monotonic() > self._expires:
            caller = _Caller(self._service, on_unanswered=self._expire_soon)
            self._stub = self._stub_class(grpc.intercept_channel(_open(self._service), caller))
            self._opened = time.monotonic()
            self._expires = self._opened + MAX_CHANNEL_SECONDS
        return self._stub  # the old channel closes when its last call has ended

    def nearest(self) -> Stub:
        """The service in this process if it has one, which spares a call, and else the stub."""
        return self._own or self()

    def use_own(self, servicer: object) -> None:
        self._own = cast(Stub, _InProcess(servicer))

    def _expire_soon(self) -> None:
        self._expires = self._opened + MIN_CHANNEL_SECONDS


class _InProcess:
    """A servicer with a stub's methods, which take no context."""

    def __init__(self, servicer: object) -> None:
        self._servicer = servicer

    def __getattr__(self, method: str) -> Callable[[object], object]:
        return lambda request: getattr(self._servicer, method)(request, None)


def _open(service: str) -> grpc.Channel:
    """A channel to a service's replicas, at the address in its setting."""
    address = settings().require(f"{service}_address")
    options = [*OPTIONS, ("grpc.service_config", _service_config(service))]
    if not settings().tls_dir:
        return grpc.insecure_channel(address, options)
    # The certificate names the service, whatever the addresses of its replicas.
    options.append(("grpc.ssl_target_name_override", service))
    return grpc.secure_channel(address, tls.client_credentials(), options)


def _service_config(service: str) -> str:
    """Take turns among the replicas, and repeat a call that one of them took to its grave.

    A call that queues a job is not repeated, since the job may be there already. Any other only
    reads, or sets a value.
    """
    [described] = import_module(f"sayso_core.v1.{service}_pb2").DESCRIPTOR.services_by_name.values()
    repeatable = [
        {"service": described.full_name, "method": method.name}
        for method in described.methods
        if method.output_type is not JobReference.DESCRIPTOR
    ]
    timeout = f"{DEADLINE_SECONDS}s"
    return json.dumps(
        {
            "loadBalancingConfig": [{"round_robin": {}}],
            "methodConfig": [
                {"name": [{}], "timeout": timeout},
                {"name": repeatable, "timeout": timeout, "retryPolicy": RETRY_POLICY},
            ],
        }
    )


class _Caller(grpc.UnaryUnaryClientInterceptor):
    def __init__(self, service: str, on_unanswered: Callable[[], None]) -> None:
        self._service = service
        self._token = settings().require("service_token")
        self._on_unanswered = on_unanswered

    def intercept_unary_unary(
        self, continuation: Callable[[Any, Any], Any], details: Any, request: Any
    ) -> Any:
        metadata = (
            (TOKEN_HEADER, self._token),
            (request_id.HEADER, request_id.current.get() or ""),
        )
        call = continuation(details._replace(metadata=metadata), request)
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
                UNANSWERED.labels(self._service).inc()
                self._on_unanswered()
                # gRPC's own words tell a refused connection from a name or a certificate at fault.
                log.warning("No answer from %s: %s, %s", self._service, code.name, call.details())
                return UnavailableError(f"The {self._service} service is unavailable.")
            case _:
                return SaysoError(f"The {self._service} service failed: {call.details()}")
