"""Find the header in a grid of cells, and make a table of the rows beneath it."""

import re
from collections.abc import Iterator
from itertools import islice, pairwise
from statistics import median, mode

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.options import AmbiguousError, ImportOptions
from sayso_gateway.imports.reading.ragged import narrowed, regular
from sayso_gateway.imports.reading.table import (
    Row,
    Skipped,
    Table,
    distinct_names,
    peek,
)

ABOVE_HEADER = "title above the table"

_MAX_TITLE_ROWS = 20
_MAX_LONE_TITLE_ROWS = 6
_MAX_NAME_WORDS = 4
_MAX_NAME_LENGTH = 60
# A number, date, time or code such as C-1042: what fills a column but does not name one.
_FIGURE = re.compile(r"[^\W\d]{0,4}[-#$€£+(]?\d[\d\s.,:/%)TZ+-]*")
_IDENTIFIER = re.compile(r"[a-zA-Z]+(?:_[a-zA-Z]+)+")


def table_from_grid(
    format: str, rows: Iterator[Row], options: ImportOptions, skipped: Skipped
) -> Table:
    """Name the columns of rows that may have titles, a header, or neither."""
    sample, rows = peek(rows, skipped)
    if not sample:
        return Table(format, [], rows)
    start, has_header = _find_start(sample, options)
    if start:
        skipped[ABOVE_HEADER] = start
    header = sample[start][1] if has_header else []
    body = [cells for _, cells in sample[start + has_header :]]

    # A sheet leaves out its trailing blanks. In text, a cell beyond the usual last is a fault.
    is_text = format != "xlsx"
    widths = [len(cells) for cells in body]
    width = (len(header) or mode(widths)) if is_text else max([len(header), *widths])
    padded = header + [""] * (width - len(header))
    used = [index for index in range(width) if padded[index].strip() or _has_values(body, index)]
    repeat = header if has_header and len(used) > 1 else None
    rows = regular(islice(rows, start + has_header, None), width, repeat, skipped, is_text=is_text)
    if len(used) < width:
        rows = narrowed(rows, used)
    columns = distinct_names(padded)
    return Table(format, [columns[index] for index in used], rows)


def find_named_header(sample: list[Row], options: ImportOptions) -> int | None:
    """The index of the row of several cells that is most surely a header by its names alone."""
    grid = [cells for _, cells in sample]
    usual_width = _usual_width(grid)
    scores = {}
    for index, cells in enumerate(grid[:_MAX_TITLE_ROWS]):
        width = _filled(cells)
        known = _known_names(cells, grid[index + 1 :], options) if width > 1 else []
        has_text = any(_names_text(name, options) for name in known)
        # Under rows as wide as itself, one usual word is more likely an utterance or a label.
        on_top = all(_filled(row) < width for row in grid[:index]) or _is_set_off(sample, index)
        if known and (has_text or width >= usual_width) and (on_top or len(known) > 1):
            scores[index] = (has_text, len(known) > 1)
            if has_text and on_top:
                break
    return max(scores, key=scores.__getitem__, default=None)


def find_lone_header(sample: list[Row], options: ImportOptions) -> int | None:
    """The index of the row that names the text column and no other.

    Below the first row a word such as "message" is more likely an utterance, so there it must be
    declared, or be set off from the titles.
    """
    for index, (_, cells) in enumerate(sample[:_MAX_LONE_TITLE_ROWS]):
        name = "".join(cells)
        if _filled(cells) == 1 and _names_text(name, options):
            declared = _is_declared(name, options) or (options.header and _is_plain_text(name))
            if declared or _is_set_off(sample, index):
                return index
    return None


def has_text_header(sample: list[Row], options: ImportOptions) -> bool:
    """Whether the rows have a header in which a name means the text."""
    index = find_named_header(sample, options)
    if index is None:
        return find_lone_header(sample, options) is not None
    return any(_names_text(name, options) for name in sample[index][1])


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, date, time or short code."""
    return _FIGURE.fullmatch(cell.strip()) is not None


def _find_start(sample: list[Row], options: ImportOptions) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    if options.header is False:
        return 0, False
    grid = [cells for _, cells in sample]
    usual_width = _usual_width(grid)
    named = find_named_header(sample, options)
    if named is None and usual_width <= 2:  # Beside the text there may be an unnamed index.
        named = find_lone_header(sample, options)
    if named is not None:
        return named, True
    if usual_width == 1 and _filled(grid[0]) == 1:
        for row in sample[1:_MAX_LONE_TITLE_ROWS]:
            if options.header is None and _is_plain_text("".join(row[1])):
                raise _header_or_not(row)
        return 0, bool(options.header or _IDENTIFIER.fullmatch("".join(grid[0])))

    start = next(index for index, cells in enumerate(grid) if _filled(cells) > 1)
    first, below = grid[start], grid[start + 1 :]
    if options.header or _heads_figures(first, below):
        return start, True
    if _is_data(first, below):
        return start if start < _MAX_LONE_TITLE_ROWS and _is_set_off(sample, start) else 0, False
    raise _header_or_not(sample[start])


def _header_or_not(row: Row) -> InvalidInputError:
    return AmbiguousError(
        f"Row {row[0]:,} could be a header or an utterance. "
        "Say which with --header or --no-header.",
        "header",
        row[1],
    )


def _is_set_off(sample: list[Row], index: int) -> bool:
    """Whether only comments are above a row, or a blank row is and the file has few others."""
    if all("".join(cells).startswith("#") for _, cells in sample[:index]):
        return True
    gaps = [after > before + 1 for (before, _), (after, _) in pairwise(sample[index - 1 :])]
    return gaps[0] and 4 * sum(gaps[1:]) < len(gaps)


def _is_declared(name: str, options: ImportOptions) -> bool:
    return names.fold(name) == names.fold(options.text_column or "") != ""


def _is_plain_text(name: str) -> bool:
    return names.fold(name) in ("text", "utterance", "utterances")


def _names_text(name: str, options: ImportOptions) -> bool:
    usual = len(name) < _MAX_NAME_LENGTH and names.text_rank(name) is not None
    return _is_declared(name, options) or (usual and name.strip()[-1].isalnum())


def _known_names(cells: list[str], below: list[list[str]], options: ImportOptions) -> list[str]:
    """The cells that are declared or usual names, unless figures and sentences outweigh them."""
    declared = ("text", options.text_column, options.label_column, options.speaker_column)
    wanted = {names.fold(name) for name in declared if name}
    sure = [cell for cell in cells if names.fold(cell) in wanted]
    usual = [
        cell
        for index, cell in enumerate(cells)
        if cell not in sure and len(cell) < _MAX_NAME_LENGTH and names.is_usual(cell)
        # "Date:" is a title's, and a word that recurs in its column is a value.
        if not cell.strip().endswith(":")
        and cell.strip() not in _column([row for row in below if row != cells], index)
    ]
    odd = sum(is_figure(cell) or len(cell.split()) > _MAX_NAME_WORDS for cell in cells)
    return sure + usual if sure or len(usual) > odd else []


def _heads_figures(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row has no figure itself, and has a word on top of a column of figures."""
    return not any(map(is_figure, cells)) and any(
        cell.strip() and (column := _column(below, index)) and all(map(is_figure, column))
        for index, cell in enumerate(cells)
    )


def _is_data(cells: list[str], below: list[list[str]]) -> bool:
    """Whether the row has a figure, a sentence, or a value that recurs in its column."""
    return any(
        is_figure(cell)
        or len(cell.split()) > (2 if cell[:1].islower() else _MAX_NAME_WORDS)
        or cell.strip() in _column(below, index)
        for index, cell in enumerate(cells)
    )


def _has_values(grid: list[list[str]], index: int) -> bool:
    """Whether an unnamed column holds more than the ends of sentences split at a comma."""
    cells = [row[index] for row in grid if index < len(row) and row[index].strip()]
    is_spill = index > 0 and len(cells) < len(grid) and all(cell[0] == " " for cell in cells)
    return bool(cells) and not is_spill


def _column(grid: list[list[str]], index: int) -> list[str]:
    return [value for cells in grid if index < len(cells) and (value := cells[index].strip())]


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _usual_width(grid: list[list[str]]) -> int:
    return int(median(map(_filled, grid)) + 0.5) if grid else 0
