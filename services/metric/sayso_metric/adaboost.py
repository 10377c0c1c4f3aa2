"""Real AdaBoost.MH over term stumps (Schapire and Singer, 2000).

A stump asks whether a row holds one term, and votes on every type according to the answer. Each
round takes the stump that most shrinks Z, the total weight left on the (row, type) pairs.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.examples import Floats

Doubles = NDArray[np.float64]
Indices = NDArray[np.int64]

YES, NO = 0, 1
TINY = np.float32(1e-25)  # weights are kept above this, since subnormal arithmetic is slow


class Stumps(NamedTuple):
    terms: Indices  # (rounds,)
    present: Floats  # (rounds, types): the votes if the row holds the term
    absent: Floats  # (rounds, types)


class Booster:
    """The state between rounds. A round is O(rows x types), plus the terms that it cannot skip."""

    def __init__(self, holders: sparse.csr_array, weights: Floats, smoothing: float) -> None:
        """`holders` is (terms, rows), with at least one term.

        `weights` is (rows, types), positive for a yes and negative for a no, and is overwritten.
        `smoothing`, a share of the total weight, is added to both sides of a vote's ratio.
        """
        self._starts = holders.indptr.astype(np.int64)
        self._rows = holders.indices.astype(np.int32)
        self._weights = weights
        self._smoothing = smoothing

    def run(self, rounds: int) -> Stumps:
        """The next stumps. Of terms with equal Z, the first wins."""
        votes = np.empty((2, rounds, self._weights.shape[1]), np.float32)
        stumps = Stumps(np.empty(rounds, np.int64), votes[0], votes[1])
        _boost(self._starts, self._rows, self._weights, self._smoothing, *stumps)
        return stumps


@njit(cache=True, nogil=True)
def _boost(
    starts: Indices,
    rows: NDArray[np.int32],
    weights: Floats,
    smoothing: float,
    terms: Indices,
    present: Floats,
    absent: Floats,
) -> None:
    n, types = weights.shape
    everyone = np.arange(n).astype(np.int32)
    total, held = np.empty((2, types)), np.empty((2, types))
    factors = np.empty((2, 2, types), np.float32)
    holds = np.zeros(n, np.int64)
    for turn in range(len(terms)):
        _tally(weights, everyone, total)
        term = terms[turn] = _best_term(starts, rows, weights, total)
        holders = rows[starts[term] : starts[term + 1]]
        _tally(weights, holders, held)
        whole = total.sum()
        slack = smoothing * whole
        for t in range(types):
            yes, no = max(total[YES, t] - held[YES, t], 0), max(total[NO, t] - held[NO, t], 0)
            absent[turn, t] = np.log((yes + slack) / (no + slack)) / 2
            present[turn, t] = np.log((held[YES, t] + slack) / (held[NO, t] + slack)) / 2
            for answer, vote in enumerate((absent[turn, t], present[turn, t])):
                factors[answer, YES, t] = np.exp(-vote) / whole
                factors[answer, NO, t] = np.exp(vote) / whole
        for row in holders:
            holds[row] = 1
        for row in range(n):
            _reweigh(weights[row], factors[holds[row], YES], factors[holds[row], NO])
            holds[row] = 0


@njit(cache=True, nogil=True)
def _reweigh(weights: Floats, if_yes: Floats, if_no: Floats) -> None:
    for t in range(len(weights)):
        raised, lowered = max(weights[t] * if_yes[t], TINY), min(weights[t] * if_no[t], -TINY)
        weights[t] = raised if weights[t] > 0 else lowered


@njit(cache=True, nogil=True)
def _tally(weights: Floats, rows: NDArray[np.int32], sums: Doubles) -> None:
    """Each type's weight of yeses and of noes among `rows`."""
    yes, no = sums[YES], sums[NO]
    for t in range(len(yes)):
        yes[t] = no[t] = 0
    for row in rows:
        own = weights[row]
        for t in range(len(own)):
            yes[t] += max(own[t], np.float32(0))
            no[t] -= min(own[t], np.float32(0))


@njit(cache=True, nogil=True)
def _best_term(starts: Indices, rows: NDArray[np.int32], weights: Floats, total: Doubles) -> int:
    """The term with the least Z.

    For one type, Z/2 is at least sqrt(W+ W-) (1 - w+/W+ - w-/W-), where W is the weight of all
    rows and w that of the term's. So a term gains at most a sum over its rows, which does not
    grow with the number of types, and most terms need no closer look.
    """
    n, types = weights.shape
    worth = np.empty((2, types), np.float32)
    unsplit = 0.0
    for t in range(types):
        balance = np.sqrt(total[YES, t] * total[NO, t])
        worth[YES, t] = balance / max(total[YES, t], TINY)
        worth[NO, t] = -balance / max(total[NO, t], TINY)
        unsplit += balance
    stakes = np.empty(n, np.float32)
    for row in range(n):
        stakes[row] = _stake(weights[row], worth[YES], worth[NO])
    held = np.empty((2, types))
    best, least = 0, np.inf
    for term in range(len(starts) - 1):
        holders = rows[starts[term] : starts[term + 1]]
        most_gain = 0.0
        for row in holders:
            most_gain += stakes[row]
        if unsplit - 1.001 * most_gain < least:  # the margin covers rounding in the stakes
            _tally(weights, holders, held)
            half_z = _half_z(held, total)
            if half_z < least:
                best, least = term, half_z
    return best


@njit(cache=True, nogil=True, fastmath=True)
def _stake(weights: Floats, if_yes: Floats, if_no: Floats) -> np.float32:
    stake = np.float32(0)
    for t in range(len(weights)):
        stake += max(weights[t] * if_yes[t], weights[t] * if_no[t])
    return stake


@njit(cache=True, nogil=True, fastmath=True)
def _half_z(held: Doubles, total: Doubles) -> float:
    half_z = 0.0
    for t in range(held.shape[1]):
        yes, no = max(total[YES, t] - held[YES, t], 0.0), max(total[NO, t] - held[NO, t], 0.0)
        half_z += np.sqrt(held[YES, t] * held[NO, t]) + np.sqrt(yes * no)
    return half_z
