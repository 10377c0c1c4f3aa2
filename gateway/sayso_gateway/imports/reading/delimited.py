"""CSV, TSV and plain lines.

General dialect sniffers split a one-column file at the commas in its sentences, so here a
delimiter needs evidence: a header of usual names, or nearly every row using it as prose does not.
"""

import csv
import re
from itertools import chain, islice, pairwise

from sayso_core.errors import InvalidInputError
from sayso_gateway.imports.reading.decoding import BLOCK_BYTES, TextFile
from sayso_gateway.imports.reading.header import (
    find_lone_header,
    find_named_header,
    table_from_grid,
)
from sayso_gateway.imports.reading.limits import MAX_COLUMNS, MAX_RECORD_LENGTH
from sayso_gateway.imports.reading.options import ONE_COLUMN, ImportOptions
from sayso_gateway.imports.reading.quoting import split_records, unquote_lines
from sayso_gateway.imports.reading.table import Row, Skipped, Table, check_size, is_blank

_DELIMITERS = "\t,;|"
_SNIFFED_ROWS = 100
_NEARLY_ALL = 0.9
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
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
            return table_from_grid("csv", unquote_lines(lines, skip + 1), options, skipped)
        rows = ((number, [line.rstrip("\r\n")]) for number, line in enumerate(lines, skip + 1))
        return table_from_grid("lines", rows, options, skipped)

    spaced = _is_spaced(_sniff(head, delimiter), options)
    quoted = delimiter != "\t" or _quotes_are_sound(text, skip)
    records = split_records(text, skip, delimiter, spaced=spaced, quoted=quoted)
    return table_from_grid("tsv" if delimiter == "\t" else "csv", records, options, skipped)


def _first_lines(text: TextFile) -> list[str]:
    """Enough whole lines to judge the dialect by."""
    head: list[str] = []
    for count, lines in enumerate(text.line_blocks(), 1):
        head += lines
        if len(head) > _SNIFFED_ROWS or count * BLOCK_BYTES > 2 * MAX_RECORD_LENGTH:
            break
    return head


def _sniff(head: list[str], delimiter: str) -> list[Row]:
    """The first rows that are not blank, read leniently."""
    reader = csv.reader(head, delimiter=delimiter)
    rows = enumerate((cells[: MAX_COLUMNS + 1] for cells in reader), 1)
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
            for before, after in pairwise(cells)
        )

    # With a space after it, the delimiter shows only by the quotes that protect it elsewhere.
    widths = {len(cells) for _, cells in sample}
    if len(widths) == 1 and widths != {1} and any(delimiter in cells[0] for _, cells in sample):
        return True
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
        return any(list(islice(unquote_lines(iter(head), 1), _SNIFFED_ROWS)))
    except InvalidInputError:
        return False


def _quotes_are_sound(text: TextFile, skip: int) -> bool:
    """Whether a TSV file follows CSV's quoting. Many are written with none, so it takes a pass."""
    try:
        for number, _ in split_records(text, skip, "\t", spaced=False, quoted=True):
            check_size(number)
    except InvalidInputError:
        return False
    return True
