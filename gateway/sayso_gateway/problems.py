"""Every failure leaves the gateway as an RFC 9457 problem, or as a page that shows one."""

import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from sayso_core.errors import SaysoError, UnauthenticatedError, explain_invalid_fields
from sayso_gateway.wire import Problem
from sayso_gateway.workbench.rendering import render

API_PATH = re.compile(r"/(v1|healthz|readyz)\b")
MEDIA_TYPE = "application/problem+json"


def is_page(request: Request) -> bool:
    return request.method == "GET" and not API_PATH.match(request.url.path)


def problem(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    if is_page(request):
        page = render(request, "error.html", status=status, problem=body)
        page.headers.update(headers or {})
        return page
    return Response(body.model_dump_json(), status, headers, MEDIA_TYPE)


def explain(request: Request, error: SaysoError) -> Response:
    headers = {"Retry-After": str(error.retry_after)} if error.retry_after else {}
    if isinstance(error, UnauthenticatedError):
        headers["WWW-Authenticate"] = "Bearer"
    return problem(request, error.http_status, str(error), headers)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(SaysoError)
    async def explained(request: Request, error: SaysoError) -> Response:
        return explain(request, error)

    @app.exception_handler(HTTPException)
    async def refused(request: Request, error: HTTPException) -> Response:
        return problem(request, error.status_code, error.detail, error.headers)

    @app.exception_handler(RequestValidationError)
    async def invalid(request: Request, error: RequestValidationError) -> Response:
        if error.body and "json" not in request.headers.get("content-type", ""):
            return problem(
                request, 415, "Send the body as JSON, with `Content-Type: application/json`."
            )
        return problem(request, 422, explain_invalid_fields(error.errors()))

    @app.exception_handler(UnicodeEncodeError)
    async def unencodable(request: Request, _: Exception) -> Response:
        return problem(
            request, 422, "The request holds half of a surrogate pair, which is not text."
        )

    @app.exception_handler(Exception)
    async def unexpected(request: Request, _: Exception) -> Response:
        return problem(request, 500, "The gateway hit an internal error; its log has the cause.")
