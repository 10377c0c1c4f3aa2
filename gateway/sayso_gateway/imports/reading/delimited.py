"""CSV, TSV and plain lines.

General dialect sniffers split a one-column file at the commas in its sentences, so here a
delimiter needs evidence: a header of usual names, or nearly every row using it as prose does not.
"""

import csv
import re
from collections.abc import Iterator
from itertools import chain, islice

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.decoding import TextFile
from sayso_gateway.imports.reading.header import (
    find_lone_header,
    find_named_header,
    table_from_grid,
)
from sayso_gateway.imports.reading.limits import MAX_RECORD_LENGTH
from sayso_gateway.imports.reading.options import ONE_COLUMN, ImportOptions
from sayso_gateway.imports.reading.table import Row, Skipped, Table, is_blank

# The limit is the process's, and its default is less than a long conversation.
csv.field_size_limit(max(csv.field_size_limit(), MAX_RECORD_LENGTH))

_DELIMITERS = "\t,;|"
_SNIFFED_ROWS = 100
_NEARLY_ALL = 0.9
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_INSIDE_QUOTES = re.compile(r'(?:[^"]++|"")*+')
_THOUSANDS = re.compile(r"\d{3}\b")


def read_delimited(text: TextFile, suffix: str, options: ImportOptions, skipped: Skipped) -> Table:
    """Read text that is a table, or has an utterance on each line."""
    head = _first_lines(text)
    declared = _SEP_LINE.fullmatch(head[0]) if head else None
    skip = 1 if declared else 0
    head = head[skip:]
    delimiter = options.delimiter or _find_delimiter(head, declared and declared[1], options)

    if delimiter == ONE_COLUMN:
        lines = islice(chain.from_iterable(text.line_blocks()), skip, None)
        if suffix in {".csv", ".tsv"} or _is_quoted_column(head, suffix, options):
            return table_from_grid("csv", _quoted_lines(lines, skip + 1), options, skipped)
        rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, skip + 1))
        return table_from_grid("lines", rows, options, skipped)

    spaced = _is_spaced(_sniff(head, delimiter), options)
    quoted = delimiter != "\t" or _quotes_are_sound(text, skip)
    records = _records(text, skip, delimiter, spaced=spaced, quoted=quoted)
    return table_from_grid("tsv" if delimiter == "\t" else "csv", records, options, skipped)


def _first_lines(text: TextFile) -> list[str]:
    head: list[str] = []
    for lines in text.line_blocks():
        head += filter(None, lines) if head or any(map(str.strip, lines)) else ()
        if head:
            break
    return head


def _sniff(head: list[str], delimiter: str) -> list[Row]:
    """The first rows that are not blank, read leniently."""
    rows = enumerate(csv.reader(head, delimiter=delimiter), 1)
    try:
        return list(islice((row for row in rows if not is_blank(row[1])), _SNIFFED_ROWS))
    except csv.Error:
        return []


def _find_delimiter(head: list[str], declared: str | None, options: ImportOptions) -> str:
    candidates = declared if declared and declared != '"' else _DELIMITERS
    samples = {delimiter: _sniff(head, delimiter) for delimiter in candidates}
    samples = {delimiter: sample for delimiter, sample in samples.items() if sample}
    if options.header is not False:
        headed = {
            delimiter: (-sample[index][0], len(sample[index][1]))
            for delimiter, sample in samples.items()
            if (index := find_named_header(sample, options)) is not None
            and _fits_header(sample, index)
        }
        if headed:
            return max(headed, key=headed.__getitem__)
        for delimiter, sample in samples.items():
            index = find_lone_header(sample, options)
            if index is not None and len(sample[index][1]) > 1:
                return delimiter
        if _has_lone_header(head, options):
            return ONE_COLUMN
    for delimiter, sample in samples.items():
        if declared or _separates(sample, delimiter):
            return delimiter
    return ONE_COLUMN


def _fits_header(sample: list[Row], index: int) -> bool:
    """Whether a would-be header is more than a sentence such as "hello, quick question"."""
    header = sample[index][1]
    if index == 0 and not any(cell.startswith(" ") for cell in header):
        return True
    below = [cells for _, cells in sample[index + 1 :]]
    return 2 * sum(len(cells) >= len(header) for cells in below) > len(below) or not below


def _separates(sample: list[Row], delimiter: str) -> bool:
    """Whether nearly every row, titles apart, uses the delimiter as prose would not."""

    def splits(cells: list[str]) -> bool:
        if delimiter in "\t|":
            return len(cells) > 1 and not is_blank(cells[:-1])
        return any(
            not after.startswith(" ") and not (before[-1:].isdigit() and _THOUSANDS.match(after))
            for before, after in zip(cells, cells[1:], strict=False)
        )

    split = [splits(cells) for _, cells in sample]
    if True not in split:
        return False
    titles = split.index(True)
    body = split[titles:]
    return len(body) > 2 * titles and sum(body) >= _NEARLY_ALL * len(body)


def _is_spaced(sample: list[Row], options: ImportOptions) -> bool:
    """Whether a space follows each delimiter, as in `text, label`."""
    index = find_named_header(sample, options) or 0
    later = sample[index][1][1:] if sample else []
    return bool(later) and all(cell.startswith(" ") for cell in later)


def _has_lone_header(head: list[str], options: ImportOptions) -> bool:
    lines = ((n, [line.strip().strip('"')]) for n, line in enumerate(head, 1) if line.strip())
    return find_lone_header(list(islice(lines, _SNIFFED_ROWS)), options) is not None


def _is_quoted_column(head: list[str], suffix: str, options: ImportOptions) -> bool:
    """Whether a one-column file that is not named as CSV is CSV all the same."""
    if options.header is not False and _has_lone_header(head, options):
        return True
    if suffix == ".txt" or not any(line.startswith('"') for line in head):
        return False
    try:
        return any(list(islice(_quoted_lines(iter(head), 1), _SNIFFED_ROWS)))
    except InvalidInputError:
        return False


def _quotes_are_sound(text: TextFile, skip: int) -> bool:
    """Whether a TSV file follows CSV's quoting. Many are written with none, so it takes a pass."""
    try:
        for _, cells in _records(text, skip, "\t", spaced=False, quoted=True):
            # Two stray quotes on different lines would pass for one cell that holds whole rows.
            if any("\n" in cell and "\t" in cell for cell in cells):
                return False
    except InvalidInputError:
        return False
    return True


def _records(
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
            lines_before = reader.line_num + skip
            yield number, cells
    except csv.Error as error:
        raise _unclosed_quote(number + 1, lines_before + 1) from error


def _quoted_lines(lines: Iterator[str], first: int) -> Iterator[Row]:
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
