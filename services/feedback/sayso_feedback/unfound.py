"""How many families of a type are unfound, predicted from the state of the search for them.

Candidates are not a random sample, so no count follows from them without assumptions. The
assumption here is that this type behaves like those on which the weights were fitted: simulated
searches whose true remainder was known. docs/feedback-method.md gives the evidence and the limits.
"""

import json
from functools import cache
from importlib.resources import files
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from sayso_feedback.judgements import Judgements
from sayso_feedback.learner import Ranking
from sayso_feedback.space import Space

Doubles = NDArray[np.float64]

WEIGHTS_FILE = "unfound_weights.json"
MAX_EXAMINED = 1000  # accepted rows whose neighbourhoods are looked at
MISSED_MARGIN = -0.4  # under this, a member would have been among the last to be shown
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
    over_025: float
    rival_share: float  # of the rows over -0.4
    # Accepted rows that the others would not have led to suggest more of their kind.
    lowest_held_out: float
    negative_held_out_share: float
    missed: float
    lonely: float  # accepted rows with under LONELY_SHARE of their links to accepted ones
    least_typical: float
    # The shape of what has been found.
    tightness: float
    open_link_share: float  # of the links from accepted rows, those to unjudged ones
    # Near-duplicates link to and vouch for each other, so that a half-found type looks complete.
    phrasings: float  # accepted rows, with a set of near-duplicates counted once
    repeated_share: float  # of all the rows, those that have a near-duplicate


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


def read_signs(space: Space, judgements: Judgements, ranking: Ranking) -> Signs:
    """The signs of a search with this hybrid ranking. A change here calls for new weights."""
    accepted, rejected = len(judgements.accepted), len(judgements.rejected)
    is_open = judgements.unjudged(len(space))
    is_open[judgements.rivals] = False
    margins = ranking.margin[is_open]
    over = [np.count_nonzero(margins > level) for level in (-0.8, -0.4, -0.2, 0, 0.25)]
    rivals = np.count_nonzero(ranking.margin[judgements.rivals] > -0.4)

    examined = judgements.spread_of_accepted(MAX_EXAMINED)
    points = space.meaning(examined)
    likeness = (points * points.mean(axis=0)).sum(axis=1)
    is_accepted = np.zeros(len(space), np.float32)
    is_accepted[judgements.accepted] = 1
    links = space.graph[examined]
    degrees = links.sum(axis=1)
    lonely_share = np.mean(links @ is_accepted < LONELY_SHARE * degrees)
    held_out, weights = ranking.held_out
    return Signs(
        np.log1p(accepted),
        np.log1p(rejected),
        rejected / (accepted + rejected),
        over_minus_08=np.log1p(over[0]),
        over_minus_04=np.log1p(over[1]),
        over_minus_02=np.log1p(over[2]),
        over_0=np.log1p(over[3]),
        over_025=np.log1p(over[4]),
        rival_share=float(rivals / (1 + rivals + over[1])),
        lowest_held_out=float(held_out.min()),
        negative_held_out_share=float(weights[held_out < 0].sum() / accepted),
        missed=np.log1p(weights[held_out < MISSED_MARGIN].sum()),
        lonely=np.log1p(lonely_share * accepted),
        least_typical=likeness.min() / max(likeness.mean(), 0.01),
        tightness=likeness.mean(),
        open_link_share=links.data[is_open[links.indices]].sum() / max(degrees.sum(), 1),
        phrasings=np.log1p(accepted * np.mean(1 / (1 + space.near_duplicates[examined]))),
        repeated_share=np.count_nonzero(space.near_duplicates) / len(space),
    )
