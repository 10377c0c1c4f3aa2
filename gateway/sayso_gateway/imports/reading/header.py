"""Find the header in a grid of cells, and make a table of the rows beneath it."""

import re
from collections.abc import Iterator
from statistics import median

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading import names
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.table import (
    BLANK,
    Row,
    Skipped,
    Table,
    distinct_names,
    is_blank,
    peek,
)

ABOVE_HEADER = "title above the table"
REPEATED_HEADER = "repeat of the header"

_MAX_TITLE_ROWS = 20
_MAX_NAME_WORDS = 4
# A number, date, time or code such as C-1042: what fills a column but does not name one.
_FIGURE = re.compile(r"[^\W\d]{0,4}[-#$€£+(]?\d[\d\s.,:/%)TZ+-]*")


def table_from_grid(
    format: str, rows: Iterator[Row], options: ImportOptions, skipped: Skipped
) -> Table:
    """Name the columns of rows that may have titles, a header, or neither."""
    sample, rows = peek(rows)
    if not sample:
        skipped.update(BLANK for _ in rows)
        return Table(format, [], rows)
    start, has_header = _find_start(sample, options)
    first_number, first = sample[start]
    body = [cells for _, cells in sample[start + has_header :]]
    for number, cells in rows:
        if number == first_number:
            break
        skipped[ABOVE_HEADER if cells else BLANK] += 1

    # A sheet leaves out its trailing blanks. In text, cells beyond the first row's are a fault.
    width = max(map(len, [first, *body])) if format == "xlsx" else len(first)
    header = (first if has_header else []) + [""] * (width - len(first) * has_header)
    used = [i for i in range(width) if header[i].strip() or _column(body, i)]
    if not has_header:
        rows = _prepend(sample[start], rows)
    repeat = first if has_header and len(used) > 1 else None
    rows = _regular(rows, width, repeat, skipped, is_text=format != "xlsx")
    all_names = distinct_names(header)
    if len(used) < width:
        rows = _narrowed(rows, used)
    return Table(format, [all_names[i] for i in used], rows)


def find_named_header(sample: list[Row], options: ImportOptions) -> int | None:
    """The index of the first row of several cells that is a header by its names alone."""
    grid = [cells for _, cells in sample]
    usual_width = _usual_width(grid)
    fallback = None
    for index, cells in enumerate(grid[:_MAX_TITLE_ROWS]):
        if _filled(cells) > 1 and (known := _known_names(cells, grid[index + 1 :], options)):
            if any(_names_text(name, options) for name in known):
                return index
            if fallback is None and _filled(cells) >= usual_width:
                fallback = index
        elif _filled(cells) >= max(usual_width, 2) and _is_data(cells, grid[index + 1 :]):
            # Lines such as "Exported,2024-05-01" may be as wide as a narrow table.
            wide = sum(_filled(row) >= usual_width for row in grid[: index + 1])
            if fallback is not None or wide > _MAX_TITLE_ROWS // 2:
                break
    return fallback


def find_lone_header(sample: list[Row], options: ImportOptions) -> int | None:
    """The index of the row that names a file's only column.

    Below the first row a word such as "message" is more likely an utterance, so there it must be
    declared, or be set off from the titles by a blank row.
    """
    for index, (number, cells) in enumerate(sample[:_MAX_TITLE_ROWS]):
        name = "".join(cells)
        if _filled(cells) != 1 or not _names_text(name, options):
            continue
        above = sample[:index]
        set_off = index > 0 and above[-1][0] < number - 1 and not _double_spaced(sample[index:])
        commented = all("".join(title).startswith("#") for _, title in above)
        if commented or set_off or options.text_column or options.header:
            return index
    return None


def is_figure(cell: str) -> bool:
    """Whether a cell is a number, date, time or short code."""
    return _FIGURE.fullmatch(cell.strip()) is not None


def _find_start(sample: list[Row], options: ImportOptions) -> tuple[int, bool]:
    """The index of the table's first row, and whether that row is a header."""
    if options.header is False:
        return 0, False
    grid = [cells for _, cells in sample]
    named = find_named_header(sample, options)
    if named is None and _usual_width(grid) == 1:
        named = find_lone_header(sample, options)
    if named is not None:
        return named, True
    if _usual_width(grid) == 1 and _filled(grid[0]) == 1:
        return 0, bool(options.header)

    start = next(i for i, cells in enumerate(grid) if _filled(cells) > 1)
    first, below = grid[start], grid[start + 1 :]
    if options.header or _heads_figures(first, below):
        return start, True
    if _is_data(first, below):
        return 0, False
    raise InvalidInputError(
        f"Row {sample[start][0]:,} ({names.listing(first)}) could be a header or an utterance. "
        "Say which with --header or --no-header."
    )


def _names_text(name: str, options: ImportOptions) -> bool:
    if options.text_column and names.fold(name) == names.fold(options.text_column):
        return True
    return names.text_rank(name) is not None and name.strip()[-1] not in ".?!"


def _known_names(cells: list[str], below: list[list[str]], options: ImportOptions) -> list[str]:
    """The cells that are usual or declared names. One that recurs in its column is a value."""
    declared = (options.text_column, options.label_column, options.speaker_column)
    wanted = {names.fold(name) for name in declared if name}
    rest = [row for row in below if row != cells]
    known = [
        cell
        for index, cell in enumerate(cells)
        if names.fold(cell) in wanted
        or (len(cell) < 60 and names.is_usual(cell) and not cell.strip().endswith(":"))
        if names.fold(cell) in {"text", *wanted} or cell.strip() not in _column(rest, index)
    ]
    odd = sum(is_figure(cell) or len(cell.split()) > _MAX_NAME_WORDS for cell in cells)
    sure = any(names.fold(cell) in {"text", *wanted} for cell in known)
    return known if sure or len(known) > odd else []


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
        or len(cell.split()) > _MAX_NAME_WORDS
        or cell.strip() in _column(below, index)
        for index, cell in enumerate(cells)
    )


def _column(grid: list[list[str]], index: int) -> list[str]:
    return [value for cells in grid if index < len(cells) and (value := cells[index].strip())]


def _filled(cells: list[str]) -> int:
    return sum(1 for cell in cells if cell.strip())


def _usual_width(grid: list[list[str]]) -> int:
    return int(median(map(_filled, grid)) + 0.5) if grid else 0


def _double_spaced(sample: list[Row]) -> bool:
    return len(sample) > 1 and sample[-1][0] - sample[0][0] >= 2 * (len(sample) - 1)


def _prepend(row: Row, rows: Iterator[Row]) -> Iterator[Row]:
    yield row
    yield from rows


def _regular(
    rows: Iterator[Row], width: int, header: list[str] | None, skipped: Skipped, *, is_text: bool
) -> Iterator[Row]:
    """Rows of exactly `width` cells. Missing cells are blank; surplus cells are an error."""
    short_number = short_width = -1
    for row in rows:
        number, cells = row
        if cells == header:
            skipped[REPEATED_HEADER] += 1
        elif len(cells) == width:
            yield row
        elif is_blank(cells):
            skipped[BLANK] += 1
        elif len(cells) > width:
            if not is_blank(cells[width:]):
                raise InvalidInputError(
                    f"Row {number:,} has {len(cells)} cells where the table has {width}; the "
                    f"surplus is {names.listing(cells[width:])}. Put double quotes around a cell "
                    "that holds the delimiter, or give every column a name in the header."
                )
            yield number, cells[:width]
        else:
            if is_text and number == short_number + 1 and short_width + len(cells) == width + 1:
                raise InvalidInputError(
                    f"Rows {short_number:,} and {number:,} look like one row of {width} cells "
                    "broken in two. Put double quotes around a cell that holds a line break."
                )
            short_number, short_width = number, len(cells)
            yield number, cells + [""] * (width - len(cells))


def _narrowed(rows: Iterator[Row], used: list[int]) -> Iterator[Row]:
    """Rows without the columns that have neither a name nor, in the first rows, a value."""
    for number, cells in rows:
        kept = [cells[index] for index in used]
        if _filled(kept) < _filled(cells):
            stray = next(c for i, c in enumerate(cells) if i not in used and c.strip())
            raise InvalidInputError(
                f"Row {number:,} has {names.listing([stray])} in a column without a name. "
                "Name the column in the header, or clear the cell."
            )
        yield number, kept
