"""How well clusters agree with known types (section III.C of Begeja et al.)."""

import math
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike
from scipy import sparse


class Purity(NamedTuple):
    """The paper's two purities, each from 0 to 1."""

    acp: float  # average cluster purity: 1 when no cluster mixes types
    atp: float  # average type purity: 1 when no type is split

    @property
    def overall(self) -> float:
        """The geometric mean, which neither one cluster nor a cluster each can maximise."""
        return math.sqrt(self.acp * self.atp)


def purity(clusters: ArrayLike, types: ArrayLike, counts: ArrayLike) -> Purity:
    """Score parallel arrays of cluster, type and number of utterances.

    Clusters and types may be any numbers or strings, so "other" counts as one cluster. A pair may
    occur more than once. With no utterances both purities are 0.
    """
    utterances = np.asarray(counts, np.float64)
    seen = utterances > 0
    if not seen.any():
        return Purity(0.0, 0.0)
    rows = np.unique_inverse(np.asarray(clusters)[seen]).inverse_indices
    columns = np.unique_inverse(np.asarray(types)[seen]).inverse_indices
    table = sparse.csr_array((utterances[seen], (rows, columns)))
    squares = table.power(2)
    acp, atp = ((squares.sum(axis) / table.sum(axis)).sum() / table.sum() for axis in (1, 0))
    return Purity(float(acp), float(atp))
