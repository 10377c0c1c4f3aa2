"""Which types take a different share of the routed traffic than before, beyond chance.

Given a type's count in both periods together, its count in one is binomial. That exact test is
made to allow for what real traffic adds to sampling noise:

- Turns of one conversation are not independent, so counts are reduced to effective ones.
- When one type surges, the share of every other falls. A type must also have moved against the
  median type.
- With enough traffic any wobble is significant, so a type must have moved by more than TOLERANCE.
- Many types are tested at once, so the false discovery rate is controlled (Benjamini-Hochberg).
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import betainc

Doubles = NDArray[np.float64]

FALSE_DISCOVERY_RATE = 0.05
TOLERANCE = 1.1  # a ratio of shares
MIN_TYPICAL = 10  # utterances in both periods together, for a type to count towards the median


class Tally(NamedTuple):
    """One period's routed traffic."""

    counts: Doubles  # (types,)
    total: float
    dispersion: Doubles  # (types,): a count's variance over that of independent utterances

    @property
    def shares(self) -> Doubles:
        return self.counts / (self.total or 1)


def tally(routed: sparse.csr_array, weights: Doubles, conversations: NDArray[np.int32]) -> Tally:
    """`routed` is (utterances, types), with an empty row for a declined utterance.

    An utterance stands for `weights` of them. Outside a conversation, its conversation is 0.
    """
    rows = np.arange(len(weights))
    unit_of = np.unique_inverse(np.where(conversations > 0, -conversations, rows)).inverse_indices
    by_unit = sparse.csr_array((weights, (unit_of, rows)), shape=(len(rows), len(rows))) @ routed
    counts, squares = by_unit.sum(axis=0), by_unit.power(2).sum(axis=0)
    # A type that was not seen would have come in runs as the others do.
    usual = squares.sum() / counts.sum() if counts.any() else 1.0
    dispersion = np.divide(squares, counts, out=np.full(len(counts), usual), where=counts > 0)
    return Tally(counts, float(weights @ (np.diff(routed.indptr) > 0)), dispersion)


def directions(now: Tally, earlier: Tally) -> NDArray[np.int8]:
    """For each type, 1 if it rose, -1 if it fell, and 0 if chance could explain its change."""
    if not now.total or not earlier.total:
        return np.zeros(len(now.counts), np.int8)
    typical = _typical_ratio(now, earlier)
    rising = _chance_of_as_many(now, earlier, TOLERANCE * max(typical, 1))
    falling = _chance_of_as_many(earlier, now, TOLERANCE * max(1 / typical, 1))
    changed = _discoveries(2 * np.minimum(rising, falling))
    return (np.where(rising < falling, 1, -1) * changed).astype(np.int8)


def _typical_ratio(now: Tally, earlier: Tally) -> float:
    common = (now.counts + earlier.counts >= MIN_TYPICAL) & (now.counts * earlier.counts > 0)
    if not common.any():
        return 1.0
    return float(np.exp(np.median(np.log(now.shares[common] / earlier.shares[common]))))


def _chance_of_as_many(one: Tally, other: Tally, ratio: float) -> Doubles:
    """The chance of `one` having at least its counts, if its shares were `ratio` times as large."""
    seen, rest = one.counts / one.dispersion, other.counts / other.dispersion
    exposure, other_exposure = ratio * one.total / one.dispersion, other.total / other.dispersion
    return np.where(seen > 0, betainc(seen, rest + 1, exposure / (exposure + other_exposure)), 1)


def _discoveries(p_values: Doubles) -> NDArray[np.bool_]:
    ordered = np.sort(p_values)
    bounds = FALSE_DISCOVERY_RATE * np.arange(1, len(ordered) + 1) / len(ordered)
    passing: NDArray[np.bool_] = p_values <= ordered[ordered <= bounds].max(initial=-1)
    return passing
