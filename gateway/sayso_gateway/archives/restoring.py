"""Loading an archive into an empty project."""

from collections.abc import Iterator

import psycopg
from pydantic_core import to_json

from sayso_core import erasures
from sayso_core.database import Transaction
from sayso_core.errors import ConflictError
from sayso_core.project_tables import PROJECT_COLUMNS, TABLES, Table
from sayso_gateway.archives.checks import check_project
from sayso_gateway.archives.format import Reader, damaged
from sayso_gateway.archives.packing import Report
from sayso_gateway.archives.records import REPLACED, require_empty
from sayso_gateway.archives.upgrades import Row
from sayso_gateway.projects.records import project_view
from sayso_gateway.teams.limits import check_stored_utterances

REFUSED_ROW = (psycopg.DataError, psycopg.IntegrityError, psycopg.errors.ProgramLimitExceeded)


def restore(db: Transaction, reader: Reader, report: Report) -> None:
    """The archive supplies only values. The team, the project and all names in SQL are ours."""
    tables = reader.tables()
    if tables.keys() - {table.name for table in TABLES}:
        raise damaged("it has a table that no project has")
    if project_view(db).mask_imports and not reader.manifest.project.mask_imports:
        raise ConflictError(
            "The project masks at import, and the archive's text is not masked. "
            "Restore it into a project that does not."
        )
    _make_room(db)
    for done, table in enumerate(TABLES):
        try:
            for rows in tables.get(table.name, ()):
                report("Restoring the project", done, len(TABLES))
                _insert(db, table, rows, reader)
        except REFUSED_ROW:
            raise damaged(f"a row of {table.name} has an impossible value") from None
        if table.name == "imports":
            with db.connection.transaction(force_rollback=True):  # which lets go of its lock
                check_stored_utterances(db)
    db.execute(
        f"""
        UPDATE projects SET {", ".join(f"{name} = %({name})s" for name in PROJECT_COLUMNS)}
        WHERE id = %(project)s
        """,
        **dict(reader.manifest.project),
    )
    _rank_clusterings(db)
    report("Checking the project", len(TABLES), len(TABLES))
    check_project(db)
    check_stored_utterances(db)
    erasures.announce(db)  # the reducer may hold the rules that the project had as version 1


def _make_room(db: Transaction) -> None:
    db.execute("SELECT FROM projects WHERE id = %(project)s FOR UPDATE")
    require_empty(db)
    if db.value(
        "SELECT count(*) > 1 FROM jobs WHERE project_id = %(project)s AND ended_at IS NULL"
    ):
        raise ConflictError("The project has other jobs. Restore the archive into a new one.")
    for table in REPLACED:
        db.execute(f"DELETE FROM {table} WHERE project_id = %(project)s")


def _insert(db: Transaction, table: Table, rows: list[Row], reader: Reader) -> None:
    if not rows:
        return
    given = rows[0].keys()
    if not given or given - set(table.columns) or any(row.keys() != given for row in rows):
        raise damaged(f"a row of {table.name} has columns that the table does not")
    columns = [column for column in table.columns if column in given]
    blobs = [column for column in table.blobs.split() if column in given]
    values = [f"%({column})b" if column in blobs else column for column in columns]
    for batch, data in _with_blobs(rows, blobs, reader):
        db.execute(
            f"""
            INSERT INTO {table.name} (project_id, {", ".join(columns)})
            SELECT %(project)s, {", ".join(values)}
            FROM json_populate_recordset(NULL::{table.name}, %(rows)b::text::json)
            """,
            rows=to_json(batch).decode(),
            **data,
        )


def _with_blobs(
    rows: list[Row], blobs: list[str], reader: Reader
) -> Iterator[tuple[list[Row], dict[str, bytes]]]:
    """Rows that have blobs go in one at a time."""
    if not blobs:
        yield rows, {}
        return
    for row in rows:
        data = {column: reader.blob(row.pop(column)) for column in blobs}
        yield [row], data


def _rank_clusterings(db: Transaction) -> None:
    """They rank by the ids of another deployment's jobs, and any new one must outrank them."""
    db.execute(
        """
        UPDATE clusterings SET job_id = -ranked.place FROM (
            SELECT id, row_number() OVER (ORDER BY job_id DESC) AS place FROM clusterings
            WHERE project_id = %(project)s
        ) ranked
        WHERE project_id = %(project)s AND clusterings.id = ranked.id
        """
    )
