"""Hashing and checking passwords, at a rate that rules out guessing."""

import math
import threading
from datetime import timedelta
from functools import cache

from argon2 import PasswordHasher
from argon2.exceptions import VerificationError

from sayso_core.database import NO_TEAM, Transaction, transaction
from sayso_core.errors import InvalidInputError, TooManyRequestsError, UnauthenticatedError
from sayso_core.figures import counted
from sayso_gateway.access.tokens import digest_of

MIN_LENGTH = 12
WINDOW = timedelta(minutes=15)
MAX_ATTEMPTS = 10
MAX_ATTEMPTS_AN_ADDRESS = 200  # a whole office may share one

_hasher = PasswordHasher()
_hashing = threading.Semaphore(2)  # each hash takes 64 MiB


def hash_of(password: str) -> str:
    if len(password) < MIN_LENGTH:
        raise InvalidInputError(f"A password needs at least {MIN_LENGTH} characters.")
    with _hashing:
        return _hasher.hash(password)


def check(name: str, password: str, address: str) -> int:
    """The user's id. An unknown name gets the answer of a wrong password, and no sooner."""
    key = digest_of(name)  # people sometimes type their password in the wrong box
    with transaction(NO_TEAM) as db:
        _count_attempt(db, key, address)
        found = db.execute(
            "SELECT id, password_hash FROM users WHERE name = %(name)s AND password_hash <> ''",
            name=name,
        ).fetchone()
    try:
        with _hashing:
            _hasher.verify(found[1] if found else _decoy_hash(), password)
    except VerificationError:
        found = None
    if not found:
        raise UnauthenticatedError("That name and password do not match.")
    with transaction(NO_TEAM) as db:
        forget_attempts(db, name)
    return int(found[0])


def forget_attempts(db: Transaction, name: str) -> None:
    db.execute("DELETE FROM sign_in_attempts WHERE name_digest = %(key)s", key=digest_of(name))


def _count_attempt(db: Transaction, key: bytes, address: str) -> None:
    """An attempt counts from its start, so that many at once cannot pass the limit."""
    db.execute("LOCK TABLE sign_in_attempts IN EXCLUSIVE MODE")
    db.execute("DELETE FROM sign_in_attempts WHERE made_at < now() - %(age)s", age=WINDOW)
    for column, value, limit in [
        ("name_digest", key, MAX_ATTEMPTS),
        ("address", address, MAX_ATTEMPTS_AN_ADDRESS),
    ]:
        wait: timedelta | None = db.value(
            f"""
            SELECT min(made_at) + %(age)s - now() FROM sign_in_attempts
            WHERE {column} = %(value)s HAVING count(*) >= %(limit)s
            """,
            age=WINDOW,
            value=value,
            limit=limit,
        )
        if wait is not None:
            seconds = math.ceil(wait.total_seconds())
            minutes = counted(math.ceil(seconds / 60), "minute")
            raise TooManyRequestsError(
                f"Too many wrong passwords. Try again in {minutes}.",
                retry_after=seconds,
            )
    db.execute(
        "INSERT INTO sign_in_attempts (name_digest, address) VALUES (%(key)s, %(address)s)",
        key=key,
        address=address,
    )


@cache
def _decoy_hash() -> str:
    return _hasher.hash("no user has this hash")
