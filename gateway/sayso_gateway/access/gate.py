"""The door: a known caller, within the team's rate, and a bounded body."""

import hmac
import re
from urllib.parse import urlencode

from fastapi import HTTPException, Request, Response
from fastapi.responses import RedirectResponse
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayso_core.errors import ForbiddenError, SaysoError, TooLargeError, UnauthenticatedError
from sayso_gateway.access import audited_requests, request_rate, sessions
from sayso_gateway.access.roles import Caller
from sayso_gateway.access.tokens import caller_of
from sayso_gateway.imports.reading.limits import MAX_FILE_BYTES
from sayso_gateway.problems import explain, is_page

OPEN_PATH = re.compile(r"/(healthz|readyz|openapi\.json|join|sign-in(/.*)?|static/.*)")
UPLOAD_PATH = re.compile(r"/v1/projects/\d+/uploads")
MAX_JSON_BYTES = 16 << 20
MAX_OPEN_BYTES = 1 << 20


class Gate:
    """ASGI middleware. Everything is closed but `OPEN_PATH`, so no new route can be left open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self._app(scope, receive, send)
        request, limit = Request(scope), MAX_OPEN_BYTES
        try:
            if not OPEN_PATH.fullmatch(scope["path"]):
                scope["user"] = await run_in_threadpool(_admit, request)
                send = audited_requests.recording(request, send)
                limit = MAX_FILE_BYTES if UPLOAD_PATH.fullmatch(scope["path"]) else MAX_JSON_BYTES
            if int(request.headers.get("content-length", 0)) > limit:
                raise TooLargeError(_too_large(limit))
        except SaysoError as error:
            return await _refusal(request, error)(scope, receive, send)
        return await self._app(scope, _bounded(receive, limit), send)


def _admit(request: Request) -> Caller:
    caller = _identify(request)
    request_rate.count(caller)
    return caller


def _identify(request: Request) -> Caller:
    scheme, _, token = request.headers.get("authorization", "").partition(" ")
    if scheme.lower() == "bearer":
        if caller := caller_of(token.strip()):
            return caller
        raise UnauthenticatedError("The token is unknown here, has expired, or was revoked.")

    secret = request.cookies.get(sessions.COOKIE)
    if not secret or not (caller := sessions.caller_of(secret)):
        raise UnauthenticatedError(
            "Sign in, or send `Authorization: Bearer TOKEN`. `sayso token create` makes a token."
        )
    offered = request.headers.get(sessions.CSRF_HEADER, "").encode()
    is_reading = request.method in ("GET", "HEAD")
    if not (is_reading or hmac.compare_digest(offered, sessions.csrf_token(secret).encode())):
        raise ForbiddenError("This page belongs to an earlier session. Reload it.")
    return caller


def _refusal(request: Request, error: SaysoError) -> Response:
    if isinstance(error, UnauthenticatedError) and is_page(request):
        wanted = f"{request.url.path}?{request.url.query}".removesuffix("?")
        return RedirectResponse(f"/sign-in?{urlencode({'next': wanted})}", 303)
    return explain(request, error)


def _bounded(receive: Receive, limit: int) -> Receive:
    """Counts a body as it arrives, since a chunked one declares no length."""
    received = 0

    async def bounded() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            # FastAPI reports any other exception from reading a body as a parsing error.
            raise HTTPException(413, _too_large(limit))
        return message

    return bounded


def _too_large(limit: int) -> str:
    return f"The request is larger than the limit of {limit >> 20:,} MiB."
