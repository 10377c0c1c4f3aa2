"""Which unjudged rows to show next."""

from typing import Literal

import numpy as np

from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.learner import Ranking
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats

Strategy = Literal["relevant", "uncertain", "margin", "diverse"]

DIVERSE_POOL = 300
MAX_COMPARED = 1000


def choose(
    space: Space, judgements: Judgements, ranking: Ranking, strategy: Strategy, limit: int
) -> Rows:
    """The best `limit` unjudged rows, best first; fewer only if no more are unjudged."""
    rows = np.flatnonzero(judgements.unjudged(len(space)))
    match strategy:
        case "relevant":
            return lowest(rows, -ranking.probability, limit)
        case "uncertain":
            return lowest(rows, np.abs(ranking.probability - 0.5), limit)
        case "margin":
            return lowest(rows, np.abs(ranking.margin), limit)
        case "diverse":
            pool = lowest(rows, -ranking.probability, max(DIVERSE_POOL, limit))
            return _diverse(space, judgements.accepted, pool, ranking.probability[pool], limit)


def lowest(rows: Rows, keys: Floats, limit: int) -> Rows:
    """The `limit` of `rows` with the lowest `keys[row]`, in order. Ties go to the earlier."""
    keys = keys[rows]
    if 0 < limit < len(rows):
        within = keys <= np.partition(keys, limit - 1)[limit - 1]
        rows, keys = rows[within], keys[within]
    return rows[np.argsort(keys, kind="stable")[:limit]]


def _diverse(space: Space, accepted: Rows, pool: Rows, probability: Floats, limit: int) -> Rows:
    """Pick in turn the row with the most probability times distance from all that is reached."""
    points = space.meaning[pool]
    reached = space.meaning[np.sort(accepted)[:: 1 + len(accepted) // MAX_COMPARED]]
    likeness = (points @ reached.T).max(axis=1)
    picks: list[int] = []
    for _ in range(min(limit, len(pool))):
        worth = probability * (1 - likeness)
        worth[picks] = -np.inf
        picks.append(int(worth.argmax()))
        likeness = np.maximum(likeness, points @ points[picks[-1]])
    return pool[picks]
