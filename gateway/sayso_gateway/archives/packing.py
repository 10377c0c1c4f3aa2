"""Writing a project's tables into an archive."""

from collections.abc import Callable, Iterator
from datetime import UTC, datetime
from importlib.metadata import version
from itertools import islice
from typing import IO

from pydantic_core import from_json, to_json

from sayso_core.database import Transaction
from sayso_core.project_tables import PROJECT_COLUMNS, TABLES, Table
from sayso_gateway.archives.format import Writer, writing

ROWS_A_BATCH = 1000

Report = Callable[[str, int, int], None]


def pack(db: Transaction, file: IO[bytes], report: Report) -> dict[str, int]:
    """`db` is a snapshot. Returns the number of rows of each table."""
    with writing(file) as writer:
        for done, table in enumerate(TABLES):

            def tick(done: int = done) -> None:
                report("Packing the project", done, len(TABLES))

            # A zip takes one member at a time, so the blobs go in before the rows that name them.
            batches = [_pack_blobs(db, table, writer, tick)] if table.blobs else None
            writer.add_table(table.name, batches or _batches(db, table, tick))
        writer.add_manifest(
            release=version("sayso"),
            created_at=datetime.now(UTC),
            project=db.first(
                dict,
                f"SELECT name, {', '.join(PROJECT_COLUMNS)} FROM projects WHERE id = %(project)s",
            ),
        )
    return writer.rows


def _batches(db: Transaction, table: Table, tick: Callable[[], None]) -> Iterator[list[bytes]]:
    rows = _rows(db, table, ROWS_A_BATCH)
    while batch := [line for (line,) in islice(rows, ROWS_A_BATCH)]:
        yield batch
        tick()


def _pack_blobs(
    db: Transaction, table: Table, writer: Writer, tick: Callable[[], None]
) -> list[bytes]:
    lines = []
    for line, *blobs in _rows(db, table, 1):
        names = zip(table.blobs.split(), map(writer.add_blob, blobs), strict=True)
        lines.append(to_json(from_json(line) | dict(names)))
        tick()
    return lines


def _rows(db: Transaction, table: Table, at_once: int) -> Iterator[tuple[bytes, ...]]:
    """Each row as a line of JSON, followed by its blobs."""
    blobs = table.blobs.split()
    others = ", ".join(column for column in table.columns if column not in blobs)
    line = f"(SELECT convert_to(row_to_json(own)::text, 'UTF8') FROM (SELECT {others}) own)"
    db.execute(
        f"""
        DECLARE packing NO SCROLL CURSOR FOR SELECT {", ".join([line, *blobs])} FROM {table.name}
        WHERE project_id = %(project)s AND {table.lasting}
        """
    )
    while rows := db.execute(f"FETCH {at_once} FROM packing").fetchall():
        yield from rows
    db.execute("CLOSE packing")
