"""Fetching millions of integers without making a Python object of each."""

import numpy as np
from numpy.typing import NDArray

from sayso_core.database import Transaction


def integer_columns(
    db: Transaction, columns: list[str], source: str, /, **parameters: object
) -> NDArray[np.int32]:
    """`SELECT columns FROM source` as an array of shape (columns, rows), in no set order.

    The columns are int4 expressions that are never null.
    """
    packed = " || ".join(f"int4send({column})" for column in columns)
    data = db.value(f"SELECT string_agg({packed}, '') FROM {source}", **parameters)
    rows = np.frombuffer(data or b"", ">i4").reshape(-1, len(columns))
    return rows.T.astype(np.int32, order="C")
