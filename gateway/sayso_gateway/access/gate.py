"""The door to `/v1`: a valid token and a bounded body, checked before any route runs."""

import re

from fastapi import HTTPException
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from sayso_core.errors import ForbiddenError, SaysoError, TooLargeError, UnauthenticatedError
from sayso_gateway.access.tokens import Caller, caller_of
from sayso_gateway.imports.reading.limits import MAX_FILE_BYTES
from sayso_gateway.problems import problem

OPEN_PATHS = {"/healthz", "/readyz", "/openapi.json"}
PREDICTION_PATH = re.compile(r"/v1/projects/\d+/predict")
MAX_JSON_BYTES = 16 << 20


class Gate:
    """ASGI middleware. Everything is closed but `OPEN_PATHS`, so no new route can be left open."""

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "lifespan" or scope["path"] in OPEN_PATHS:
            return await self._app(scope, receive, send)
        headers = Headers(scope=scope)
        limit = MAX_FILE_BYTES if scope["path"].endswith("/uploads") else MAX_JSON_BYTES
        try:
            scope["user"] = await _authenticate(headers.get("authorization", ""))
            if scope["user"].predict_only and not PREDICTION_PATH.fullmatch(scope["path"]):
                raise ForbiddenError("This token may only ask for predictions.")
            if int(headers.get("content-length", 0)) > limit:
                raise TooLargeError(_too_large(limit))
        except SaysoError as error:
            return await problem(error.http_status, str(error))(scope, receive, send)
        return await self._app(scope, _bounded(receive, limit), send)


async def _authenticate(authorization: str) -> Caller:
    scheme, _, token = authorization.partition(" ")
    if scheme.lower() != "bearer":
        raise UnauthenticatedError(
            "Send a token as `Authorization: Bearer TOKEN`. `sayso token create` makes one."
        )
    if caller := await run_in_threadpool(caller_of, token.strip()):
        return caller
    raise UnauthenticatedError("This deployment does not know the token.")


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
