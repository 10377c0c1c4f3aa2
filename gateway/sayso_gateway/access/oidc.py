"""Learning who someone is from an OpenID Connect provider, by the code flow with PKCE."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

import httpx2 as httpx
from fastapi import FastAPI, Request, Response
from starlette.middleware.sessions import SessionMiddleware

from sayso_core.errors import InvalidInputError, UnauthenticatedError, UnavailableError
from sayso_core.settings import LOOPBACK, settings
from sayso_gateway.access.tokens import digest_of

if TYPE_CHECKING:
    from authlib.integrations.starlette_client import StarletteOAuth2App

PATH = "/sign-in/oidc"
CALLBACK = f"{PATH}/callback"
SECONDS_TO_SIGN_IN = 600

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Identity:
    issuer: str
    subject: str
    email: str | None  # only if the provider has verified it


def is_on() -> bool:
    return bool(settings().oidc_issuer)


def set_up(app: FastAPI) -> None:
    """Check the settings, and keep a sign-in's state in a cookie that any replica can verify."""
    for field in ("oidc_client_id", "oidc_client_secret", "public_url"):
        settings().require(field)
    issuer = urlsplit(settings().oidc_issuer)
    if issuer.scheme != "https" and issuer.hostname not in LOOPBACK:
        raise InvalidInputError("SAYSO_OIDC_ISSUER must start with https://.")
    app.add_middleware(
        SessionMiddleware,
        secret_key=digest_of(f"oidc {settings().require('service_token')}").hex(),
        session_cookie="sayso_oidc",
        path=PATH,
        max_age=SECONDS_TO_SIGN_IN,
        https_only=settings().public_url.startswith("https:"),
    )


async def to_provider(request: Request) -> Response:
    with _explained():
        callback = settings().public_url.rstrip("/") + CALLBACK
        return await _provider().authorize_redirect(request, callback)


async def from_provider(request: Request) -> Identity:
    """Authlib checks the state, and the ID token's signature, issuer, audience, nonce and age."""
    with _explained():
        token = await _provider().authorize_access_token(request)
        if not (claims := token.get("userinfo")):
            raise UnauthenticatedError("The provider sent no ID token.")
        profile = claims
        if "email" not in claims and "userinfo_endpoint" in _provider().server_metadata:
            profile = await _provider().userinfo(token=token)
    email = profile.get("email") if profile.get("email_verified") is True else None
    return Identity(claims["iss"], claims["sub"], email)


@contextmanager
def _explained() -> Iterator[None]:
    from authlib.common.errors import AuthlibBaseError
    from joserfc.errors import JoseError

    try:
        yield
    except (AuthlibBaseError, JoseError) as error:
        # Anyone can write the error into a link, so the page does not repeat it.
        log.warning("Single sign-on failed: %.60r", error.error)
        raise UnauthenticatedError(
            "Single sign-on was refused or took too long. The gateway's log has the cause."
        ) from error
    except httpx.HTTPError as error:
        raise UnavailableError("The sign-in provider did not answer as it should.") from error


@cache
def _provider() -> "StarletteOAuth2App":
    from authlib.integrations.starlette_client import OAuth  # slow, and most gateways never need it

    issuer = settings().oidc_issuer.rstrip("/")
    return OAuth().register(
        "provider",
        client_id=settings().oidc_client_id,
        client_secret=settings().oidc_client_secret,
        server_metadata_url=f"{issuer}/.well-known/openid-configuration",
        client_kwargs={"scope": "openid email", "code_challenge_method": "S256", "timeout": 10},
    )
