"""How many families of a type are unfound, predicted from the state of the search for them.

Candidates are not a random sample, so no count follows from them without assumptions. The
assumption here is that this type behaves like those on which the weights were fitted: simulated
searches whose true remainder was known. docs/feedback-method.md gives the evidence and the limits.
"""

import json
import math
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numba import njit

from sayso_feedback.judgements import ACCEPTED, OPEN, RIVAL, Judgements, Rows, States
from sayso_feedback.learner import Learnt
from sayso_feedback.pool import Doubles, Pool
from sayso_feedback.space import Space
from sayso_feedback.svm import DENSE_UNIT, Floats, Indices

WEIGHTS_FILE = "unfound_weights.json"
MAX_EXAMINED = 1000  # accepted rows whose neighbourhoods are looked at
MAX_WITHHELD = 64
SAME_PHRASING = 0.75  # a cosine
MISSED_MARGIN = -0.6  # under this, a member would have been among the last to be shown
LONELY_SHARE = 0.3


class Signs(NamedTuple):
    """What the count is predicted from. Counts are log(1 + n); the rest are shares or cosines."""

    # How far the search has come.
    accepted: float
    rejected: float
    rejected_share: float
    # What the SVM still sees, among unjudged rows that are no rivals.
    over_minus_08: float
    over_minus_04: float
    over_minus_02: float
    over_0: float
    over_02: float
    rival_share: float  # of the rows over -0.4
    rejected_margin: float  # their mean
    # Phrasings that the others would not have led to suggest more of their kind. Each is withheld
    # whole, since its variants would vouch for each other.
    withheld_margin: float
    missed: float
    support: float  # the product of its features with those of the nearest other phrasing
    lonely: float  # accepted rows with under LONELY_SHARE of their links to accepted ones
    least_typical: float
    # The shape of what has been found.
    tightness: float
    open_link_share: float  # of the links from accepted rows, those to unjudged ones
    # Near-duplicates link to and vouch for each other, so that a half-found type looks complete.
    phrasings: float  # accepted rows, with a set of near-duplicates counted once
    repeated_share: float  # of all the rows, those that have a near-duplicate
    # Exact repeats betray repetitive traffic even where its variants are too padded to look alike.
    said_again: float  # of the accepted rows, those with more utterances than the least


class Network(NamedTuple):
    """Quantile regression: a linear map plus one tanh layer, from signs followed by a 1."""

    linear: Doubles  # (signs + 1, 3)
    hidden: Doubles  # (signs + 1, units)
    output: Doubles  # (units, 3)

    def quantiles(self, signs: Doubles) -> Doubles:
        """The low, middle and high log(1 + unfound families), for signs along the last axis."""
        inputs = np.concatenate([signs, np.ones((*signs.shape[:-1], 1))], axis=-1)
        return np.sort(inputs @ self.linear + np.tanh(inputs @ self.hidden) @ self.output)


@cache
def fitted_network() -> Network:
    weights = json.loads(files("sayso_feedback").joinpath(WEIGHTS_FILE).read_bytes())
    return Network(*(np.array(weights[name]) for name in Network._fields))


def read_signs(space: Space, judgements: Judgements, learnt: Learnt, pool: Pool) -> Signs:
    """The signs of a search with this hybrid SVM. A change here calls for new weights."""
    accepted, rejected = len(judgements.accepted), len(judgements.rejected)
    over, rivals = [pool.over(at) for at in (-0.8, -0.4, -0.2, 0, 0.2)], pool.over(-0.4, RIVAL)
    examined = judgements.spread_of_accepted(MAX_EXAMINED)
    points, graph = space.meaning(examined), space.graph
    likeness = points @ points.sum(axis=0) / len(examined)
    tightness = likeness.mean()
    lonely, open_links = _links(graph.indptr, graph.indices, graph.data, examined, pool.states)
    withheld_margin, missed, support = _withhold_phrasings(space, learnt)
    return Signs(
        math.log1p(accepted),
        math.log1p(rejected),
        rejected / (accepted + rejected),
        over_minus_08=math.log1p(over[0]),
        over_minus_04=math.log1p(over[1]),
        over_minus_02=math.log1p(over[2]),
        over_0=math.log1p(over[3]),
        over_02=math.log1p(over[4]),
        rival_share=rivals / (1 + rivals + over[1]),
        rejected_margin=float(learnt.margin[judgements.rejected].mean()) if rejected else -0.5,
        withheld_margin=withheld_margin,
        missed=math.log1p(missed * accepted),
        support=support,
        lonely=math.log1p(lonely * accepted),
        least_typical=likeness.min() / max(tightness, 0.01),
        tightness=tightness,
        open_link_share=open_links,
        phrasings=math.log1p(accepted * np.mean(1 / (1 + space.near_duplicates[examined]))),
        repeated_share=np.count_nonzero(space.near_duplicates) / len(space),
        said_again=np.count_nonzero(space.counts[examined] > space.least_count) / len(examined),
    )


def _withhold_phrasings(space: Space, learnt: Learnt) -> tuple[float, float, float]:
    """Take from some accepted rows' margins what their own phrasing gave them, with no training.

    Returns the mean margin left, the missed phrasings for each accepted row, and `support`.
    """
    examples, count = learnt.examples, np.count_nonzero(learnt.examples.signs > 0)
    rows, weights = examples.rows[:count], examples.weights[:count]
    withheld = slice(0, count, -(-count // MAX_WITHHELD))
    dense, meaning = learnt.seen.dense[:count] * np.float32(DENSE_UNIT), space.meaning(rows)
    products, same = dense[withheld] @ dense.T, meaning[withheld] @ meaning.T > SAME_PHRASING
    np.fill_diagonal(same[:, withheld], True)  # even a row without features is its own phrasing
    margins = learnt.margin[rows[withheld]] - (products * same) @ learnt.svm.duals[:count]
    once = weights[withheld] / weights[withheld].sum() / (same @ weights)  # counts a phrasing once
    return (
        float(once @ margins / once.sum()),
        float(once @ (margins < MISSED_MARGIN)),
        float(once @ (products * ~same).max(axis=1) / once.sum()),
    )


@njit(cache=True, nogil=True)
def _links(
    starts: Indices, others: Indices, weights: Floats, rows: Rows, states: States
) -> tuple[float, float]:
    """The share of these rows that are lonely, and of their links that lead to open rows."""
    lonely, by_state = 0, np.zeros(ACCEPTED + 1)
    for row in rows:
        own = np.zeros(ACCEPTED + 1)
        for i in range(starts[row], starts[row + 1]):
            own[states[others[i]]] += weights[i]
        lonely += own[ACCEPTED] < LONELY_SHARE * own.sum()
        by_state += own
    return lonely / len(rows), by_state[OPEN] / max(by_state.sum(), 1)
