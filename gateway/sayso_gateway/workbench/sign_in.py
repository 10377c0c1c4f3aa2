"""The ways in: a password, single sign-on, an invitation, and the local stack's link."""

import re
from datetime import timedelta

from fastapi import APIRouter, Request, Response
from fastapi.responses import RedirectResponse
from pydantic import Field
from starlette.concurrency import run_in_threadpool

from sayso_core.errors import NotFoundError, UnauthenticatedError
from sayso_core.settings import settings
from sayso_gateway import wire
from sayso_gateway.access import invitations, oidc, passwords, sessions, users
from sayso_gateway.access.sessions import Member
from sayso_gateway.teams.schemas import Password
from sayso_gateway.workbench.rendering import render

# Sayso does not hear when a provider disables someone, so it asks again each working day.
SINGLE_SIGN_ON_LIFETIME = timedelta(hours=12)

router = APIRouter()


class Credentials(wire.Request):
    name: str = Field(max_length=wire.MAX_NAME_LENGTH)
    password: Password


class Acceptance(wire.Request):
    code: str
    password: Password


@router.get("/sign-in")
def sign_in_page(request: Request, next: str = "/") -> Response:
    return render(request, "sign_in.html", next=_own_path(next), has_provider=oidc.is_on())


@router.post("/sign-in")
def sign_in(request: Request, credentials: Credentials) -> Response:
    """It takes only JSON, which a form on another site cannot send."""
    name = users.normal_name(credentials.name)
    user = passwords.check(name, credentials.password, address_of(request))
    return signed_in(request, users.enter(user, None, "password"))


@router.get("/sign-in/link")
def follow_link(request: Request, code: str, next: str = "/") -> Response:
    caller = sessions.caller_of(code, is_link=True)
    if caller is None:
        raise UnauthenticatedError("This link has expired. `sayso up` prints a new one.")
    return signed_in(request, Member(None, caller.team, caller.name, caller.role), then=next)


@router.get("/join")
def join_page(request: Request, code: str) -> Response:
    values = {"invitation": invitations.find(code), "shortest": passwords.MIN_LENGTH}
    return render(request, "join.html", status=200, code=code, has_provider=oidc.is_on(), **values)


@router.post("/join")
def join(request: Request, acceptance: Acceptance) -> Response:
    member = invitations.join_with_password(
        acceptance.code, acceptance.password, address_of(request)
    )
    return signed_in(request, member)


@router.get(oidc.PATH)
async def start_single_sign_on(request: Request, next: str = "/", code: str = "") -> Response:
    """`code` is that of an invitation, to accept on the way back."""
    _require_provider()
    request.session.update(next=next, invitation=code)
    return await oidc.to_provider(request)


@router.get(oidc.CALLBACK)
async def finish_single_sign_on(request: Request) -> Response:
    _require_provider()
    identity = await oidc.from_provider(request)
    then, code = request.session.pop("next", "/"), request.session.pop("invitation", None)
    member = await run_in_threadpool(invitations.sign_in_as, identity, code)
    return await run_in_threadpool(signed_in, request, member, SINGLE_SIGN_ON_LIFETIME, then)


def signed_in(
    request: Request,
    member: Member,
    lifetime: timedelta = sessions.LIFETIME,
    then: str | None = None,
) -> Response:
    """An answer that opens a session, and leads to the page `then` if there is one."""
    response = Response(status_code=204) if then is None else RedirectResponse(_own_path(then), 303)
    # Behind a proxy that ends TLS, the request's own address does not show that it is on HTTPS.
    site = request.headers.get("origin") or settings().public_url or str(request.url)
    response.set_cookie(
        sessions.COOKIE,
        sessions.open_session(member, lifetime),
        max_age=int(lifetime.total_seconds()),
        secure=site.startswith("https:"),
        httponly=True,
        samesite="lax",
    )
    return response


def address_of(request: Request) -> str:
    return request.client.host if request.client else ""


def _require_provider() -> None:
    if not oidc.is_on():
        raise NotFoundError("This deployment has no single sign-on.")


def _own_path(path: str) -> str:
    """Never another site, which `//host` or `/\\host` would be."""
    return path if re.fullmatch(r"/(?!/)[!-\[\]-~]*", path) else "/"
