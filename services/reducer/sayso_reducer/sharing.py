"""The two costly steps of a reduction, in the form in which other workers can help with them."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from pydantic import TypeAdapter

from sayso_core.jobs.shards import Work
from sayso_core.records.vectors import STORED_TYPE
from sayso_reducer import loaded
from sayso_reducer.analysis import Reduced

_REDUCED = TypeAdapter(list[Reduced])


def _analyse(rules_json: str, texts: Sequence[str]) -> list[Reduced]:
    return list(map(loaded.analyzer(rules_json).reduce, texts))


def _saved(vectors: NDArray[np.float32]) -> bytes:
    np.save(content := io.BytesIO(), vectors.astype(STORED_TYPE))
    return content.getvalue()


ANALYSIS = Work("analysis", _analyse, _REDUCED.dump_json, _REDUCED.validate_json)
ENCODING = Work("encoding", loaded.encode, _saved, lambda saved: np.load(io.BytesIO(saved)))
WORKS: list[Work[Any]] = [ANALYSIS, ENCODING]
