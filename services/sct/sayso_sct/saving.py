"""Models as plain arrays: their fields as JSON, in one array of bytes.

Saved models must load in every later release. So no field of a saved dataclass is ever renamed or
removed, and a new field's default leaves older models as they were.
"""

from collections.abc import Mapping
from typing import Self

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter


class Saved:
    """For frozen dataclasses of plain values."""

    def to_arrays(self) -> dict[str, NDArray[np.generic]]:
        return {"json": np.frombuffer(TypeAdapter(type(self)).dump_json(self), np.uint8)}

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[np.generic]]) -> Self:
        return TypeAdapter(cls).validate_json(arrays["json"].tobytes())
