"""PostgreSQL's `int[]` to and from NumPy, in its binary form, with no Python object for each item.

That form is big-endian int32 throughout: the dimensions, a flag for nulls, the items' type, the
length, the first index, and then each item after its size in bytes.
"""

import numpy as np
import psycopg
from numpy.typing import ArrayLike, NDArray
from psycopg.adapt import Dumper
from psycopg.pq import Format

from sayso_core.database import Transaction

_INT = psycopg.postgres.types["int4"]
_HEADER = 5


def integer_array(db: Transaction, values: ArrayLike) -> object:
    """A `%(name)b` parameter for a query of this transaction."""
    db.connection.adapters.register_dumper(_Packed, _Dumper)
    items = np.asarray(values, np.int32)
    packed = np.full(_HEADER + 2 * len(items), items.itemsize, ">i4")
    packed[:_HEADER] = 1, 0, _INT.oid, len(items), 1
    packed[_HEADER + 1 :: 2] = items
    return _Packed(packed)


def unpacked(sent: bytes) -> NDArray[np.int32]:
    """The result of `array_send` on an `int[]` of one dimension and no nulls."""
    return np.frombuffer(sent, ">i4")[_HEADER + 1 :: 2].astype(np.int32)


class _Packed(bytes):
    """Tells psycopg that these bytes are an array."""


class _Dumper(Dumper):
    format = Format.BINARY
    oid = _INT.array_oid

    def dump(self, obj: _Packed) -> bytes:
        return bytes(obj)
