"""Excel workbooks, streamed a row at a time so that a sheet's span costs no memory."""

import datetime
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain, islice
from typing import TYPE_CHECKING, BinaryIO, cast

import openpyxl

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import limits, names
from sayso_gateway.imports.reading.decoding import check_storable
from sayso_gateway.imports.reading.header import has_text_header, table_from_grid
from sayso_gateway.imports.reading.options import AmbiguousError, ImportOptions
from sayso_gateway.imports.reading.own_export import is_own_export
from sayso_gateway.imports.reading.table import (
    Row,
    Skipped,
    Table,
    check_expansion,
    check_size,
    is_blank,
)
from sayso_gateway.imports.reading.unpacking import damage_reported

if TYPE_CHECKING:
    from openpyxl.worksheet._read_only import ReadOnlyWorksheet

# It warns of styles and extensions that would be lost on saving, which a reader never does.
warnings.filterwarnings("ignore", category=UserWarning, module=r"openpyxl\.")

_MAX_NOTE_ROWS = 30
# How a workbook writes the control characters that XML cannot hold, and the underscore of what
# only looks like one; openpyxl leaves them so.
_ESCAPED_CONTROL = re.compile(r"_x((?i:00[01][0-9A-F]|005F|FFF[EF]))_")


def read_workbook(file: BinaryIO, options: ImportOptions, skipped: Skipped) -> Table:
    """Read the declared sheet, or the only one that holds anything."""
    with damage_reported():
        _check_archive(file)
        book = openpyxl.load_workbook(file, read_only=True, data_only=True, keep_links=False)
    sheets = {sheet.title: sheet for sheet in cast("list[ReadOnlyWorksheet]", book.worksheets)}
    if options.sheet is None and (exported := _exported_sheets(sheets)):
        rows = chain(_rows(exported[0]), *(islice(_rows(more), 1, None) for more in exported[1:]))
        return replace(table_from_grid("xlsx", rows, options, skipped), sheet=exported[0].title)
    if options.sheet is not None:
        chosen = [title for title in sheets if names.fold(title) == names.fold(options.sheet)]
        if not chosen:
            raise InvalidInputError(
                f"The workbook has no sheet {options.sheet!r}. "
                f"Give --sheet one of {names.listing(sheets)}."
            )
    elif len(sheets) == 1:
        chosen = list(sheets)
    else:
        chosen = _sheets_with_data(sheets, options, skipped)
    if len(chosen) > 1:
        raise AmbiguousError(
            f"The workbook has data on several sheets: {names.listing(chosen)}. "
            "Choose one with --sheet.",
            "sheet",
            chosen,
        )
    grid = _rows(sheets[chosen[0]]) if chosen else iter(())
    return replace(table_from_grid("xlsx", grid, options, skipped), sheet=next(iter(chosen), None))


def _check_archive(file: BinaryIO) -> None:
    """Refuse by the sizes that the archive declares, beyond which zipfile unpacks nothing."""
    with zipfile.ZipFile(file) as archive:
        parts = archive.infolist()
    size = sum(part.file_size for part in parts)
    plausible = limits.MAX_WORKBOOK_RATIO * file.seek(0, 2)
    limit = min(limits.MAX_WORKBOOK_BYTES, max(plausible, limits.WORKBOOK_RATIO_FROM_BYTES))
    if size > limit:
        raise TooLargeError(
            f"The workbook unpacks to {size:,} bytes, and the limit for a file of its size is "
            f"{limit:,}. Save the sheet as CSV."
        )


def _exported_sheets(sheets: dict[str, "ReadOnlyWorksheet"]) -> list["ReadOnlyWorksheet"]:
    """The sheets of rows, if the workbook is one that Sayso exported."""
    others = [sheet for title, sheet in sheets.items() if title != "Summary"]
    if len(others) == len(sheets) or not all(sheet.title.startswith("Rows") for sheet in others):
        return []
    headers = [next(_rows(sheet), (0, []))[1] for sheet in others]
    return others if all(is_own_export(each) and each == headers[0] for each in headers) else []


def _sheets_with_data(
    sheets: dict[str, "ReadOnlyWorksheet"], options: ImportOptions, skipped: Skipped
) -> list[str]:
    """The sheets that are not empty. Short notes beside one sheet of utterances are skipped."""
    samples = {}
    for title, sheet in sheets.items():
        filled = (row for row in _rows(sheet) if not is_blank(row[1]))
        if sample := list(islice(filled, _MAX_NOTE_ROWS + 1)):
            samples[title] = sample
    headed = [title for title, sample in samples.items() if has_text_header(sample, options)]
    notes = {title: len(sample) for title, sample in samples.items() if title not in headed}
    if len(headed) != 1 or any(rows > _MAX_NOTE_ROWS for rows in notes.values()):
        return list(samples)
    skipped.update({f"on the sheet {title!r}": rows for title, rows in notes.items()})
    return headed


def _rows(sheet: "ReadOnlyWorksheet") -> Iterator[Row]:
    """The rows as text, without trailing blanks."""
    # The size that a sheet declares is often wrong, and openpyxl would stop at it.
    sheet.reset_dimensions()
    span = characters = 0
    with damage_reported():
        for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
            span += len(values)
            cells = _cells(values)
            content = "".join(cells)
            characters += len(content)
            check_size(number, len(cells))
            check_expansion(number, characters)
            if number > limits.MAX_SHEET_ROWS or span > limits.MAX_SHEET_CELLS:
                raise TooLargeError(
                    f"By row {number:,} the sheet spans more than {limits.MAX_SHEET_ROWS:,} rows "
                    f"or {limits.MAX_SHEET_CELLS:,} cells, blanks included. Save it as CSV."
                )
            check_storable(content, "Row", number)
            yield number, cells


def _cells(values: tuple[object, ...]) -> list[str]:
    # Formatting can stretch a row over thousands of blanks, which are counted but not visited.
    filled = len(values) - values.count(None)
    cells: list[str] = []
    for value in values:
        if not filled:
            break
        filled -= value is not None
        cells.append(_as_text(value))
    return cells


def _as_text(value: object) -> str:
    """A cell's value, with numbers to Excel's 15 digits and dates in ISO 8601."""
    match value:
        case None:
            return ""
        case str():
            return _ESCAPED_CONTROL.sub(lambda found: chr(int(found[1], 16)), value)
        case bool():
            return "TRUE" if value else "FALSE"
        case float():
            return str(int(value)) if value.is_integer() else f"{value:.15g}"
        case datetime.datetime() if value.time() == datetime.time():
            return value.date().isoformat()
        case _:
            return str(value)
