"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets

from sayso_core.database import NO_TEAM, Transaction, transaction
from sayso_gateway.access.roles import Caller, Role

PREFIX = "sayso_"  # lets secret scanners recognise a leaked token
DEFAULT_TEAM = "default"


def create_token(team: str, name: str | None = None, *, role: Role = "admin") -> str:
    """A new token for a team, which is created if need be. It cannot be read back later."""
    token = PREFIX + secrets.token_urlsafe(32)
    with transaction(NO_TEAM) as db:
        db.execute(
            """
            INSERT INTO tokens (team_id, name, digest, role)
            VALUES (%(of)s, %(name)s, %(digest)s, %(role)s)
            """,
            name=name or f"token {secrets.token_hex(3)}",
            digest=digest_of(token),
            role=role,
            of=team_named(db, team),
        )
    return token


def team_named(db: Transaction, name: str) -> int:
    """The team's id. It is created if need be."""
    db.execute("INSERT INTO teams (name) VALUES (%(name)s) ON CONFLICT DO NOTHING", name=name)
    return int(db.value("SELECT id FROM teams WHERE name = %(name)s", name=name))


def caller_of(token: str) -> Caller | None:
    with transaction(NO_TEAM) as db:
        return db.first(
            Caller,
            "SELECT team_id AS team, name, role FROM tokens WHERE digest = %(digest)s",
            digest=digest_of(token),
        )


def digest_of(token: str) -> bytes:
    """A fast hash is enough, because a token is 256 random bits and cannot be guessed."""
    return hashlib.sha256(token.encode()).digest()


def team_name(team: int) -> str:
    with transaction(NO_TEAM) as db:
        name: str = db.value("SELECT name FROM teams WHERE id = %(id)s", id=team)
    return name
