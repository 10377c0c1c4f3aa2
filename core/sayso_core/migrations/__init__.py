"""The database schema, as Alembic migrations written in SQL."""

import sys
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import psycopg
from psycopg import sql

from sayso_core.database import connect, refuse_privileged_role
from sayso_core.errors import ConflictError, InvalidInputError, UnavailableError
from sayso_core.revisions import FOLDER, revisions
from sayso_core.settings import settings

__all__ = ["await_migration", "check_schema", "migrate", "revisions"]

MIGRATION_LOCK = 0x5A150_01
PAUSE_SECONDS = 1


def migrate() -> None:
    """Bring the schema up to date as its owner, and let the restricted role use it."""
    restricted_url = settings().require("database_url")
    owner_url = settings().owner_database_url or restricted_url
    refuse_privileged_role(restricted_url)
    with connect(restricted_url) as restricted, connect(owner_url) as owner:
        owner.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        if _is_behind(owner):
            _upgrade(owner_url, restricted.info.user)
        else:
            _grant(owner, restricted.info.user)


def await_migration() -> None:
    """Wait until someone else has migrated, however long PostgreSQL is away."""
    url = settings().require("database_url")
    last_reason = ""
    while True:
        try:
            with connect(url) as connection:
                if not _is_behind(connection):
                    return
            reason = "The database is not up to date."
        except UnavailableError as error:
            reason = str(error)
        if reason != last_reason:
            print(f"Waiting. {reason}", file=sys.stderr)
        last_reason = reason
        time.sleep(PAUSE_SECONDS)


def check_schema() -> None:
    """Raise, with the cause, unless the database can be used as it is."""
    url = settings().require("database_url")
    refuse_privileged_role(url)
    with connect(url) as connection:
        if _is_behind(connection):
            raise ConflictError("The database is not up to date. Run `sayso migrate`.")


def _is_behind(connection: psycopg.Connection) -> bool:
    try:
        row = connection.execute("SELECT version_num FROM alembic_version").fetchone()
    except (psycopg.errors.UndefinedTable, psycopg.errors.InsufficientPrivilege):
        return True
    if row and row[0] not in revisions():
        raise ConflictError(
            f"The database is at revision {row[0]}, written by a newer Sayso. Upgrade Sayso."
        )
    return row != (revisions()[-1],)


def _upgrade(url: str, restricted_role: str) -> None:
    """Apply every missing revision, in one transaction."""
    # Imported here because most starts have nothing to migrate, and these take half a second.
    from alembic import command, config
    from sqlalchemy import NullPool, create_engine, exc

    owner = psycopg.connect(url)
    engine = create_engine("postgresql+psycopg://", creator=lambda: owner, poolclass=NullPool)
    try:
        with engine.begin() as connection:
            _shut_out_replicas(owner)
            alembic = config.Config(attributes={"connection": connection})
            alembic.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
            with _seeing_every_team(owner):
                command.upgrade(alembic, "head")
            _grant(owner, restricted_role)
    except (exc.ProgrammingError, psycopg.ProgrammingError) as error:
        if not isinstance(getattr(error, "orig", error), psycopg.errors.InsufficientPrivilege):
            raise
        raise InvalidInputError(
            "The role may not change the schema. Set SAYSO_OWNER_DATABASE_URL to the owner's."
        ) from error


def _shut_out_replicas(owner: psycopg.Connection) -> None:
    """Let open transactions end, and hold back new ones until this one has.

    Each of Sayso's transactions starts by reading the revision. They all queue behind a request
    for this lock, so while a job or a backup is in the way it is asked for only briefly.
    """
    if owner.execute("SELECT to_regclass('alembic_version')").fetchone() == (None,):
        return
    owner.execute("SET LOCAL lock_timeout = '500ms'")
    if not _try_lock(owner):
        print("Waiting for a job or a backup to end its transaction.", file=sys.stderr)
        while not _try_lock(owner):
            time.sleep(2 * PAUSE_SECONDS)
    owner.execute("SET LOCAL lock_timeout = DEFAULT")


def _try_lock(owner: psycopg.Connection) -> bool:
    with suppress(psycopg.errors.LockNotAvailable), owner.transaction():
        owner.execute("LOCK TABLE alembic_version")
        return True
    return False


@contextmanager
def _seeing_every_team(owner: psycopg.Connection) -> Iterator[None]:
    """Row-level security binds the owner too, so a migration's UPDATE would silently miss all."""
    [(tables,)] = owner.execute("""
        SELECT array_agg(oid) FROM pg_class
        WHERE relforcerowsecurity AND relnamespace = current_schema()::regnamespace
    """)

    def alter(action: str) -> None:
        # By id, since a migration may drop or rename a table.
        query = "SELECT relname FROM pg_class WHERE oid = ANY(%s::oid[])"
        for (name,) in owner.execute(query, [tables]).fetchall():
            statement = sql.SQL("ALTER TABLE {} {} ROW LEVEL SECURITY")
            owner.execute(statement.format(sql.Identifier(name), sql.SQL(action)))

    alter("NO FORCE")
    yield
    owner.execute("SET CONSTRAINTS ALL IMMEDIATE")  # a table with checks pending cannot be altered
    alter("FORCE")


def _grant(owner: psycopg.Connection, role: str) -> None:
    grant = sql.SQL("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {}")
    owner.execute(grant.format(sql.Identifier(role)))
