"""CSV that a spreadsheet shows as text."""

import csv
import io
import re
from collections.abc import Iterable, Sequence

from starlette.responses import StreamingResponse

_FORMULA = re.compile(r"[\t\r]|\s*[=+\-@＝＋－＠]")
_NUMBER = re.compile(r"-[0-9]+(?:[.,][0-9]+)*")


class CsvResponse(StreamingResponse):
    media_type = "text/csv"


def as_text(cell: str) -> str:
    """Put an apostrophe before what a spreadsheet would run as a formula."""
    if _FORMULA.match(cell) and not _NUMBER.fullmatch(cell):
        return f"'{cell}"
    return cell


def csv_bytes(rows: Iterable[Sequence[object]]) -> bytes:
    """Rows as RFC 4180 CSV in UTF-8. Users' text must already have passed `as_text`."""
    buffer = io.StringIO()
    csv.writer(buffer).writerows(rows)
    return buffer.getvalue().encode()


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
