"""CSV that a spreadsheet shows as text, and JSON Lines."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from typing import IO

from pydantic_core import to_json
from starlette.responses import StreamingResponse

Cell = str | int | float | None

ROWS_A_WRITE = 1000

_FORMULA = re.compile(r"'*(?:[\t\r]|\s*[=+\-@＝＋－＠])")
_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)*")


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula.

    A formula behind apostrophes gets one more, so that `from_text` can tell the two apart.
    """
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def from_text(cell: str) -> str:
    """The inverse of `as_text`."""
    return cell[1:] if cell[:1] == "'" and as_text(cell[1:]) == cell else cell


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Rows as RFC 4180 CSV in UTF-8. Users' text must already have passed `as_text`."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()


def write_csv(output: IO[bytes], header: list[str], rows: Iterator[list[Cell]]) -> None:
    output.write(csv_bytes([list(map(as_text, header))]))
    while batch := list(islice(rows, ROWS_A_WRITE)):
        output.write(
            csv_bytes([as_text(c) if isinstance(c, str) else c for c in row] for row in batch)
        )


def write_json_lines(output: IO[bytes], header: list[str], rows: Iterator[list[Cell]]) -> None:
    output.writelines(to_json(dict(zip(header, row, strict=True))) + b"\n" for row in rows)


def header_with(own: list[str], imported: list[str]) -> list[str]:
    return [as_text(name) for name in names_beside(own, imported)]


def names_beside(own: list[str], imported: list[str]) -> list[str]:
    """Sayso's columns keep their names; an imported one of the same name gets `input_` in front."""
    header = list(own)
    taken = {name.casefold() for name in own + imported}
    for name in imported:
        if name.casefold() in own:
            while name.casefold() in taken:
                name = f"input_{name}"
            taken.add(name.casefold())
        header.append(name)
    return header
