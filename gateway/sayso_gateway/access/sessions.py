"""Browser sessions, and the links that open one for the local user. Only hashes are stored."""

import secrets
from datetime import timedelta

from sayso_core.database import NO_TEAM, transaction
from sayso_gateway.access.tokens import digest_of
from sayso_gateway.access.users import Member

COOKIE = "sayso_session"
CSRF_HEADER = "x-csrf-token"
LIFETIME = timedelta(days=14)


def open_session(member: Member, *, is_link: bool = False) -> str:
    """The secret of a new session or link."""
    secret = secrets.token_urlsafe(32)
    with transaction(NO_TEAM) as db:
        db.execute("DELETE FROM sessions WHERE expires_at < now()")
        db.execute(
            """
            INSERT INTO sessions (digest, team_id, user_id, name, role, is_link, expires_at)
            VALUES (%(digest)s, %(team)s, %(user)s, %(name)s, %(role)s, %(is_link)s,
 now() + %(lifetime)s)
            """,
            digest=digest_of(secret),
            is_link=is_link,
            lifetime=LIFETIME,
            **vars(member),
        )
    return secret


def member_of(secret: str, *, is_link: bool = False) -> Member | None:
    with transaction(NO_TEAM) as db:
        return db.first(
            Member,
            """
            SELECT user_id AS user, team_id AS team, name, role FROM sessions
            WHERE digest = %(digest)s AND is_link = %(is_link)s AND expires_at > now()
            """,
            digest=digest_of(secret),
            is_link=is_link,
        )


def close_session(secret: str) -> None:
    with transaction(NO_TEAM) as db:
        db.execute("DELETE FROM sessions WHERE digest = %(digest)s", digest=digest_of(secret))


def csrf_token(secret: str) -> str:
    """What a page must send with a change. Another site can send the cookie, but not know this."""
    return digest_of(f"csrf {secret}").hex()
