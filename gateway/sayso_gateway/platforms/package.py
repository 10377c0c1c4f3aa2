"""A bot's files in a zip, read within limits and never unpacked to disk."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import IO

from pydantic_core import to_json

from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import limits
from sayso_gateway.imports.reading.decoding import TextFile, open_text
from sayso_gateway.imports.reading.unpacking import damage_reported
from sayso_gateway.platforms.documents import Model, check_bot_file, read_json, whole_text
from sayso_gateway.platforms.paths import may_be_a_bots

_ENTRY = b"PK\x01\x02"  # begins each file's record in a zip's directory


class Package:
    """The files that may be a bot's, by path. A zip inside the zip counts as a folder."""

    def __init__(self, file: IO[bytes], encoding: str | None) -> None:
        self._encoding = encoding
        self._members: dict[str, tuple[zipfile.ZipFile, zipfile.ZipInfo]] = {}
        self._size = self._count = 0
        plausible = limits.MAX_BOT_RATIO * file.seek(0, io.SEEK_END)
        self._limit = min(limits.MAX_BOT_BYTES, max(plausible, limits.BOT_RATIO_FROM_BYTES))
        self._enter(file, "")
        for path in [path for path in self._members if path.lower().endswith(".zip")]:
            with self.reading(path):
                self._enter(io.BytesIO(self._bytes(path)), f"{path}/")
        self.paths = sorted(self._members)

    def matching(self, pattern: re.Pattern[str]) -> list[re.Match[str]]:
        return [found for path in self.paths if (found := pattern.fullmatch(path))]

    def text(self, path: str) -> TextFile:
        return open_text(io.BytesIO(self._bytes(path)), self._encoding)

    def json(self, path: str, shape: type[Model]) -> Model:
        with self.reading(path):
            return read_json(whole_text(self.text(path)), shape)

    @contextmanager
    def reading(self, path: str) -> Iterator[None]:
        """Whatever is wrong in the block is reported under the file's path."""
        try:
            yield
        except (ConflictError, InvalidInputError, TooLargeError) as error:
            raise type(error)(f"{path[-200:]}: {error}") from error

    def _enter(self, file: IO[bytes], folder: str) -> None:
        """Refuse by the sizes that the archive declares, beyond which zipfile unpacks nothing."""
        archive = open_zip(file)
        self._count += len(archive.filelist)
        _check_count(self._count)
        for member in archive.filelist:
            path = unicodedata.normalize("NFC", member.filename.replace("\\", "/"))
            if may_be_a_bots(path):
                self._members[folder + path] = archive, member
                self._size += member.file_size
        if self._size > self._limit:
            raise TooLargeError(
                f"The zip unpacks to {self._size:,} bytes, and the limit for a file of its size "
                f"is {self._limit:,}. Leave out all but the bot's own files."
            )

    def _bytes(self, path: str) -> bytes:
        if path not in self._members:
            raise InvalidInputError("The zip lacks this file. Export the bot again.")
        archive, member = self._members[path]
        check_bot_file(member.file_size)
        if member.flag_bits & 1:
            raise InvalidInputError("The zip has a password. Make it again without one.")
        # zipfile unpacks a block of bzip2 or LZMA whole, whatever size was declared for it.
        if member.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise InvalidInputError("The zip has an unusual compression. Make it with Deflate.")
        with damage_reported(), archive.open(member) as content:
            return content.read(member.file_size + 1)


def open_zip(file: IO[bytes]) -> zipfile.ZipFile:
    """It holds nothing open but `file`. zipfile lists every entry, so they are counted first."""
    file.seek(0)
    _check_count(sum(block.count(_ENTRY) for block in iter(lambda: file.read(1 << 20), b"")))
    with damage_reported():
        return zipfile.ZipFile(file)


def _check_count(files: int) -> None:
    if files > limits.MAX_BOT_FILES:
        raise TooLargeError(f"The zip holds more than {limits.MAX_BOT_FILES:,} files.")


@contextmanager
def writing_package(output: IO[bytes]) -> Iterator[Callable[[str, object], None]]:
    """A function that adds a JSON file. Entries have no date, so the same bot is the same bytes."""
    with zipfile.ZipFile(output, "w") as archive:

        def add(path: str, content: object) -> None:
            entry = zipfile.ZipInfo(path)
            entry.external_attr = 0o644 << 16
            archive.writestr(entry, to_json(content, indent=2), zipfile.ZIP_DEFLATED, 1)

        yield add
