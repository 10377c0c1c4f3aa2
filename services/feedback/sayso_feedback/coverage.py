"""How much of a type's traffic is still unfound, and whether it has run dry."""

import math
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import ndtri

from sayso_core.neighbours import serial_blas
from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import Learnt, Ranking, learn
from sayso_feedback.pool import Doubles, Pool
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats
from sayso_feedback.unfound import fitted_network, read_signs

TAIL = 0.05  # on each side of the interval
# Dry: under DRY_YIELD members are expected among the best ROUND, after as many rejections.
ROUND = 10
DRY_YIELD = 0.5

DRAWS = 400
_SCORES = ndtri((np.arange(DRAWS) + 0.5) / DRAWS) / ndtri(1 - TAIL)


@dataclass(frozen=True, slots=True)
class Estimate:
    """The utterances of a type that are in unjudged families, with a 90% interval.

    `expected` is the middle of the estimate: the truth is as often above it as below.
    `dry` says that the next round is not expected to hold a member.
    """

    expected: float
    low: int
    high: int
    dry: bool
    chances: Floats  # by bin
    bin_of: NDArray[np.uint16]

    @property
    def membership(self) -> Floats:
        """Each row's chance of being of the type: 1 if accepted, 0 if rejected, and for the others
        such that their utterances add up to `expected`. Unlike a Ranking's probabilities, which
        are calibrated for candidates, these can be summed over a corpus."""
        return self.chances.take(self.bin_of)


def estimate_unfound(space: Space, judgements: Judgements, ranking: Ranking) -> Estimate:
    """Estimate from a ranking of these judgements, at a cost linear in the size of the Space.

    The estimate is the same for both feature sets: given a lexical ranking, it fits a hybrid one.
    """
    if ranking.features != "hybrid" or judgements.covers(len(space)):
        return estimate_all(space, [judgements])[0]
    return _estimate(space, judgements, ranking.learnt)


def estimate_all(space: Space, types: Sequence[Judgements]) -> list[Estimate]:
    """The same estimates for several types, which share their passes over the Space."""
    learnt = iter(learn(space, [each for each in types if not each.covers(len(space))]))
    return [
        _nothing_unfound(len(space), each)
        if each.covers(len(space))
        else _estimate(space, each, next(learnt))
        for each in types
    ]


def _nothing_unfound(size: int, judgements: Judgements) -> Estimate:
    is_accepted = np.zeros(size, np.uint16)
    is_accepted[judgements.accepted] = 1
    return Estimate(0, 0, 0, True, np.array([0, 1], np.float32), is_accepted)


@serial_blas()
def _estimate(space: Space, judgements: Judgements, learnt: Learnt) -> Estimate:
    pool = Pool(space, judgements, learnt.margin)
    quantiles = fitted_network().quantiles(np.array(read_signs(space, judgements, learnt, pool)))
    members = _draws(quantiles, pool.families.sum())
    # The median of a count is often 0, but that would call every row a certain non-member.
    chances = pool.chances(min(max(members[DRAWS // 2], TAIL * members.mean()), pool.plausible()))
    expected = float(pool.utterances @ chances[: len(pool.utterances)])
    outside = round(TAIL * DRAWS)
    low, high = np.sort(pool.draw_utterances(members, chances))[[outside - 1, -outside]]
    low, high = math.floor(min(low, expected)), math.ceil(max(high, expected))
    dry = len(judgements.rejected) >= ROUND and pool.best(ROUND, chances) < DRY_YIELD
    return Estimate(expected, low, high, dry, chances, pool.bin_of)


def _draws(quantiles: Doubles, most: int) -> Doubles:
    """Evenly likely numbers n of members, in order. Each side of log(1 + n) is half a normal."""
    low, middle, high = quantiles
    logs = middle + _SCORES * np.where(_SCORES < 0, middle - low, high - middle)
    draws: Doubles = np.expm1(logs.clip(0, math.log1p(most)))
    return draws
