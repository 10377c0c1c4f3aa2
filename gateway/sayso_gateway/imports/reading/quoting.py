"""Split lines into cells by CSV's quoting rules, refusing a quote that would swallow rows."""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.decoding import TextFile
from sayso_gateway.imports.reading.limits import MAX_RECORD_LENGTH
from sayso_gateway.imports.reading.table import Row

# The limit is the process's, and its default is less than a long conversation.
csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))

_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')


def split_records(
    text: TextFile, skip: int, delimiter: str, *, spaced: bool, quoted: bool
) -> Iterator[Row]:
    """Rows numbered as a spreadsheet would show them."""
    number = lines_before = skip

    def blocks() -> Iterator[list[str]]:
        # The csv module bounds a cell, but not a row of ever more cells.
        last_number = size = 0
        for lines in text.line_blocks():
            size = size + sum(map(len, lines)) if number == last_number else 0
            if size > 2 * MAX_RECORD_LENGTH:
                raise _unclosed_quote(number + 1, lines_before + 1)
            last_number = number
            yield lines

    reader = csv.reader(
        islice(chain.from_iterable(blocks()), skip, None),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=spaced and delimiter != " ",
        strict=True,
    )
    try:
        for number, cells in enumerate(reader, skip + 1):
            lines_read = reader.line_num + skip
            if lines_read > lines_before + 2 and _holds_rows(cells, delimiter):
                raise _unclosed_quote(number, lines_before + 1)
            lines_before = lines_read
            yield number, cells
    except csv.Error as error:
        raise _unclosed_quote(number + 1, lines_before + 1) from error


def _holds_rows(cells: list[str], delimiter: str) -> bool:
    """Whether a cell is whole rows between two stray quotes, which is valid CSV all the same."""
    per_row = len(cells) - 1
    for cell in cells:
        lines = cell.split("\n")
        if per_row and len(lines) > 2 and cell.count(delimiter) >= per_row * (len(lines) - 1):
            bare = re.compile(re.escape(delimiter) + r"(?=[^\s\d]|\d(?!\d\d\b))")
            return all(len(bare.findall(line)) == per_row for line in lines[1:-1])
    return False


def unquote_lines(lines: Iterator[str], first: int) -> Iterator[Row]:
    """The cells of a one-column CSV file, in which commas may or may not have been quoted."""
    for number, line in enumerate(lines, first):
        if not line.startswith('"'):
            yield number, [line.rstrip("\r\n")]
            continue
        parts, size = [], 0
        rest = line[1:]
        while (end := _closing_quote(rest)) == len(rest):
            parts.append(rest)
            size += len(rest)
            rest = next(lines, "")
            if not rest or size > MAX_RECORD_LENGTH:
                raise _unclosed_quote(number)
        if not rest[end + 1 :].strip():
            yield number, [("".join(parts) + rest[:end]).replace('""', '"')]
        elif parts:
            raise _unclosed_quote(number)
        else:
            yield number, [line.rstrip("\r\n")]  # A sentence that begins with a quotation.


def _closing_quote(text: str) -> int:
    """The index of the first quote that is not doubled, or the length of the text."""
    inside = _INSIDE_QUOTES.match(text)
    return inside.end() if inside else 0


def _unclosed_quote(row: int, line: int | None = None) -> InvalidInputError:
    place = f"Row {row:,}" if line in (None, row) else f"Row {row:,} (line {line:,})"
    return InvalidInputError(
        f"{place} opens a double quote that does not close at the end of a cell, within "
        f"{MAX_RECORD_LENGTH:,} characters. Put quotes around the whole cell, and write a quote "
        'inside it twice ("").'
    )
