"""Browser sessions, and the links that open one for the local user. Only hashes are stored."""

import secrets
from dataclasses import dataclass
from datetime import timedelta

from sayso_core.database import NO_TEAM, transaction
from sayso_gateway.access.roles import Caller, Role
from sayso_gateway.access.tokens import CALLER, WITH_TEAM_AND_ROLE, digest_of

COOKIE = "sayso_session"
CSRF_HEADER = "x-csrf-token"
LIFETIME = timedelta(days=14)


@dataclass(frozen=True)
class Member:
    user: int | None  # None for the local user, who has no account
    team: int
    name: str
    role: Role | None = None  # a user's comes from their membership, at each request


def open_session(member: Member, lifetime: timedelta = LIFETIME, *, is_link: bool = False) -> str:
    """The secret of a new session or link."""
    secret = secrets.token_urlsafe(32)
    with transaction(NO_TEAM) as db:
        db.execute("DELETE FROM sessions WHERE expires_at < now()")
        db.execute(
            """
            INSERT INTO sessions (digest, team_id, user_id, name, role, is_link, expires_at)
            VALUES (
                %(digest)s, %(team)s, %(user)s, %(name)s, %(role)s, %(is_link)s,
                now() + %(lifetime)s
            )
            """,
            digest=digest_of(secret),
            is_link=is_link,
            lifetime=lifetime,
            **vars(member),
        )
    return secret


def caller_of(secret: str, *, is_link: bool = False) -> Caller | None:
    with transaction(NO_TEAM) as db:
        return db.first(
            Caller,
            f"""
            SELECT {CALLER} FROM sessions held {WITH_TEAM_AND_ROLE}
            WHERE digest = %(digest)s AND is_link = %(is_link)s AND expires_at > now()
            """,
            digest=digest_of(secret),
            is_link=is_link,
        )


def close_session(secret: str) -> timedelta:
    """Returns the time that it had left."""
    with transaction(NO_TEAM) as db:
        left: timedelta | None = db.value(
            "DELETE FROM sessions WHERE digest = %(digest)s RETURNING expires_at - now()",
            digest=digest_of(secret),
        )
    return left or timedelta()


def csrf_token(secret: str) -> str:
    """What a page must send with a change. Another site can send the cookie, but not know this."""
    return digest_of(f"csrf {secret}").hex()
