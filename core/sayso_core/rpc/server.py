"""A gRPC server that refuses callers without the service token."""

import hmac
import logging
import time
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from typing import Any

import grpc
from grpc_health.v1 import health, health_pb2_grpc
from prometheus_client import Counter, Histogram

from sayso_core.database import Scope
from sayso_core.errors import InvalidInputError, SaysoError, UnauthenticatedError
from sayso_core.monitoring import request_id
from sayso_core.monitoring.buckets import CALL_SECONDS
from sayso_core.rpc import tls
from sayso_core.rpc.channel import EXPLAINED, KEEPALIVE_MS, MESSAGE_LIMITS, TOKEN_HEADER
from sayso_core.settings import settings
from sayso_core.v1 import common_pb2

# Services that share a process call each other, so a call that queued for a thread could wait for
# ever behind its own callers. Threads start as needed, and past this many a call is refused.
THREADS = 512
HEALTH_SERVICE = "/grpc.health.v1.Health/"
# gRPC drops replies whose trailers pass 8 kB, and escaping can make a character twelve bytes.
MAX_ERROR_LENGTH = 600
# Another replica would only take as long again to find that PostgreSQL, say, is down.
DO_NOT_RETRY = ("grpc-retry-pushback-ms", "-1")
OPTIONS = [
    *MESSAGE_LIMITS,
    ("grpc.so_reuseport", 0),
    # A caller looks for new replicas only when a connection ends. Calls under way may finish.
    ("grpc.max_connection_age_ms", 30_000),
    ("grpc.keepalive_permit_without_calls", 1),
    ("grpc.http2.min_ping_interval_without_data_ms", KEEPALIVE_MS // 2),
]

CALLS = Counter("sayso_rpc_calls", "gRPC calls answered.", ["rpc", "code"])
DURATION = Histogram("sayso_rpc_seconds", "Time to answer.", ["rpc"], buckets=CALL_SECONDS)

log = logging.getLogger(__name__)


def start_server(address: str, services: Iterable[Callable[[grpc.Server], None]]) -> grpc.Server:
    """Serve on `address`. Each of `services` adds its servicer to the server."""
    server = grpc.server(
        ThreadPoolExecutor(THREADS, thread_name_prefix="grpc"),
        maximum_concurrent_rpcs=THREADS,
        interceptors=[_Guard(settings().require("service_token"))],
        options=OPTIONS,
    )
    for add_to in services:
        add_to(server)
    health_pb2_grpc.add_HealthServicer_to_server(health.HealthServicer(), server)
    try:
        if settings().tls_dir:
            server.add_secure_port(address, tls.server_credentials())
        else:
            server.add_insecure_port(address)
    except RuntimeError as error:
        raise InvalidInputError(f"Cannot listen on {address}; it may be in use.") from error
    server.start()
    return server


def scope_of(message: common_pb2.Scope) -> Scope:
    return Scope(message.team, message.project)


class _Guard(grpc.ServerInterceptor):
    """Checks the token, turns errors into statuses, and keeps count. Probes carry no token."""

    def __init__(self, token: str) -> None:
        self._token = token.encode()

    def intercept_service(
        self,
        continuation: Callable[[grpc.HandlerCallDetails], "grpc.RpcMethodHandler[Any, Any] | None"],
        details: grpc.HandlerCallDetails,
    ) -> "grpc.RpcMethodHandler[Any, Any] | None":
        handler = continuation(details)
        if handler is None or details.method.startswith(HEALTH_SERVICE):
            return handler
        method = handler.unary_unary
        assert method, "Sayso's services have unary methods only"
        metadata = dict(details.invocation_metadata)
        offered = str(metadata.get(TOKEN_HEADER, "")).encode()
        name = details.method.rpartition(".")[2]  # it has a handler, so it is one of ours

        def guarded(request: object, context: grpc.ServicerContext) -> object:
            with request_id.adopting(str(metadata.get(request_id.HEADER, ""))):
                started, code = time.perf_counter(), "OK"
                try:
                    if not hmac.compare_digest(offered, self._token):
                        raise UnauthenticatedError("The service token is missing or wrong.")
                    return method(request, context)
                except SaysoError as error:
                    code = error.grpc_status
                    context.set_trailing_metadata((EXPLAINED, DO_NOT_RETRY))
                    context.abort(grpc.StatusCode[code], str(error)[:MAX_ERROR_LENGTH])
                except Exception:
                    code = "INTERNAL"
                    log.exception("%s failed.", name)
                    context.abort(grpc.StatusCode[code], "The service's log has the cause.")
                finally:
                    _record(name, code, time.perf_counter() - started)

        return grpc.unary_unary_rpc_method_handler(
            guarded, handler.request_deserializer, handler.response_serializer
        )


def _record(rpc: str, code: str, seconds: float) -> None:
    CALLS.labels(rpc, code).inc()
    DURATION.labels(rpc).observe(seconds)
    log.info("Call", extra={"rpc": rpc, "code": code, "seconds": round(seconds, 4)})
