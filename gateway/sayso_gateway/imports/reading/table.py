"""The shape to which every format is brought: named columns, and a stream of rows of text."""

from collections import Counter
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, field
from itertools import chain

from sayso_core.errors import TooLargeError
from sayso_gateway.imports.reading.limits import (
    MAX_COLUMNS,
    MAX_RECORD_LENGTH,
    MAX_ROWS,
    MAX_UNPACKED_BYTES,
)

# The number that the user would see, and the cells.
Row = tuple[int, list[str]]
# Rows that were left out, by reason.
Skipped = Counter[str]
# The labels in a row's cells: None if it is unlabelled, and () if no type applies.
LabelsOf = Callable[[list[str]], tuple[str, ...] | None]

BLANK = "blank"
_SAMPLE_ROWS = 500


@dataclass(frozen=True)
class Table:
    """Every row has a cell for each name, and no two names are alike.

    `conversation` is the column that the file's own structure groups rows by, if there is one.
    """

    format: str
    names: list[str]
    rows: Iterator[Row]
    conversation: str | None = None
    sheet: str | None = None  # which part of a workbook or JSON object this is
    # These are for formats that leave no doubt. Their rows are never cut into turns.
    labels: LabelsOf | None = None  # of the second column
    types: dict[str, str] = field(default_factory=dict)  # descriptions, by name
    has_spans: bool = False


def is_blank(cells: list[str]) -> bool:
    """Whether a row holds nothing but space."""
    return not "".join(cells).strip()


def peek(rows: Iterator[Row], skipped: Skipped) -> tuple[list[Row], Iterator[Row]]:
    """The first rows, and all the rows again. Blank rows among the first are skipped."""
    sample: list[Row] = []
    size = 0
    for number, cells in rows:
        check_size(number, len(cells))
        if is_blank(cells):
            skipped[BLANK] += 1
            continue
        sample.append((number, cells))
        size += sum(map(len, cells))
        if len(sample) == _SAMPLE_ROWS or size > MAX_RECORD_LENGTH:
            break
    return sample, chain(sample, rows)


def check_size(row: int, width: int = 0) -> None:
    """Refuse a row that is too far down or too wide."""
    if row > MAX_ROWS:
        raise TooLargeError(f"The file has more than {MAX_ROWS:,} rows. Split it into several.")
    if width > MAX_COLUMNS:
        raise TooLargeError(
            f"Row {row:,} brings the columns to {width:,}, and the limit is {MAX_COLUMNS:,}. "
            "Remove the columns that you do not need."
        )


def check_expansion(row: int, characters: int) -> None:
    """Refuse a file that grows past the limit as shared values are written out for each row."""
    if characters > MAX_UNPACKED_BYTES:
        raise TooLargeError(
            f"By row {row:,} the file comes to more than {MAX_UNPACKED_BYTES:,} characters, with "
            "shared values repeated for each utterance. Remove long columns, or split the file."
        )


def distinct_names(header: Iterable[str]) -> list[str]:
    """Column names for a header: a blank is named by its place, and a repeat gets ' (2)'."""
    names: dict[str, str] = {}
    for place, cell in enumerate(header, 1):
        name = base = cell.strip() or f"column_{place}"
        copy = 1
        while name.casefold() in names:
            copy += 1
            name = f"{base} ({copy})"
        names[name.casefold()] = name
    return list(names.values())
