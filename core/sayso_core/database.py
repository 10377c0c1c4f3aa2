"""Transactions on PostgreSQL, scoped to a team by row-level security.

Queries never name the team: each table's policy hides other teams' rows, and its `team_id` column
defaults to the transaction's team.

A project is loaded in bulk and queried at once, before the planner has statistics on it. So
queries on the large tables do not leave it a choice of join: they use `LATERAL` subqueries on a
key, or fetch each side and join in NumPy.
"""

import atexit
import sys
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from itertools import islice
from typing import Any, NamedTuple, TypeVar

import psycopg
from psycopg import sql
from psycopg.abc import QueryNoTemplate as Query
from psycopg.conninfo import make_conninfo
from psycopg.rows import TupleRow, class_row
from psycopg_pool import ConnectionPool
from pydantic_core import to_json

from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError, UnavailableError
from sayso_core.lazy import Lazy
from sayso_core.revisions import revisions
from sayso_core.settings import settings

Row = TypeVar("Row")

CONNECTION_WAIT_SECONDS = 5
ROWS_A_STATEMENT = 2000  # of the longest texts, still under the 256 MB that a jsonb value holds

# A host that vanishes closes no connection. Both ends notice within a job's lease, so a query does
# not wait for ever, and a lost worker's locks are free by the time that its job starts again.
LIVENESS = {
    "connect_timeout": CONNECTION_WAIT_SECONDS,
    "keepalives_idle": 6,
    "keepalives_interval": 3,
    "keepalives_count": 3,
}
SESSION = {
    "tcp_keepalives_idle": LIVENESS["keepalives_idle"],
    "tcp_keepalives_interval": LIVENESS["keepalives_interval"],
    "tcp_keepalives_count": LIVENESS["keepalives_count"],
    "client_connection_check_interval": "2s",  # stops the long statement of a killed worker
    "jit": "off",
    "work_mem": "64MB",
}

ENTER = "SELECT version_num, set_config('sayso.team', {}, true) FROM alembic_version"
# Locking first keeps the snapshot from predating a migration that it waited for.
BEGIN_SNAPSHOT = """
    BEGIN ISOLATION LEVEL REPEATABLE READ, READ ONLY;
    LOCK TABLE alembic_version IN ACCESS SHARE MODE
"""


class Scope(NamedTuple):
    """Whose rows a transaction may see, and the project that its queries are about."""

    team: int
    project: int = 0


@dataclass(frozen=True)
class Transaction:
    """Runs queries with named parameters. `%(team)s` and `%(project)s` are always supplied."""

    connection: psycopg.Connection[TupleRow]
    scope: Scope

    def execute(self, query: Query, /, **parameters: object) -> psycopg.Cursor[TupleRow]:
        return self.connection.execute(query, self.scope._asdict() | parameters, binary=True)

    def value(self, query: Query, /, **parameters: object) -> Any:
        """The first column of the first row, or None."""
        row = self.execute(query, **parameters).fetchone()
        return row[0] if row else None

    def all(self, kind: type[Row], query: Query, /, **parameters: object) -> list[Row]:
        """Every row, with its columns as the keyword arguments of `kind`."""
        with self.connection.cursor(row_factory=class_row(kind), binary=True) as cursor:
            return cursor.execute(query, self.scope._asdict() | parameters).fetchall()

    def first(self, kind: type[Row], query: Query, /, **parameters: object) -> Row | None:
        return next(iter(self.all(kind, query, **parameters)), None)

    def stage(self, table: str, columns: dict[str, str], rows: Iterable[Sequence[object]]) -> None:
        """Copy rows into a temporary table, given its columns' types, for `INSERT ... SELECT`.

        Row-level security refuses a direct `COPY`.
        """
        name = sql.Identifier(table)
        definitions = sql.SQL(", ").join(
            sql.SQL("{} {}").format(sql.Identifier(column), sql.Identifier(kind))
            for column, kind in columns.items()
        )
        self.execute(sql.SQL("CREATE TEMP TABLE {} ({}) ON COMMIT DROP").format(name, definitions))
        statement = sql.SQL("COPY {} FROM STDIN (FORMAT BINARY)").format(name)
        failure = None
        with self.connection.cursor() as cursor, cursor.copy(statement) as copy:
            copy.set_types(list(columns.values()))
            try:
                for row in rows:
                    copy.write_row(row)
            except Exception as error:
                failure = error  # it may quote a file, and PostgreSQL logs why a COPY broke off
        if failure:
            raise failure

    def insert_many(
        self,
        table: str,
        constants: dict[str, object],
        columns: dict[str, str],
        rows: Iterable[Sequence[object]],
    ) -> None:
        """Add rows to a table of the project. Columns in `constants` are the same in all.

        The rows travel as JSON, which spares a small write the cost of a temporary table.
        """
        statement = sql.SQL(
            "INSERT INTO {} ({}) SELECT {}, {} FROM jsonb_array_elements(%(rows)s::jsonb)"
        ).format(
            sql.Identifier(table),
            sql.SQL(", ").join(map(sql.Identifier, ["project_id", *constants, *columns])),
            sql.SQL(", ").join(map(sql.Placeholder, ["project", *constants])),
            sql.SQL(", ").join(
                sql.SQL("(value ->> {})::{}").format(place, sql.Identifier(kind))
                for place, kind in enumerate(columns.values())
            ),
        )
        remaining = iter(rows)
        while batch := list(islice(remaining, ROWS_A_STATEMENT)):
            self.execute(statement, rows=to_json(batch).decode(), **constants)

    def allocate_ids(self, kind: str, count: int = 1) -> range:
        """The project's next ids of one kind. They are never reused, and start at 1."""
        last = self.value(
            """
            INSERT INTO counters (project_id, kind, last_id)
            VALUES (%(project)s, %(kind)s, %(count)s)
            ON CONFLICT (team_id, project_id, kind)
                DO UPDATE SET last_id = counters.last_id + excluded.last_id
            RETURNING last_id
            """,
            kind=kind,
            count=count,
        )
        return range(last - count + 1, last + 1)


NO_TEAM = Scope(team=0)
"""Sees only the tables outside row-level security: teams, tokens and jobs."""


@contextmanager
def transaction(scope: Scope, *, snapshot: bool = False) -> Iterator[Transaction]:
    """Open a transaction for one team. With `snapshot`, it only reads, and sees one moment."""
    opening = sql.SQL(f"{BEGIN_SNAPSHOT if snapshot else 'BEGIN'}; {ENTER}").format(str(scope.team))
    with _explained():
        for is_retry in (False, True):
            with _pool().connection() as connection:
                try:
                    entered = connection.execute(opening).set_result(-1)
                except psycopg.OperationalError:
                    # A restart breaks all connections, and the pool would find out one at a time.
                    connection.close()
                    _pool().drain()
                    if is_retry:
                        raise
                    continue
                _check_revision(entered)
                yield Transaction(connection, scope)
                return


def look_up(scope: Scope, kind: type[Row], query: str, /, **parameters: object) -> Row | None:
    """`Transaction.first` as a whole transaction, in one round trip and without planning again.

    For a query that every request makes. It must be safe to repeat, and find its rows by a key,
    so that one plan suits every project.
    """
    with _explained(), _pool().connection() as connection:
        found = connection.cursor(row_factory=class_row(kind), binary=True)
        try:
            with connection.pipeline():  # which PostgreSQL runs as one transaction
                entered = connection.execute(ENTER.format("%s"), [str(scope.team)], prepare=True)
                found.execute(query, scope._asdict() | parameters, prepare=True)
        except psycopg.Error:
            connection.close()  # psycopg takes the statements of a failed pipeline for prepared
        else:
            _check_revision(entered)
            return found.fetchone()
    with transaction(scope) as db:  # which mends the pool, or says what is wrong
        return db.first(kind, query, **parameters)


def _check_revision(entered: psycopg.Cursor[TupleRow]) -> None:
    [(revision, _)] = entered
    if revision > revisions()[-1]:  # this replica could misread what a newer one wrote
        raise UnavailableError("Sayso is being upgraded. Try again shortly.")


@contextmanager
def _explained() -> Iterator[None]:
    """Turns PostgreSQL's errors into Sayso's."""
    try:
        yield
    except psycopg.errors.ProgramLimitExceeded as error:
        raise TooLargeError("The request holds a value that is too large to store.") from error
    except psycopg.errors.ForeignKeyViolation as error:
        raise ConflictError("Something that the request refers to has been deleted.") from error
    except psycopg.errors.DiskFull as error:
        raise UnavailableError("PostgreSQL's disk is full.") from error
    except psycopg.OperationalError as error:
        raise UnavailableError("PostgreSQL is unavailable. Try again shortly.") from error
    except (psycopg.DataError, UnicodeEncodeError) as error:
        raise InvalidInputError(
            "The request holds a NUL character, a lone surrogate or a number out of range."
        ) from error


@contextmanager
def connect(url: str) -> Iterator[psycopg.Connection[TupleRow]]:
    """A connection outside the pool: for an operator's command, a check at start-up, or LISTEN."""
    try:
        conninfo = make_conninfo(url, **LIVENESS)
    except psycopg.ProgrammingError:  # its message quotes the URL, password and all
        raise InvalidInputError(
            "A database URL must look like postgresql://role:password@host:5432/database."
        ) from None
    try:
        with psycopg.connect(conninfo, autocommit=True) as connection:
            yield connection
    except psycopg.OperationalError as error:
        raise UnavailableError(f"Could not connect to PostgreSQL: {error}") from error


def refuse_privileged_role(url: str) -> None:
    """Raise unless row-level security binds the role that `url` signs in as."""
    with connect(url) as connection:
        privileged = connection.execute(
            "SELECT rolname FROM pg_roles"
            " WHERE rolname = current_user AND (rolsuper OR rolbypassrls)"
        ).fetchone()
    if privileged:
        raise InvalidInputError(
            f"The role {privileged[0]!r} in SAYSO_DATABASE_URL bypasses row-level security, so "
            "teams would see each other's data. Use a role without SUPERUSER and BYPASSRLS."
        )


@Lazy
def _pool() -> ConnectionPool:
    url = settings().require("database_url")
    refuse_privileged_role(url)
    options = " ".join(f"-c {name}={value}" for name, value in SESSION.items())
    return ConnectionPool(
        url,
        min_size=2,
        max_size=max(2, settings().database_connections),
        timeout=CONNECTION_WAIT_SECONDS,
        # The pauses between attempts would double for five minutes, and outlast the outage.
        reconnect_timeout=1,
        reconnect_failed=_keep_trying,
        kwargs={
            "autocommit": True,  # so that BEGIN can share a round trip with what follows it
            # Only on request: a generic plan seldom suits both a small project and a huge one.
            "prepare_threshold": sys.maxsize,
            "options": options,
            **LIVENESS,
        },
        open=True,
    )


def allow_connections(count: int) -> None:
    """Let this process open that many at once, if its setting allows fewer."""
    _pool().resize(_pool().min_size, max(count, _pool().max_size))


def _keep_trying(pool: ConnectionPool) -> None:
    pool.check()  # which starts to connect again, if the pool is below its least size


@atexit.register
def close_pool() -> None:
    """Close this process's connections. The next transaction opens new ones."""
    if pool := _pool.value:
        _pool.value = None
        pool.close()
