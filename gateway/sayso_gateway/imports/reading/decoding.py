"""Turn a file's bytes into text that PostgreSQL can store."""

import codecs
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import BinaryIO

import chardet

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading.limits import MAX_RECORD_LENGTH
from sayso_gateway.imports.reading.unpacking import SAVE_AS

BLOCK_BYTES = 1 << 18
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")

# Bytes that do not decode become a lone surrogate, which is then reported with its line.
_MARK_ERRORS = "sayso-mark"
codecs.register_error(_MARK_ERRORS, lambda error: ("\udc80", getattr(error, "end", 0)))


@dataclass(frozen=True)
class TextFile:
    """A file that can be read as text from the start any number of times, one at a time."""

    file: BinaryIO
    encoding: str

    def blocks(self) -> Iterator[str]:
        """The text in pieces, with no byte-order mark, NUL or lone surrogate."""
        self.file.seek(0)
        decoder = codecs.getincrementaldecoder(self.encoding)(_MARK_ERRORS)
        line, at_start, data = 1, True, b"start"
        while data:
            data = self.file.read(BLOCK_BYTES)
            try:
                block = decoder.decode(data, final=not data)
            except UnicodeError:
                raise self._not_text(line) from None
            if at_start:
                block, at_start = block.lstrip("\ufeff"), False
            if (bad := _find_unstorable(block)) is not None:
                raise self._not_text(line + block.count("\n", 0, bad), nul=block[bad] == "\0")
            line += block.count("\n")
            if block:
                yield block

    def line_blocks(self) -> Iterator[list[str]]:
        """The lines with their endings, many at a time. Only CR, LF and CRLF end a line."""
        count, unfinished = 0, ""
        for block in self.blocks():
            lines = io.StringIO(unfinished + block, newline="").readlines()
            if len(lines[0]) > MAX_RECORD_LENGTH:
                raise TooLargeError(
                    f"Line {count + 1:,} is longer than {MAX_RECORD_LENGTH:,} characters. "
                    "Put each utterance or conversation on a line of its own."
                )
            unfinished = "" if lines[-1].endswith("\n") else lines.pop()
            count += len(lines)
            yield lines
        if unfinished:
            yield [unfinished]

    def _not_text(self, line: int, nul: bool = False) -> InvalidInputError:
        found = "a NUL character" if nul else f"bytes that are not {self.encoding} text"
        return InvalidInputError(
            f"Line {line:,} holds {found}. Mend the line or, if the file is in another encoding, "
            "name that with --encoding."
        )


def open_text(file: BinaryIO, encoding: str | None) -> TextFile:
    """The file as text, in the given encoding or the one that chardet finds."""
    if encoding is None:
        encoding = chardet.detect(
            _telling_bytes(file),
            max_bytes=3 * BLOCK_BYTES,
            encoding_era=chardet.EncodingEra.MODERN_WEB,
            prefer_superset=True,
            compat_names=False,
        )["encoding"]
    if encoding is None:
        raise InvalidInputError(f"The file holds binary data, not text. {SAVE_AS}")
    return TextFile(file, encoding)


def check_storable(text: str, place: str, number: int | None = None) -> None:
    """For text that came through escapes, which can spell what no file's own text may hold."""
    if (index := _find_unstorable(text)) is not None:
        where = place if number is None else f"{place} {number:,}"
        raise InvalidInputError(
            f"{where} holds a NUL or half of a character (\\u{ord(text[index]):04x}), as when an "
            "emoji is cut in two. Remove it."
        )


def _find_unstorable(text: str) -> int | None:
    """Where the first NUL or lone surrogate is, if there is one."""
    if text.isascii() and "\0" not in text:
        return None
    found = _UNSTORABLE.search(text)
    return found.start() if found else None


def _telling_bytes(file: BinaryIO) -> bytes:
    """A stretch of the file around its first byte beyond ASCII, however late that comes."""
    file.seek(0)
    before = b""
    while (block := file.read(BLOCK_BYTES)) and block.isascii():
        before = before or block
    return before + block + file.read(3 * BLOCK_BYTES)
