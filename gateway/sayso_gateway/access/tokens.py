"""Bearer tokens. Only their hashes are stored."""

import hashlib
import secrets
from dataclasses import dataclass

from sayso_core.database import NO_TEAM, transaction

PREFIX = "sayso_"  # lets secret scanners recognise a leaked token
DEFAULT_TEAM = "default"


@dataclass(frozen=True)
class Caller:
    team: int
    name: str
    predict_only: bool


def create_token(team: str, name: str | None = None, *, predict_only: bool = False) -> str:
    """A new token for a team, which is created if need be. It cannot be read back later."""
    token = PREFIX + secrets.token_urlsafe(32)
    with transaction(NO_TEAM) as db:
        db.execute("INSERT INTO teams (name) VALUES (%(name)s) ON CONFLICT DO NOTHING", name=team)
        db.execute(
            """
            INSERT INTO tokens (team_id, name, digest, predict_only)
            SELECT id, %(name)s, %(digest)s, %(predict_only)s FROM teams WHERE name = %(team_name)s
            """,
            name=name or f"token {secrets.token_hex(3)}",
            digest=_digest(token),
            predict_only=predict_only,
            team_name=team,
        )
    return token


def caller_of(token: str) -> Caller | None:
    with transaction(NO_TEAM) as db:
        return db.first(
            Caller,
            "SELECT team_id AS team, name, predict_only FROM tokens WHERE digest = %(digest)s",
            digest=_digest(token),
        )


def _digest(token: str) -> bytes:
    """A fast hash is enough, because a token is 256 random bits and cannot be guessed."""
    return hashlib.sha256(token.encode()).digest()
