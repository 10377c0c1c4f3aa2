"""How much of a type's traffic is still unfound, and whether it has run dry."""

import math
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import expit, ndtri

from sayso_core.neighbours import serial_blas
from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import RIVAL_LOG_ODDS, Ranking, fit
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats
from sayso_feedback.unfound import Doubles, fitted_network, read_signs

TAIL = 0.05  # on each side of the interval
# Given their number, unfound members are best placed by log odds of this many times the margin.
MARGIN_SLOPE = 7.0
# Dry: under DRY_YIELD members are expected among the best ROUND, after as many rejections.
ROUND = 10
DRY_YIELD = 0.5

LEVEL_STEP = 0.1  # rows whose log odds are this close are summed together
SHIFT_STEP = 0.25
CERTAIN = 20.0  # log odds
DRAWS = 400
LARGE_FAMILIES = 64


@dataclass(frozen=True, slots=True)
class Estimate:
    """The utterances of a type that are in unjudged families, with a 90% interval.

    `expected` is the middle of the estimate: the truth is as often above it as below.
    `dry` says that the next round is not expected to hold a member.
    `membership` is each row's chance of being of the type: 1 if accepted, 0 if rejected, and for
    the others such that their utterances add up to `expected`. Unlike a Ranking's probabilities,
    which are calibrated for candidates, these can be summed over a corpus.
    """

    expected: float
    low: int
    high: int
    dry: bool
    membership: Floats


class _Pool:
    """Unjudged families, whose log odds of membership are known up to one common shift."""

    def __init__(self, log_odds: Floats, counts: NDArray[np.int64]) -> None:
        steps = np.rint(log_odds / LEVEL_STEP).astype(np.intp)
        self._level_of, self._counts = steps - steps.min(), counts
        families = np.bincount(self._level_of)
        self._levels = LEVEL_STEP * np.arange(len(families))
        self._shifts = np.arange(-self._levels[-1] - CERTAIN, CERTAIN, SHIFT_STEP)
        chances = expit(self._shifts[:, None] + self._levels)
        self._log_families = np.log(chances @ families)
        self._log_utterances = np.log(chances @ np.bincount(self._level_of, counts))

    def chances(self, members: float) -> Floats:
        """Each family's chance of membership, if about `members` of them are members."""
        by_level = expit(self._levels + self._shift(np.array(members))).astype(np.float32)
        chances: Floats = by_level[self._level_of]
        return chances

    def utterances(self, members: Doubles, chances: Floats) -> Doubles:
        """A draw of the utterances in the member families, for each number of `members`.

        One family may hold thousands of utterances, so those that are both large and in doubt
        under `chances` are drawn in or out whole. The rest count by their chances.
        """
        shifts = self._shift(members)
        means = np.exp(np.interp(shifts, self._shifts, self._log_utterances))
        # The number of members is given, so only differences of size add any doubt.
        excess = self._counts - self._counts.min()
        large = np.flatnonzero(excess)
        doubt = excess[large] ** 2 * chances[large] * (1 - chances[large])
        large = large[np.argsort(-doubt, kind="stable")[:LARGE_FAMILIES]]
        chance = expit(shifts[:, None] + self._levels[self._level_of[large]])
        drawn = np.random.default_rng(0).random(chance.shape) < chance
        totals: Doubles = np.clip(means + (drawn - chance) @ excess[large], 0, self._counts.sum())
        return totals

    def _shift(self, members: Doubles) -> Doubles:
        wanted = np.log(np.maximum(members, 1e-6))
        return np.asarray(np.interp(wanted, self._log_families, self._shifts))


@serial_blas()
def estimate_unfound(space: Space, judgements: Judgements, ranking: Ranking) -> Estimate:
    """Estimate from a ranking of these judgements, at a cost linear in the size of the Space.

    The estimate is the same for both feature sets: given a lexical ranking, it fits a hybrid one.
    """
    membership = np.zeros(len(space), np.float32)
    membership[judgements.accepted] = 1
    unjudged = np.flatnonzero(judgements.unjudged(len(space)))
    if not len(unjudged):
        return Estimate(0, 0, 0, True, membership)
    if ranking.features != "hybrid":
        ranking = fit(space, judgements)

    quantiles = fitted_network().quantiles(np.array(read_signs(space, judgements, ranking)))
    log_odds = MARGIN_SLOPE * ranking.margin
    log_odds[judgements.rivals] += RIVAL_LOG_ODDS
    counts = space.counts[unjudged]
    pool = _Pool(log_odds[unjudged], counts)
    members = _draws(quantiles, len(unjudged))
    # The median of a count is often 0, but that would call every row a certain non-member.
    chances = pool.chances(max(float(np.median(members)), TAIL * members.mean()))
    membership[unjudged] = chances

    expected = min(float((chances * counts).sum()), float(counts.sum()))
    low, high = np.quantile(pool.utterances(members, chances), [TAIL, 1 - TAIL])
    next_round = np.sort(chances)[-ROUND:].sum()
    dry = bool(next_round < DRY_YIELD and len(judgements.rejected) >= ROUND)
    return Estimate(
        expected, math.floor(min(low, expected)), math.ceil(max(high, expected)), dry, membership
    )


def _draws(quantiles: Doubles, most: int) -> Doubles:
    """Evenly likely numbers n of members: log(1 + n) is normal on each side of its median."""
    low, middle, high = quantiles
    scores = ndtri((np.arange(DRAWS) + 0.5) / DRAWS) / ndtri(1 - TAIL)
    logs = middle + scores * np.where(scores < 0, middle - low, high - middle)
    draws: Doubles = np.expm1(np.clip(logs, 0, math.log1p(most)))
    return draws
