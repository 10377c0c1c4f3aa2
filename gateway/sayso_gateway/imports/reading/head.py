"""The start of a large file, cut so that it reads as a whole file of the same kind."""

import codecs
import gzip
import io
import zlib
from contextlib import suppress

from pydantic_core import from_json, to_json

from sayso_gateway.imports.reading.decoding import open_text
from sayso_gateway.imports.reading.formats import JSON_START
from sayso_gateway.imports.reading.unpacking import GZIP, refuse_foreign

HEAD_BYTES = 1 << 20
_QUOTED_LINES = 1000  # a quote that stays open for longer is a stray one


def unpacked_start(start: bytes) -> bytes:
    """Up to `HEAD_BYTES` and one more, from the first bytes of a file that may be gzipped."""
    if start.startswith(GZIP):
        # The reader has the words for a damaged archive.
        with suppress(gzip.BadGzipFile, EOFError, zlib.error):
            return gzip.GzipFile(fileobj=io.BytesIO(start)).read(HEAD_BYTES + 1)
    return start[: HEAD_BYTES + 1]


def closed(start: bytes, encoding: str | None) -> bytes:
    """Text that was cut anywhere, in UTF-8: with its JSON closed, or without its last record."""
    refuse_foreign(start)
    decoder = codecs.getincrementaldecoder(open_text(io.BytesIO(start), encoding).encoding)
    text = decoder("replace").decode(start).lstrip("\ufeff")  # it holds back half a character
    if JSON_START.match(text) and not _is_json(text.lstrip().partition("\n")[0]):
        with suppress(ValueError):
            return to_json(_without_last_item(from_json(text, allow_partial=True)))
    return _whole_records(text).encode(errors="replace")


def _is_json(line: str) -> bool:
    try:
        from_json(line)
    except ValueError:
        return False
    return True


def _without_last_item(value: object) -> object:
    """The cut runs through the last item of the last array."""
    if isinstance(value, dict) and value:
        key = next(reversed(value))
        return value | {key: _without_last_item(value[key])}
    return (value[:-1] or value) if isinstance(value, list) else value


def _whole_records(text: str) -> str:
    """Up to the last line break that is outside quotes."""
    lines = io.StringIO(text, newline="").readlines()
    lines = lines[:-1] or lines
    quotes = sum(line.count('"') for line in lines)
    for end in range(len(lines), max(len(lines) - _QUOTED_LINES, 0), -1):
        if quotes % 2 == 0:
            return "".join(lines[:end])
        quotes -= lines[end - 1].count('"')
    return "".join(lines)
