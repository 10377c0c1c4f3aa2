"""An SVM for one type, with Platt probabilities (section IV of Begeja et al.)."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from sayso_core.errors import ConflictError
from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.platt import Sigmoid, fit_sigmoid
from sayso_feedback.space import FeatureSet, Space
from sayso_feedback.svm import Floats, held_out_margins, train

MAX_JUDGED = 1000
PRESUMED = {"hybrid": 300, "lexical": 100}
PRESUMED_COST = {"hybrid": 0.03, "lexical": 1.0}
COST = 1.0
PRIOR, SPREAD = Sigmoid(3.0, 0.0), Sigmoid(1.0, 1.0)


@dataclass(frozen=True, slots=True)
class Ranking:
    """The SVM's g(x) + b, and the probability of membership, for every row of a Space."""

    margin: Floats
    probability: Floats


def fit(space: Space, judgements: Judgements, features: FeatureSet = "hybrid") -> Ranking:
    """Learn the type from at least one accepted row."""
    if not len(judgements.accepted):
        raise ConflictError("This type has no examples to learn from. Accept an utterance first.")
    random = np.random.default_rng([len(judgements.accepted), len(judgements.rejected)])
    unjudged = np.flatnonzero(judgements.unjudged(len(space)))
    groups = [
        _sample(np.sort(judgements.accepted), MAX_JUDGED, random),
        _sample(np.sort(judgements.rejected), MAX_JUDGED, random),
        _sample(unjudged, PRESUMED[features], random),
    ]
    sizes = [len(group) for group in groups]
    signs = np.repeat(np.array([1, -1, -1], np.float32), sizes)
    costs = np.repeat(np.array([COST, COST, PRESUMED_COST[features]], np.float32), sizes)
    examples = space.features[features].take(np.concatenate(groups))
    svm = train(examples, signs, costs)
    held_out = held_out_margins(examples, signs, costs, svm)
    sigmoid = fit_sigmoid(held_out, signs > 0, costs, PRIOR, SPREAD)
    margin = svm.margins(space.features[features])
    return Ranking(margin, expit(sigmoid.log_odds(margin)))


def _sample(rows: Rows, limit: int, random: np.random.Generator) -> Rows:
    return rows if len(rows) <= limit else random.choice(rows, limit, replace=False)
