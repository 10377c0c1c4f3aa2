"""Large values of a project, kept in PostgreSQL in chunks."""

import hashlib
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import IO

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import NotFoundError

CHUNK_BYTES = 4 << 20
LIFETIME = timedelta(days=1)  # of uploads and downloads


@dataclass(frozen=True)
class StoredFile:
    id: int
    name: str
    size: int
    digest: bytes

    @property
    def chunks(self) -> int:
        return -(-self.size // CHUNK_BYTES)


def save(
    db: Transaction, name: str, content: IO[bytes], *, lifetime: timedelta | None = None
) -> StoredFile:
    """Store all of a seekable file. With a lifetime, it is deleted once that has passed."""
    content.seek(0)
    digest, size = hashlib.sha256(), 0
    while chunk := content.read(CHUNK_BYTES):
        digest.update(chunk)
        size += len(chunk)
    file = StoredFile(db.allocate_ids("file")[0], name, size, digest.digest())
    db.execute(
        """
        INSERT INTO files (project_id, id, name, size, digest, expires_at)
        VALUES (%(project)s, %(id)s, %(name)s, %(size)s, %(digest)s, now() + %(lifetime)s::interval)
        """,
        lifetime=lifetime,
        **vars(file),
    )
    content.seek(0)
    for position, chunk in enumerate(iter(lambda: content.read(CHUNK_BYTES), b"")):
        db.execute(
            """
            INSERT INTO file_chunks (project_id, file_id, position, data)
            VALUES (%(project)s, %(file)s, %(position)s, %(data)b)
            """,
            file=file.id,
            position=position,
            data=chunk,
        )
    return file


def find(db: Transaction, file_id: int) -> StoredFile:
    file = db.first(
        StoredFile,
        "SELECT id, name, size, digest FROM files WHERE project_id = %(project)s AND id = %(id)s",
        id=file_id,
    )
    if file is None:
        raise _gone(file_id)
    return file


def exists(db: Transaction, file_id: int) -> bool:
    query = "SELECT id FROM files WHERE project_id = %(project)s AND id = %(id)s"
    return db.value(query, id=file_id) is not None


def load(db: Transaction, file: StoredFile, destination: IO[bytes]) -> None:
    """Write a stored file to `destination`, a chunk at a time, and rewind that."""
    for position in range(file.chunks):
        destination.write(chunk_of(db, file, position))
    destination.seek(0)


def chunks_of(scope: Scope, file: StoredFile) -> Iterator[bytes]:
    """For a slow reader, who must not hold a connection between chunks."""
    for position in range(file.chunks):
        with transaction(scope) as db:
            chunk = chunk_of(db, file, position)
        yield chunk


def chunk_of(db: Transaction, file: StoredFile, position: int) -> bytes:
    chunk: bytes | None = db.value(
        """
        SELECT data FROM file_chunks
        WHERE project_id = %(project)s AND file_id = %(file)s AND position = %(position)s
        """,
        file=file.id,
        position=position,
    )
    if chunk is None:
        raise _gone(file.id)
    return chunk


def delete(db: Transaction, file_id: int) -> None:
    db.execute("DELETE FROM files WHERE project_id = %(project)s AND id = %(id)s", id=file_id)


def delete_expired(db: Transaction) -> None:
    db.execute("DELETE FROM files WHERE expires_at < now()")


def _gone(file_id: int) -> NotFoundError:
    return NotFoundError(
        f"There is no file {file_id}. Uploads expire, or go with an erasure, so send it again."
    )
