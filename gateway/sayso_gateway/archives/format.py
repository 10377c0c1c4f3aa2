"""The archive as a file: a zip of a manifest, a JSON Lines file for each table, and blobs.

Its rows name no team or project, and nothing in it is ever run, unpickled or unpacked to a path.
"""

import io
import zipfile
import zlib
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from datetime import datetime
from typing import IO, Annotated, Any, Literal
from uuid import UUID

from pydantic import BaseModel, Field, ValidationError
from pydantic_core import from_json

from sayso_core.errors import InvalidInputError, TooLargeError, explain_invalid_fields
from sayso_gateway.archives.upgrades import UPGRADES, VERSION, Row, Tables
from sayso_gateway.wire import MAX_ID

MANIFEST = "manifest.json"
MAX_UNPACKED_BYTES = 64 << 30
MAX_RATIO = 250  # at the level used here, deflate packs not even a run of zeros so tightly
MAX_PIECE_BYTES = 32 << 20  # of a row, a blob, the manifest or the zip's directory
COMPRESSION_LEVEL = 1
BATCH_BYTES = 2 << 20
# What zipfile raises for bad bytes. RuntimeError is for encryption and features that it lacks.
UNREADABLE = (
    zipfile.BadZipFile,
    zlib.error,
    EOFError,
    OSError,
    OverflowError,
    RuntimeError,
    ValueError,
)


class Heading(BaseModel):
    """All that every release must agree on."""

    format: Literal["sayso-archive"]
    version: int = Field(ge=1)


class ProjectRow(BaseModel):
    name: str
    multi_label: bool
    revision: int = Field(ge=0, le=MAX_ID)
    mask_imports: bool
    pseudonym_key: UUID


class Manifest(Heading):
    release: str
    created_at: datetime
    project: ProjectRow
    rows: dict[str, Annotated[int, Field(ge=0)]]


def damaged(why: str) -> InvalidInputError:
    return InvalidInputError(f"The archive is damaged: {why}. Nothing was restored.")


class Writer:
    def __init__(self, archive: zipfile.ZipFile) -> None:
        self._zip = archive
        self.rows: dict[str, int] = {}

    def add_blob(self, data: bytes) -> str:
        """Returns the name by which a row refers to it. Vectors and weights hardly compress."""
        name = f"blobs/{len(self._zip.filelist)}"
        self._zip.writestr(name, data, zipfile.ZIP_STORED)
        return name

    def add_table(self, table: str, batches: Iterable[list[bytes]]) -> None:
        self.rows[table] = 0
        with self._zip.open(_member(table), "w", force_zip64=True) as member:
            for lines in batches:
                if max(map(len, lines), default=0) >= MAX_PIECE_BYTES:
                    raise TooLargeError(f"A row of {table} is too large for an archive.")
                member.write(b"\n".join([*lines, b""]))
                self.rows[table] += len(lines)

    def add_manifest(self, **fields: Any) -> None:
        manifest = Manifest(format="sayso-archive", version=VERSION, rows=self.rows, **fields)
        self._zip.writestr(MANIFEST, manifest.model_dump_json(indent=2))
        _check_size(self._zip, MAX_UNPACKED_BYTES)


@contextmanager
def writing(file: IO[bytes]) -> Iterator[Writer]:
    with zipfile.ZipFile(
        file, "w", zipfile.ZIP_DEFLATED, compresslevel=COMPRESSION_LEVEL
    ) as archive:
        yield Writer(archive)


class Reader:
    """Reads an archive from anyone, of this release or an earlier one, in bounded memory."""

    def __init__(self, file: IO[bytes]) -> None:
        size = file.seek(0, io.SEEK_END)
        file.seek(0)
        if file.read(4) != b"PK\x03\x04":
            raise _foreign()
        with _unzipping():
            self._zip = zipfile.ZipFile(_Bounded(file))
        if MANIFEST not in self._zip.NameToInfo:
            raise _foreign()
        _check_size(self._zip, min(MAX_UNPACKED_BYTES, MAX_RATIO * size))
        # Each member can be read once, or a few blobs could stand for terabytes.
        self._unread = dict(self._zip.NameToInfo)
        self.manifest = _manifest(self.blob(MANIFEST))

    def tables(self) -> Tables:
        """The rows as this release has them. They are read as they are asked for."""
        tables: Tables = {table: self._batches(table) for table in self.manifest.rows}
        for version in range(self.manifest.version, VERSION):
            tables = UPGRADES[version](tables)
        return tables

    def blob(self, name: object) -> bytes:
        with self._open(name) as member:
            return _piece(member.read(MAX_PIECE_BYTES))

    def _batches(self, table: str) -> Iterator[list[Row]]:
        count = 0
        with self._open(_member(table)) as member:
            while lines := member.read(BATCH_BYTES):
                lines += _piece(member.readline(MAX_PIECE_BYTES))
                try:
                    rows = from_json(b"[%b]" % lines.strip().replace(b"\n", b","))
                except ValueError:
                    raise damaged("a table is not JSON Lines") from None
                if not all(isinstance(row, dict) for row in rows):
                    raise damaged("a row is not a JSON object")
                count += len(rows)
                yield rows
        if count != self.manifest.rows[table]:
            raise damaged("a table does not have the number of rows that the manifest gives")

    @contextmanager
    def _open(self, name: object) -> Iterator[IO[bytes]]:
        entry = self._unread.pop(name, None) if isinstance(name, str) else None
        if entry is None:
            raise damaged("a part of it is missing")
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise damaged("it has been packed again in another way")
        with _unzipping(), self._zip.open(entry) as member:
            yield member


class _Bounded:
    """A file for zipfile, which reads a whole directory at once and makes objects of it."""

    def __init__(self, file: IO[bytes]) -> None:
        self._read = file.read
        self.seek, self.tell, self.seekable = file.seek, file.tell, file.seekable

    def read(self, size: int = -1, /) -> bytes:
        if size > MAX_PIECE_BYTES:
            raise _oversized()
        return self._read(size)


def _member(table: str) -> str:
    return f"tables/{table}.jsonl"


def _piece(data: bytes) -> bytes:
    if len(data) == MAX_PIECE_BYTES:
        raise _oversized()
    return data


def _oversized() -> InvalidInputError:
    return damaged("a part of it is larger than any that Sayso writes")


def _manifest(content: bytes) -> Manifest:
    try:
        version = Heading.model_validate_json(content).version
    except ValidationError:
        raise _foreign() from None
    if version > VERSION:
        raise InvalidInputError(
            f"The archive is of version {version}, from a newer Sayso; this one reads up to "
            f"version {VERSION}. Upgrade this deployment, and restore it again."
        )
    try:
        return Manifest.model_validate_json(content)
    except ValidationError as error:
        raise damaged(f"in its manifest, {explain_invalid_fields(error.errors())}") from None


def _check_size(archive: zipfile.ZipFile, most: int) -> None:
    """zipfile never yields more of a member than the directory declares."""
    if (unpacked := sum(entry.file_size for entry in archive.filelist)) > most:
        raise TooLargeError(
            f"The archive unpacks to {unpacked >> 20:,} MiB. The limit is "
            f"{MAX_UNPACKED_BYTES >> 30} GiB, and {MAX_RATIO} times its own size."
        )


def _foreign() -> InvalidInputError:
    return InvalidInputError(
        "The file is not an archive of a Sayso project. `sayso archive` makes one, and "
        "`sayso import` reads files of utterances."
    )


@contextmanager
def _unzipping() -> Iterator[None]:
    try:
        yield
    except UNREADABLE:
        raise damaged("it was cut short or changed after it was made") from None
