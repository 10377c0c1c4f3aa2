"""Real AdaBoost.MH over term stumps (Schapire and Singer, 2000).

A stump asks whether a row holds one term, and votes on every type according to the answer. Each
round takes the stump that most shrinks Z, the total weight left on the (row, type) pairs.

The rows without the term are all reweighed alike, so that goes into a scale for each type, and only
the term's holders are touched. That keeps the sums of the commonest terms cheap to maintain, and a
bound rules out most of the others.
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
MAX_SCALE = 1e4  # past this the sums are made again, before their rounding errors can matter
ROWS_A_COMMON_TERM = 6  # at 25,000 rows, 24 takes twice as long


class Stumps(NamedTuple):
    terms: Indices  # (rounds,)
    present: Floats  # (rounds, types): the votes if the row holds the term
    absent: Floats  # (rounds, types)


class Lists(NamedTuple):
    """The entries of each row of a sparse matrix."""

    starts: Indices
    entries: NDArray[np.int32]

    @classmethod
    def of(cls, matrix: sparse.csr_array) -> "Lists":
        return cls(matrix.indptr.astype(np.int64), matrix.indices.astype(np.int32))


class Weights(NamedTuple):
    """A pair's weight is its `stored` one times its type's `scale`. The sums are of stored ones."""

    stored: Floats  # (rows, types), positive for a yes and negative for a no
    scale: Doubles  # (2, types)
    total: Doubles  # (2, types)
    common: Doubles  # (common terms, 2, types)


class Booster:
    """The state between rounds. A round is O(rows x types), plus the terms that it cannot skip."""

    def __init__(self, holders: sparse.csr_array, weights: Floats, smoothing: float) -> None:
        """`holders` is (terms, rows), with at least one term, and best with the commonest first.

        `weights` is (rows, types), positive for a yes and negative for a no, and is overwritten.
        `smoothing`, a share of the total weight, is added to both sides of a vote's ratio.
        """
        rows, types = weights.shape
        common = holders[: rows // ROWS_A_COMMON_TERM]
        self._holders, self._common_terms = Lists.of(holders), Lists.of(common.T.tocsr())
        scale, total = np.ones((2, 2, types))
        self._weights = Weights(weights, scale, total, np.empty((common.shape[0], 2, types)))
        self._smoothing = smoothing
        _start_afresh(self._holders, self._weights)

    def run(self, rounds: int) -> Stumps:
        """The next stumps. Of terms with equal Z, the first wins."""
        votes = np.empty((2, rounds, self._weights.stored.shape[1]), np.float32)
        stumps = Stumps(np.empty(rounds, np.int64), votes[0], votes[1])
        _boost(self._holders, self._common_terms, self._weights, self._smoothing, stumps)
        return stumps


@njit(cache=True, nogil=True)
def _boost(
    holders: Lists, common_terms: Lists, weights: Weights, smoothing: float, stumps: Stumps
) -> None:
    stored, scale, total, _ = weights
    held, factors = np.empty_like(total), np.empty(total.shape, np.float32)
    for turn in range(len(stumps.terms)):
        term = stumps.terms[turn] = _best_term(holders, weights)
        rows = _entries(holders, term)
        _tally(stored, rows, held)
        whole = 0.0
        for t in range(total.shape[1]):
            whole += scale[YES, t] * total[YES, t] + scale[NO, t] * total[NO, t]
        slack, is_stale = smoothing * whole, False
        for t in range(total.shape[1]):
            yes, no = scale[YES, t], scale[NO, t]
            present = _vote(yes * held[YES, t], no * held[NO, t], slack)
            absent = _vote(
                yes * (total[YES, t] - held[YES, t]), no * (total[NO, t] - held[NO, t]), slack
            )
            stumps.present[turn, t], stumps.absent[turn, t] = present, absent
            factors[YES, t], factors[NO, t] = np.exp(absent - present), np.exp(present - absent)
            scale[YES, t], scale[NO, t] = yes * np.exp(-absent) / whole, no * np.exp(absent) / whole
            is_stale |= max(scale[YES, t], scale[NO, t]) > MAX_SCALE
        _reweigh(rows, factors, common_terms, weights)
        if is_stale:
            _start_afresh(holders, weights)


@njit(cache=True, nogil=True)
def _vote(yes: float, no: float, slack: float) -> float:
    return float(np.log((max(yes, 0) + slack) / (max(no, 0) + slack)) / 2)


@njit(cache=True, nogil=True)
def _entries(lists: Lists, row: int) -> NDArray[np.int32]:
    return lists.entries[lists.starts[row] : lists.starts[row + 1]]


@njit(cache=True, nogil=True)
def _start_afresh(holders: Lists, weights: Weights) -> None:
    """Move the scales into the stored weights, and add those up again."""
    stored, scale, total, common = weights
    for own in stored:
        for t in range(len(own)):
            own[t] = _times(own[t], np.float32(scale[YES, t]), np.float32(scale[NO, t]))
    scale[:] = 1
    _tally(stored, np.arange(len(stored)).astype(np.int32), total)
    for term in range(len(common)):
        _tally(stored, _entries(holders, term), common[term])


@njit(cache=True, nogil=True)
def _reweigh(
    rows: NDArray[np.int32], factors: Floats, common_terms: Lists, weights: Weights
) -> None:
    """Multiply these rows' stored weights, and carry the change into the sums."""
    stored, _, total, common = weights
    change = np.empty_like(total)
    for row in rows:
        own = stored[row]
        for t in range(len(own)):
            before = np.float64(own[t])
            own[t] = _times(own[t], factors[YES, t], factors[NO, t])
            change[YES, t] = own[t] - before if before > 0 else 0
            change[NO, t] = 0 if before > 0 else before - own[t]
        _add(change, total)
        for term in _entries(common_terms, row):
            _add(change, common[term])


@njit(cache=True, nogil=True, inline="always")
def _times(weight: np.float32, if_yes: np.float32, if_no: np.float32) -> np.float32:
    raised, lowered = max(weight * if_yes, TINY), min(weight * if_no, -TINY)
    return raised if weight > 0 else lowered


@njit(cache=True, nogil=True, inline="always")
def _add(change: Doubles, sums: Doubles) -> None:
    for side in (YES, NO):
        for t in range(sums.shape[1]):
            sums[side, t] += change[side, t]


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
def _best_term(holders: Lists, weights: Weights) -> int:
    """The term with the least Z.

    For one type, Z/2 is at least sqrt(W+ W-) (1 - w+/W+ - w-/W-), where W is the weight of all
    rows and w that of the term's. So a term gains at most a sum over its rows, which does not
    grow with the number of types, and most terms need no closer look.
    """
    stored, scale, total, common = weights
    n, types = stored.shape
    mean_scale, worth = np.empty(types), np.empty((2, types), np.float32)
    unsplit = 0.0
    for t in range(types):
        mean_scale[t] = np.sqrt(scale[YES, t] * scale[NO, t])
        balance = mean_scale[t] * np.sqrt(max(total[YES, t] * total[NO, t], 0))
        worth[YES, t] = balance / max(total[YES, t], TINY)
        worth[NO, t] = -balance / max(total[NO, t], TINY)
        unsplit += balance
    stakes = np.empty(n, np.float32)
    for row in range(n):
        stakes[row] = _stake(stored[row], worth[YES], worth[NO])
    held = np.empty((2, types))
    best, least = 0, np.inf
    for term in range(len(holders.starts) - 1):
        if term < len(common):
            half_z = _half_z(common[term], total, mean_scale)
        else:
            most_gain = 0.0
            for at in range(holders.starts[term], holders.starts[term + 1]):
                most_gain += stakes[holders.entries[at]]
            if unsplit - 1.001 * most_gain >= least:  # the margin covers rounding in the stakes
                continue
            _tally(stored, _entries(holders, term), held)
            half_z = _half_z(held, total, mean_scale)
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
def _half_z(held: Doubles, total: Doubles, mean_scale: Doubles) -> float:
    half_z = 0.0
    for t in range(held.shape[1]):
        inside = held[YES, t] * held[NO, t]
        outside = (total[YES, t] - held[YES, t]) * (total[NO, t] - held[NO, t])
        half_z += mean_scale[t] * (np.sqrt(max(inside, 0.0)) + np.sqrt(max(outside, 0.0)))
    return half_z
