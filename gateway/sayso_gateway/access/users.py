"""People who sign in with a password."""

from dataclasses import dataclass
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from sayso_core.database import NO_TEAM, transaction
from sayso_core.errors import InvalidInputError, TooManyRequestsError, UnauthenticatedError
from sayso_gateway.access.roles import Role
from sayso_gateway.access.tokens import DEFAULT_TEAM, digest_of, team_named

MIN_PASSWORD_LENGTH = 12
MAX_ATTEMPTS, ATTEMPT_WINDOW = 10, timedelta(minutes=15)

_hasher = PasswordHasher()


@dataclass(frozen=True)
class Member:
    user: int | None  # None for the local user, who has no password
    team: int
    name: str
    role: Role = "admin"


def set_user(name: str, password: str, team: str | None = None) -> str:
    """Create a user or, for an existing one, set the password and end their sessions.

    Returns their team, which changes only if one is named.
    """
    if len(password) < MIN_PASSWORD_LENGTH:
        raise InvalidInputError(f"A password needs at least {MIN_PASSWORD_LENGTH} characters.")
    if not (name := _normal(name)):
        raise InvalidInputError("A user needs a name.")
    with transaction(NO_TEAM) as db:
        user = db.value(
            """
            INSERT INTO users (name, password_hash) VALUES (%(name)s, %(hash)s)
            ON CONFLICT (name) DO UPDATE SET password_hash = excluded.password_hash RETURNING id
            """,
            name=name,
            hash=_hasher.hash(password),
        )
        present = db.value(
            "SELECT name FROM teams JOIN memberships ON team_id = id WHERE user_id = %(user)s",
            user=user,
        )
        team = team or present or DEFAULT_TEAM
        for table in ("sessions", "memberships"):
            db.execute(f"DELETE FROM {table} WHERE user_id = %(user)s", user=user)
        db.execute(
            "INSERT INTO memberships VALUES (%(user)s, %(of)s)", user=user, of=team_named(db, team)
        )
    return team


def check_password(name: str, password: str) -> Member:
    """An unknown name takes as long, and gets the same answer, as a wrong password."""
    name = _normal(name)
    _count_attempt(name)
    with transaction(NO_TEAM) as db:
        found = db.execute(
            """
            SELECT id, team_id, password_hash FROM users JOIN memberships ON user_id = id
            WHERE name = %(name)s ORDER BY team_id LIMIT 1
            """,
            name=name,
        ).fetchone()
    try:
        _hasher.verify(found[2] if found else _decoy_hash(), password)
    except VerificationError:
        found = None
    if not found:
        raise UnauthenticatedError("That name and password do not match.")
    with transaction(NO_TEAM) as db:
        db.execute("DELETE FROM sign_in_attempts WHERE name_digest = %(d)s", d=digest_of(name))
    return Member(found[0], found[1], name)


def _count_attempt(name: str) -> None:
    """Names are hashed, since people sometimes type their password in the wrong box."""
    key = digest_of(name)
    with transaction(NO_TEAM) as db:
        db.execute("SELECT pg_advisory_xact_lock(%(lock)s)", lock=int.from_bytes(key[:7]))
        db.execute(
            "DELETE FROM sign_in_attempts WHERE made_at < now() - %(age)s", age=ATTEMPT_WINDOW
        )
        made = db.value(
            "SELECT count(*) FROM sign_in_attempts WHERE name_digest = %(key)s", key=key
        )
        if made >= MAX_ATTEMPTS:
            raise TooManyRequestsError("Too many wrong passwords. Try again in 15 minutes.")
        db.execute("INSERT INTO sign_in_attempts (name_digest) VALUES (%(key)s)", key=key)


def _normal(name: str) -> str:
    return name.strip().casefold()


@cache
def _decoy_hash() -> str:
    return _hasher.hash("no user has this hash")
