"""The database schema, as Alembic migrations written in SQL."""

from pathlib import Path

import psycopg
from psycopg import sql

from sayso_core.database import connect, refuse_privileged_role
from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.settings import settings

FOLDER = Path(__file__).parent
MIGRATION_LOCK = 0x5A150_01


def revisions() -> list[str]:
    """The revisions that this release knows, oldest first. A file's name starts with its own."""
    return sorted(path.name[:4] for path in (FOLDER / "versions").glob("[0-9]*.py"))


def migrate() -> None:
    """Bring the schema up to date as its owner, and let the restricted role use it."""
    restricted_url = settings().require("database_url")
    owner_url = settings().owner_database_url or restricted_url
    refuse_privileged_role(restricted_url)
    with connect(restricted_url) as restricted, connect(owner_url) as owner:
        owner.execute("SELECT pg_advisory_lock(%s)", [MIGRATION_LOCK])
        if _is_behind(owner):
            _upgrade(owner_url)
        grant = sql.SQL("GRANT SELECT, INSERT, UPDATE, DELETE ON ALL TABLES IN SCHEMA public TO {}")
        owner.execute(grant.format(sql.Identifier(restricted.info.user)))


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


def _upgrade(url: str) -> None:
    # Imported here because most starts have nothing to migrate, and these take half a second.
    from alembic import command, config
    from sqlalchemy import NullPool, create_engine, exc

    engine = create_engine(
        "postgresql+psycopg://", creator=lambda: psycopg.connect(url), poolclass=NullPool
    )
    with engine.begin() as connection:
        alembic = config.Config(attributes={"connection": connection})
        alembic.set_main_option("script_location", str(FOLDER).replace("%", "%%"))
        try:
            command.upgrade(alembic, "head")
        except exc.ProgrammingError as error:
            if not isinstance(error.orig, psycopg.errors.InsufficientPrivilege):
                raise
            raise InvalidInputError(
                "The role may not change the schema. Set SAYSO_OWNER_DATABASE_URL to the owner's."
            ) from error
