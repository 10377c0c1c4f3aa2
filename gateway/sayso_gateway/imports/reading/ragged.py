"""Bring rows to the width of their table, without losing a cell."""

from collections.abc import Iterator

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.table import BLANK, Row, Skipped, check_size, is_blank

REPEATED_HEADER = "repeat of the header"


def regular(
    rows: Iterator[Row], width: int, header: list[str] | None, skipped: Skipped, *, is_text: bool
) -> Iterator[Row]:
    """Rows of exactly `width` cells. Missing cells are blank; surplus cells are an error."""
    short_number = short_width = -1
    for row in rows:
        number, cells = row
        if cells == header:
            check_size(number)
            skipped[REPEATED_HEADER] += 1
        elif len(cells) == width:
            yield row
        elif is_blank(cells):
            check_size(number)
            skipped[BLANK] += 1
        elif len(cells) > width:
            if not is_blank(cells[width:]):
                raise InvalidInputError(
                    f"Row {number:,} has {len(cells)} cells where the table has {width}. Put "
                    "double quotes around a cell that holds the delimiter, or give every column a "
                    "name in the header."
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


def narrowed(rows: Iterator[Row], used: list[int]) -> Iterator[Row]:
    """Rows with only the `used` columns. A value in any other is an error."""
    for number, cells in rows:
        kept = [cells[index] for index in used]
        for index in used:
            cells[index] = ""
        if not is_blank(cells):
            raise InvalidInputError(
                f"Row {number:,} has a value in a column without a name. Name the column in the "
                "header or, if a sentence was split at a comma, put it back in one cell."
            )
        yield number, kept
