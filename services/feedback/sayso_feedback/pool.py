"""A corpus's families in bins by margin, so that one pass over them serves a whole estimate."""

from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy.special import expit

from sayso_feedback.judgements import ACCEPTED, OPEN, RIVAL, Judgements, States
from sayso_feedback.learner import RIVAL_LOG_ODDS
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats

Doubles = NDArray[np.float64]

# Given their number, unfound members are best placed by log odds of this many times the margin.
MARGIN_SLOPE = 7.0
STEPS = 60  # bins to a unit of margin
REACH = 2  # margins further from 0 are in the outermost bins
LEVELS = 2 * REACH * STEPS
SHIFTS = np.arange(-36, 36, 0.25)  # from no member among millions, to no other family
LARGE_FAMILIES = 64

_MARGINS = (np.arange(LEVELS) + 0.5) / STEPS - REACH
_LOG_ODDS = np.add.outer([0, RIVAL_LOG_ODDS], MARGIN_SLOPE * _MARGINS).ravel()
UNJUDGED = len(_LOG_ODDS)  # the bins of OPEN and RIVAL families come first


class _Totals(NamedTuple):
    """The logarithms of the expected members at each of SHIFTS."""

    families: Doubles
    utterances: Doubles


class Pool:
    """The unjudged families have log odds of membership that are known up to one common shift."""

    def __init__(self, space: Space, judgements: Judgements, margin: Floats) -> None:
        """There must be an unjudged family."""
        self._space, self.states = space, judgements.states(len(space))
        self.bin_of, sums = _binned(margin, self.states, space.counts)
        self.families, self.utterances = sums[:UNJUDGED].T
        self._totals = _Totals(*np.log(sums[:UNJUDGED].T @ _chances_by_shift()))

    def over(self, margin: float, state: int = OPEN) -> float:
        """How many OPEN or RIVAL families have at least this margin."""
        assert state in (OPEN, RIVAL)
        first = state * LEVELS + round((margin + REACH) * STEPS)
        return float(self.families[first : (state + 1) * LEVELS].sum())

    def plausible(self) -> float:
        """The most members that can be expected: every OPEN family, but few of the rivals."""
        return self.over(-REACH) + float(expit(RIVAL_LOG_ODDS)) * self.over(-REACH, RIVAL)

    def chances(self, members: float) -> Floats:
        """The chance of membership in each bin, if about `members` unjudged families belong."""
        chances = np.zeros((ACCEPTED + 1) * LEVELS, np.float32)
        chances[:UNJUDGED] = expit(_LOG_ODDS + self._shift(np.array(members)))
        chances[ACCEPTED * LEVELS :] = 1
        return chances

    def best(self, count: int, chances: Floats) -> float:
        """The members expected among the `count` most probable unjudged families."""
        order = _most_probable_first()
        taken = np.diff(np.minimum(np.cumsum(self.families[order]), count), prepend=0)
        return float(taken @ chances[order])

    def draw_utterances(self, members: Doubles, chances: Floats) -> Doubles:
        """A draw of the utterances in the member families, for each number of `members`.

        One family may hold thousands of utterances, so those that are both large and in doubt
        under `chances` are drawn in or out whole. The rest count by their chances.
        """
        shifts = self._shift(members)
        means = np.exp(np.interp(shifts, SHIFTS, self._totals.utterances))
        # The number of members is given, so only differences of size add any doubt.
        rows, excess = self._space.larger_than_least
        bins = self.bin_of[rows]
        doubt = (chances * (1 - chances)).take(bins) * excess**2
        large = np.argpartition(-doubt, min(LARGE_FAMILIES, len(rows)) - 1)[:LARGE_FAMILIES]
        large = np.sort(large[doubt[large] > 0])
        against = np.outer(np.exp(-shifts), np.exp(-_LOG_ODDS[bins[large]]))
        chance = 1 / (1 + against)
        drawn = _uniform(len(members))[:, : len(large)] < chance
        totals: Doubles = means + (drawn - chance) @ excess[large]
        return totals.clip(0, self.utterances.sum())

    def _shift(self, members: Doubles) -> Doubles:
        wanted = np.log(np.maximum(members, 1e-6))
        return np.asarray(np.interp(wanted, self._totals.families, SHIFTS))


@cache
def _chances_by_shift() -> Doubles:
    return np.asarray(expit(_LOG_ODDS[:, None] + SHIFTS))


@cache
def _most_probable_first() -> NDArray[np.intp]:
    return np.argsort(-_LOG_ODDS, kind="stable")


@cache
def _uniform(draws: int) -> Doubles:
    return np.random.default_rng(0).random((draws, LARGE_FAMILIES))


@njit(cache=True, nogil=True)
def _binned(
    margin: Floats, states: States, counts: NDArray[np.int64]
) -> tuple[NDArray[np.uint16], Doubles]:
    """Each family's bin, and the families and the utterances in each bin."""
    bin_of = np.empty(len(margin), np.uint16)
    for row in range(len(margin)):
        level = np.int32((margin[row] + np.float32(REACH)) * np.float32(STEPS))
        bin_of[row] = states[row] * LEVELS + min(max(level, 0), LEVELS - 1)
    sums = np.zeros(((ACCEPTED + 1) * LEVELS, 2), np.int64)
    for row in range(len(margin)):
        sums[bin_of[row], 0] += 1
        sums[bin_of[row], 1] += counts[row]
    return bin_of, sums.astype(np.float64)
