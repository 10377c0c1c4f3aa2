"""Each request's id, its line in the log, and its place in the metrics."""

import logging
import time

from fastapi import FastAPI
from fastapi.routing import iter_route_contexts
from prometheus_client import Counter, Histogram
from starlette.datastructures import Headers
from starlette.requests import ClientDisconnect
from starlette.types import Message, Receive, Scope, Send

from sayso_core.monitoring import request_id
from sayso_core.monitoring.buckets import CALL_SECONDS

UNMATCHED = ("other", "unmatched")
PROBES = {"/healthz", "/readyz"}
CLIENT_LEFT = 499  # as nginx reports it

REQUESTS = Counter("sayso_http_requests", "Requests answered.", ["method", "route", "status"])
DURATION = Histogram(
    "sayso_http_request_seconds", "Time to answer.", ["method", "route"], buckets=CALL_SECONDS
)

log = logging.getLogger(__name__)


class Observed:
    """Wraps the whole application, so that it also sees refusals at the gate and crashes.

    A request is known by its route's template alone. Its path and query may hold users' words, and
    would give a metric as many labels as a caller cared to invent.
    """

    def __init__(self, app: FastAPI) -> None:
        self._app = app
        self._routes = [
            (route.path_regex.match, method, route.path_format or "")
            for route in iter_route_contexts(app.routes)
            for method in route.methods or ["GET"]  # the static files' mount names none
        ]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        started, status = time.perf_counter(), CLIENT_LEFT
        method, route = self._route_of(scope["method"], scope["path"])

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                header = (request_id.HEADER.encode(), adopted.encode())
                message["headers"] = [*message.get("headers", ()), header]
            await send(message)

        with request_id.adopting(Headers(scope=scope).get(request_id.HEADER)) as adopted:
            try:
                await self._app(scope, receive, send_with_id)
            except ClientDisconnect:
                status = CLIENT_LEFT
            except Exception:  # the application has answered 500, or broken off its answer
                status = 500
                log.exception("%s %s failed.", method, route)
            finally:
                if route not in PROBES:
                    _record(scope, method, route, status, time.perf_counter() - started)

    def _route_of(self, method: str, path: str) -> tuple[str, str]:
        """Not left to the router, which a request that the gate refuses never reaches."""
        for matches, its_method, template in self._routes:
            if its_method == method and matches(path):
                return its_method, template
        return UNMATCHED


def _record(scope: Scope, method: str, route: str, status: int, seconds: float) -> None:
    REQUESTS.labels(method, route, status).inc()
    DURATION.labels(method, route).observe(seconds)
    fields = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
    if caller := scope.get("user"):
        fields["team"] = caller.team
    log.log(logging.WARNING if status >= 500 else logging.INFO, "Request", extra=fields)
