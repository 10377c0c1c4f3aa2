"""Named arrays as a stored file: NumPy's own format, never a pickle."""

from collections.abc import Mapping
from tempfile import SpooledTemporaryFile
from typing import Any

import numpy as np
from numpy.typing import NDArray

from sayso_core import files
from sayso_core.database import Transaction

Arrays = Mapping[str, NDArray[Any]]

IN_MEMORY_BYTES = 64 << 20


def save_arrays(db: Transaction, name: str, arrays: Arrays) -> int:
    """Returns the file's id."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as content:
        np.savez(content, allow_pickle=False, **arrays)
        return files.save(db, name, content).id


def load_arrays(db: Transaction, file_id: int, *names: str) -> Arrays:
    """All of a file's arrays, or only those named."""
    with SpooledTemporaryFile(IN_MEMORY_BYTES) as content:
        files.load(db, files.find(db, file_id), content)
        stored = np.load(content)
        return {name: stored[name] for name in names or stored}
