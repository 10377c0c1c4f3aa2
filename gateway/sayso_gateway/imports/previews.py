"""How an upload would be read, judged by its start."""

import io
from collections import Counter
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import islice
from tempfile import TemporaryFile
from typing import Any, BinaryIO

from sayso_core import files
from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_gateway.imports.masking import project_masker
from sayso_gateway.imports.reading import head
from sayso_gateway.imports.reading.bots import platform_of
from sayso_gateway.imports.reading.formats import ZIP, read_table
from sayso_gateway.imports.reading.options import AmbiguousError, ImportOptions
from sayso_gateway.imports.reading.table import Row, Skipped, is_blank
from sayso_gateway.imports.reading.unpacking import unpacked
from sayso_gateway.imports.reading.utterances import Reading, Utterance
from sayso_gateway.imports.records import earlier_import
from sayso_gateway.imports.schemas import (
    Column,
    Layout,
    Preview,
    PreviewRow,
    Refusal,
    Speaker,
    Upload,
)

ROWS_READ = 2000
ROWS_SHOWN = 12
MOST_VALUES = 30
SHOWN_LENGTH = 300


def preview(scope: Scope, upload: int, options: ImportOptions) -> Preview:
    """Only a workbook and a bot cost more as they grow, since neither can be read in part."""
    with transaction(scope) as db:
        file, masker = files.find(db, upload), project_masker(db)
    # Each step adds what it learns, so a file that is refused still shows its columns.
    found: dict[str, Any] = {"upload": Upload.model_validate(file)}
    try:
        with _opened(scope, file, options) as (content, used, is_whole):
            with unpacked(content) as plain:
                table = read_table(plain, file.name, used, Skipped())
                rows = list(islice(table.rows, ROWS_READ))
            found |= _cells(table.names, [row for row in rows if not is_blank(row[1])])
            found["whole"] = is_whole and len(rows) < ROWS_READ

            reading = Reading(content, file.name, used)
            turns = list(islice(reading, ROWS_READ))
        layout = Layout.model_validate(reading.layout)
        shown = turns[:ROWS_SHOWN]
        if masker:  # Not the speakers, who are listed to be chosen by name.
            shown = [masker.utterance(turn, reading.layout) for turn in shown]
        found |= _turns(table.names, layout, turns, shown)
        found |= {"layout": layout, "skipped": reading.skipped}
        found["whole"] &= len(turns) < ROWS_READ
        with transaction(scope) as db:
            found["repeated"] = earlier_import(db, file, options, layout.sheet) is not None
    except AmbiguousError as error:
        choices = error.choices[:MOST_VALUES]
        found["problem"] = Refusal(detail=str(error), option=error.option, choices=choices)
    except (ConflictError, InvalidInputError, TooLargeError) as error:
        found["problem"] = Refusal(detail=str(error))
    return Preview(**found)


@contextmanager
def _opened(
    scope: Scope, file: files.StoredFile, options: ImportOptions
) -> Iterator[tuple[BinaryIO, ImportOptions, bool]]:
    """The file or its start, the options to read that with, and whether it is all there."""
    with transaction(scope) as db:
        start = head.unpacked_start(files.chunk_of(db, file, 0) if file.size else b"")
    if len(start) > head.HEAD_BYTES and not start.startswith(ZIP):
        closed = head.closed(start, options.encoding)
        if not platform_of(closed.decode(), file.name, options):
            yield io.BytesIO(closed), options.model_copy(update={"encoding": "utf-8"}), False
            return
    with TemporaryFile() as whole:
        with transaction(scope) as db:
            files.load(db, file, whole)
        yield whole, options, True


def _cells(names: list[str], rows: list[Row]) -> dict[str, object]:
    columns = []
    for index, name in enumerate(names):
        counts = Counter(value for _, cells in rows if (value := cells[index].strip()))
        common = {value[:SHOWN_LENGTH]: count for value, count in counts.most_common(MOST_VALUES)}
        columns.append(Column(name=name, distinct=len(counts), values=common))
    shown = [PreviewRow(row=number, cells=_short(cells)) for number, cells in rows[:ROWS_SHOWN]]
    return {"columns": columns, "rows": shown}


def _turns(
    names: list[str], layout: Layout, turns: list[Utterance], shown: list[Utterance]
) -> dict[str, object]:
    rows = [
        PreviewRow(
            row=turn.row,
            cells=_short(
                [turn.text if n == layout.text_column else turn.columns[n] for n in names]
            ),
            speaker=turn.speaker,
            is_customer=turn.is_customer,
        )
        for turn in shown
    ]
    spoken = Counter((turn.speaker, turn.is_customer) for turn in turns if turn.speaker)
    mined = sum(turn.is_customer for turn in turns)
    return {
        "rows": rows,
        "utterances": mined,
        "other_turns": len(turns) - mined,
        "speakers": [
            Speaker(name=name, is_customer=is_customer, turns=count)
            for (name, is_customer), count in spoken.most_common(MOST_VALUES)
        ],
    }


def _short(cells: list[str]) -> list[str]:
    return [cell[:SHOWN_LENGTH] for cell in cells]
