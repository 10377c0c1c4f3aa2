"""Sentence vectors: the stored ones of a project, and new ones from the reducer."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction
from sayso_core.rpc import stubs
from sayso_core.v1.reducer_pb2 import EncodeRequest

Float = TypeVar("Float", np.float16, np.float32)

KEY_TYPE = np.dtype("<i8")
STORED_TYPE = np.dtype("<f2")
WIRE_TYPE = np.dtype("<f4")


def stored_keys(db: Transaction, encoder: str) -> dict[int, NDArray[np.int64]]:
    """The keys in each chunk of the project's vectors, by the chunk's id."""
    chunks = db.execute(
        """
        SELECT id, keys FROM vector_chunks
        WHERE project_id = %(project)s AND encoder = %(encoder)s
        """,
        encoder=encoder,
    )
    return {chunk: np.frombuffer(keys, KEY_TYPE) for chunk, keys in chunks}


def all_stored_keys(db: Transaction, encoder: str) -> NDArray[np.int64]:
    return np.concatenate([np.empty(0, np.int64), *stored_keys(db, encoder).values()])


def load_vectors(db: Transaction, encoder: str, keys: NDArray[np.int64]) -> NDArray[np.float32]:
    """A unit row for each key. Only the chunks that hold one are fetched, one at a time."""
    return _load(db, encoder, keys, np.float32)


def load_halves(db: Transaction, encoder: str, keys: NDArray[np.int64]) -> NDArray[np.float16]:
    """The same values as they are stored, in half the memory."""
    return _load(db, encoder, keys, np.float16)


def _load(
    db: Transaction, encoder: str, keys: NDArray[np.int64], kind: type[Float]
) -> NDArray[Float]:
    vectors = np.empty((0, 0), kind)
    if not len(keys):
        return vectors
    chunks = stored_keys(db, encoder)
    held = np.concatenate(list(chunks.values()))
    order, by_key = np.argsort(held), np.argsort(keys)
    positions = np.empty_like(by_key)
    positions[by_key] = order[held[order].searchsorted(keys[by_key])]  # in order, for the cache
    assert np.array_equal(held[positions], keys), "vectors are stored before their families"

    by_position = np.argsort(positions)
    positions = positions[by_position]
    start = 0
    for chunk, chunk_keys in chunks.items():
        first, last = np.searchsorted(positions, [start, start + len(chunk_keys)])
        if first < last:
            data = db.value(
                "SELECT vectors FROM vector_chunks WHERE project_id = %(project)s AND id = %(id)s",
                id=chunk,
            )
            rows = np.frombuffer(data, STORED_TYPE).reshape(len(chunk_keys), -1)
            if not vectors.size:
                vectors = np.empty((len(keys), rows.shape[1]), kind)
            vectors[by_position[first:last]] = rows[positions[first:last] - start]
        start += len(chunk_keys)
    return vectors


def add_vectors(
    db: Transaction, encoder: str, keys: Sequence[int], vectors: NDArray[np.float32]
) -> None:
    db.execute(
        """
        INSERT INTO vector_chunks (project_id, id, encoder, keys, vectors)
        VALUES (%(project)s, %(id)s, %(encoder)s, %(keys)b, %(vectors)b)
        """,
        id=db.allocate_ids("vector_chunk")[0],
        encoder=encoder,
        keys=np.array(keys, KEY_TYPE).tobytes(),
        vectors=vectors.astype(STORED_TYPE).tobytes(),
    )


def encode(encoder: str, texts: Sequence[str]) -> NDArray[np.float32]:
    """Vectors of one or more new texts, comparable with those stored under `encoder`."""
    reply = stubs.reducer().Encode(EncodeRequest(encoder=encoder, texts=texts))
    return np.frombuffer(reply.vectors, WIRE_TYPE).reshape(len(texts), -1)
