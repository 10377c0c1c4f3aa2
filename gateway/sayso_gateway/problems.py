"""Every failure leaves the gateway as an RFC 9457 problem, or as a page that shows one."""

import re
from collections.abc import Mapping
from http import HTTPStatus

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from starlette.exceptions import HTTPException

from sayso_core.errors import SaysoError, explain_invalid_fields
from sayso_gateway.wire import Problem
from sayso_gateway.workbench.rendering import render

API_PATH = re.compile(r"/(v1|healthz|readyz)\b")
MEDIA_TYPE = "application/problem+json"
HEADERS = {
    401: {"WWW-Authenticate": "Bearer"},
    429: {"Retry-After": "900"},
    503: {"Retry-After": "2"},
}


def is_page(request: Request) -> bool:
    return request.method == "GET" and not API_PATH.match(request.url.path)


def problem(
    request: Request, status: int, detail: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = Problem(title=HTTPStatus(status).phrase, status=status, detail=detail)
    if is_page(request):
        return render(request, "error.html", status=status, problem=body)
    return Response(body.model_dump_json(), status, headers or HEADERS.get(status), MEDIA_TYPE)


def handle_errors(app: FastAPI) -> None:
    @app.exception_handler(SaysoError)
    async def explained(request: Request, error: SaysoError) -> Response:
        return problem(request, error.http_status, str(error))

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
