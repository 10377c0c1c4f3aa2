"""Writing xlsx in memory that does not grow with the rows."""

from collections.abc import Iterable, Sequence
from itertools import chain, count, islice
from tempfile import TemporaryDirectory
from typing import IO

from xlsxwriter import Workbook
from xlsxwriter.format import Format
from xlsxwriter.worksheet import Worksheet

from sayso_core.errors import TooLargeError
from sayso_gateway.exports.spreadsheet import Cell
from sayso_gateway.exports.summary import Block
from sayso_gateway.imports.reading.limits import MAX_SHEET_ROWS

MAX_SHEET_COLUMNS = 16_384
WIDTHS = [70, 28, 10, 12, 17, 34, 20]  # of the first columns, in characters
_SHORTENED = -2  # what xlsxwriter returns for a string that it had to cut


def write_workbook(
    output: IO[bytes],
    header: list[str],
    rows: Iterable[list[Cell]],
    summary: Iterable[Block],
    rows_a_sheet: int = MAX_SHEET_ROWS - 1,
) -> int:
    """Write as many sheets as the rows need, and return the number of cells that were too long.

    `summary` becomes the first sheet, but is read last.
    """
    if len(header) > MAX_SHEET_COLUMNS:
        raise TooLargeError(f"A sheet cannot hold {len(header):,} columns. Export CSV instead.")
    shortened, remaining = 0, iter(rows)
    with (
        TemporaryDirectory() as folder,
        Workbook(output, {"constant_memory": True, "tmpdir": folder, "use_zip64": True}) as book,
    ):
        bold = book.add_format({"bold": True, "bottom": 1})
        front = book.add_worksheet("Summary")
        for number in count(1):
            first = list(islice(remaining, 1))
            if number > 1 and not first:
                break
            sheet = book.add_worksheet("Rows" if number == 1 else f"Rows {number}")
            sheet.freeze_panes(1, 0)
            for column, width in enumerate(WIDTHS):
                sheet.set_column(column, column, width)
            _write_row(sheet, 0, header, bold)
            place = 0
            for place, row in enumerate(islice(chain(first, remaining), rows_a_sheet), 1):
                shortened += _write_row(sheet, place, row)
            sheet.autofilter(0, 0, place, len(header) - 1)
        note: Block = [["Cells cut at Excel's limit", shortened, "CSV has them whole"]]
        _write_summary(front, chain(summary, [note] if shortened else []), bold)
    return shortened


def _write_summary(sheet: Worksheet, blocks: Iterable[Block], bold: Format) -> None:
    sheet.set_column(0, 0, 40)
    sheet.set_column(1, 5, 18)
    place = 0
    for block in blocks:
        for index, row in enumerate(block):
            _write_row(sheet, place + index, row, None if index else bold)
        place += len(block) + 1


def _write_row(
    sheet: Worksheet, place: int, cells: Sequence[Cell], style: Format | None = None
) -> int:
    """Text is written as text, so none of it becomes a formula, a link, a number or a date."""
    shortened = 0
    for column, cell in enumerate(cells):
        if isinstance(cell, int | float):
            sheet.write_number(place, column, cell, style)
        elif cell:
            shortened += sheet.write_string(place, column, cell, style) == _SHORTENED
    return shortened
