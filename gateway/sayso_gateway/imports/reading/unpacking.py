"""Get at a file's bytes: undo gzip within the limits, and refuse what Sayso does not read."""

import gzip
import io
import re
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import BinaryIO

from sayso_core.errors import InvalidInputError, SaysoError, TooLargeError
from sayso_gateway.imports.reading.limits import MAX_FILE_BYTES, MAX_UNPACKED_BYTES

SAVE_AS = "Save the utterances as CSV, xlsx, JSON or plain text."

GZIP = b"\x1f\x8b"
_FOREIGN = {
    rb"\xd0\xcf\x11\xe0": "an old Office file (.xls or .doc), or a workbook with a password",
    rb"%PDF-": "a PDF document",
    rb"\{\\rtf": "a rich text document",
    rb"(?i)(\xef\xbb\xbf)?\s*<(\?xml|!doctype|html|table)\b": "an HTML or XML document",
    rb"\s*```\w*\s*\n": "a Markdown code block, whose ``` lines must be removed",
    rb"PAR1\x15": "a Parquet file",
    rb"SQLite format 3\0": "a SQLite database",
    rb"\x89PNG|\xff\xd8\xff|GIF8[79]a": "an image",
    rb"(?s)RIFF....WAVE|ID3[\2-\4]|OggS\0|fLaC": "a recording, not a transcript",
    rb"(?s)\x1f\x8b|BZh\d1AY|\xfd7zXZ|7z\xbc\xaf|Rar!\x1a|\x28\xb5\x2f\xfd|.{257}ustar[\0 ]": (
        "an archive, which must be unpacked first"
    ),
}


@contextmanager
def unpacked(file: BinaryIO) -> Iterator[BinaryIO]:
    """The file itself or, if it is gzipped, a temporary file of its content."""
    size = file.seek(0, io.SEEK_END)
    if size > MAX_FILE_BYTES:
        raise TooLargeError(
            f"The file has {size:,} bytes, and the limit is {MAX_FILE_BYTES:,}. Split or gzip it."
        )
    if not first_bytes(file).startswith(GZIP):
        yield file
        return
    with tempfile.TemporaryFile() as content:
        for block in _gunzip(file):
            content.write(block)
        yield content


def first_bytes(file: BinaryIO) -> bytes:
    """Enough of the start of a file to tell its kind. Leaves the file rewound."""
    file.seek(0)
    start = file.read(512)
    file.seek(0)
    return start


def refuse_foreign(start: bytes) -> None:
    """Raise if the first bytes are those of a well-known format that Sayso does not read."""
    for signature, kind in _FOREIGN.items():
        if re.match(signature, start):
            raise InvalidInputError(f"The file is {kind}. {SAVE_AS}")


@contextmanager
def damage_reported() -> Iterator[None]:
    """Around the reading of a zip, which is also what a workbook is."""
    try:
        yield
    except (SaysoError, MemoryError):
        raise
    except Exception as error:  # zipfile and openpyxl let through whatever their parsers raise
        raise InvalidInputError(
            f"The file is a damaged workbook or zip archive, or was cut short ({error!r:.200}). "
            "Copy it again, or save it again from the program that made it."
        ) from error


def _gunzip(file: BinaryIO) -> Iterator[bytes]:
    try:
        with gzip.GzipFile(fileobj=file, mode="rb") as stream:
            while block := stream.read(1 << 20):
                if stream.tell() > MAX_UNPACKED_BYTES:
                    raise TooLargeError(
                        f"The file unpacks to more than {MAX_UNPACKED_BYTES:,} bytes. Split it."
                    )
                yield block
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise InvalidInputError(
            f"The gzip file is damaged or cut short ({error}). Copy or compress it again."
        ) from error
