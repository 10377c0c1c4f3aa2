"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
from datetime import datetime

from sayso_core.database import NO_TEAM, Transaction, look_up
from sayso_core.errors import NotFoundError
from sayso_gateway.access.audit_log import OPERATOR, Actor, record
from sayso_gateway.access.roles import Caller, Role
from sayso_gateway.access.teams import operating_on

PREFIX = "sayso_"  # lets secret scanners recognise a leaked token
DEFAULT_TEAM = "default"

CALLER = """
    held.team_id AS team, team.name AS team_name, team.max_requests_a_minute, held.name,
    coalesce(held.role, member.role) AS role, held.user_id AS user
"""
WITH_TEAM_AND_ROLE = """
    JOIN teams team ON team.id = held.team_id
    LEFT JOIN memberships member ON (member.user_id, member.team_id) = (held.user_id, held.team_id)
"""
"""With `CALLER`, reads a caller from a token or a session under the alias `held`."""


def create_token(
    team: str,
    name: str | None = None,
    *,
    role: Role = "admin",
    project: str | None = None,
    expires_at: datetime | None = None,
) -> str:
    """A token from the operator, for a team that is created if need be."""
    with operating_on(team, create=True) as db:
        only = db.value("SELECT id FROM projects WHERE name = %(name)s", name=project)
        if project is not None and only is None:
            raise NotFoundError(f"The team {team!r} has no project named {project!r}.")
        return issue(db, OPERATOR, name, role=role, project=only, expires_at=expires_at)[1]


def issue(
    db: Transaction,
    actor: Actor,
    name: str | None,
    *,
    role: Role | None = None,
    user: int | None = None,
    project: int | None,
    expires_at: datetime | None,
) -> tuple[int, str]:
    """The id and the secret of a new token, which has a role or else acts as a user."""
    if project and not db.value("SELECT id FROM projects WHERE id = %(id)s", id=project):
        raise NotFoundError(f"Your team has no project {project}.")
    secret, name = PREFIX + secrets.token_urlsafe(32), name or f"token {secrets.token_hex(3)}"
    token: int = db.value(
        """
        INSERT INTO tokens (team_id, name, digest, role, user_id, project, author, expires_at)
        VALUES (
            %(team)s, %(name)s, %(digest)s, %(role)s, %(user)s, %(only)s, %(author)s, %(expires_at)s
        )
        RETURNING id
        """,
        name=name,
        digest=digest_of(secret),
        role=role,
        user=user,
        only=project,
        author=actor.name,
        expires_at=expires_at,
    )
    record(db, actor, "create_token", f"token {token}: {name}, {role or 'personal'}")
    return token, secret


def caller_of(token: str) -> Caller | None:
    """Nothing is cached, so a revoked token or a changed role holds from the next request."""
    return look_up(
        NO_TEAM,
        Caller,
        f"""
        WITH held AS (
            SELECT * FROM tokens
            WHERE digest = %(digest)s AND coalesce(expires_at, 'infinity') > now()
        ), noted AS (
            UPDATE tokens SET used_at = now() WHERE id = (SELECT id FROM held)
                AND coalesce(used_at, '-infinity') < now() - interval '1 minute'
        )
        SELECT {CALLER}, held.id AS token, held.project FROM held {WITH_TEAM_AND_ROLE}
        """,
        digest=digest_of(token),
    )


def digest_of(secret: str) -> bytes:
    """A fast hash is enough, because a token is 256 random bits and cannot be guessed."""
    return hashlib.sha256(secret.encode()).digest()
