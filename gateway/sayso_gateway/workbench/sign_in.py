"""Signing in, by password or by the local stack's link, and signing out."""

import re

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field

from sayso_core.errors import UnauthenticatedError
from sayso_gateway import wire
from sayso_gateway.access import sessions
from sayso_gateway.access.users import Member, check_password
from sayso_gateway.workbench.rendering import render

router = APIRouter()


class Credentials(wire.Request):
    name: str = Field(max_length=wire.MAX_NAME_LENGTH)
    password: str = Field(max_length=1000)


@router.get("/sign-in")
def sign_in_page(request: Request, next: str = "/") -> Response:
    return render(request, "sign_in.html", next=_own_path(next))


@router.post("/sign-in")
def sign_in(request: Request, credentials: Credentials) -> Response:
    """It takes only JSON, which a form on another site cannot send."""
    member = check_password(credentials.name, credentials.password)
    return _signed_in(request, Response(status_code=204), member)


@router.get("/sign-in/link")
def follow_link(request: Request, code: str, next: str = "/") -> Response:
    member = sessions.member_of(code, is_link=True)
    if member is None:
        raise UnauthenticatedError("This link has expired. `sayso up` prints a new one.")
    return _signed_in(request, RedirectResponse(_own_path(next), 303), member)


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    sessions.close_session(request.cookies.get(sessions.COOKIE, ""))
    response = Response(status_code=204)
    response.delete_cookie(sessions.COOKIE)
    return response


def _signed_in(request: Request, response: Response, member: Member) -> Response:
    # Behind a proxy that ends TLS, only the browser's own header shows that the page is on HTTPS.
    origin = request.headers.get("origin", str(request.url))
    response.set_cookie(
        sessions.COOKIE,
        sessions.open_session(member),
        max_age=int(sessions.LIFETIME.total_seconds()),
        secure=origin.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def _own_path(path: str) -> str:
    """Never another site, which `//host` or `/\\host` would be."""
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]*", path) else "/"
