"""How much of a type is still unfound."""

from dataclasses import dataclass

import numpy as np

from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import Ranking
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats


@dataclass(frozen=True, slots=True)
class Estimate:
    """Unjudged utterances of a type, with a 90% interval.

    `membership` is each row's chance of being of the type: 1 if accepted, 0 if rejected.
    `dry` says that the next ten candidates are not expected to hold a member.
    """

    expected: float
    low: int
    high: int
    dry: bool
    membership: Floats


def estimate_unfound(space: Space, judgements: Judgements, ranking: Ranking) -> Estimate:
    """Estimate from a ranking that was fitted to these judgements."""
    unjudged = judgements.unjudged(len(space))
    membership = ranking.probability * unjudged
    expected = float(membership @ space.counts)
    dry = bool(np.sort(membership)[-10:].sum() < 1)
    membership[judgements.accepted] = 1
    high = min(int(3 * expected) + 1, int(space.counts[unjudged].sum()))
    return Estimate(expected, int(expected / 3), high, dry, membership)
