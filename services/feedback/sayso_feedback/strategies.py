"""Which unjudged rows to show next."""

from typing import Literal

import numpy as np

from sayso_core.neighbours import serial_blas
from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.learner import Ranking
from sayso_feedback.space import Space
from sayso_feedback.svm import Floats

Strategy = Literal["relevant", "uncertain", "margin", "diverse"]

PLAUSIBLE = 0.3
DIVERSE_POOL = 400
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
            pool = _plausible(rows, ranking.probability, max(DIVERSE_POOL, limit))
            reached = judgements.spread_of_accepted(MAX_COMPARED)
            return _diverse(space, reached, pool, ranking.probability[pool], limit)


def lowest(rows: Rows, keys: Floats, limit: int) -> Rows:
    """The `limit` of `rows` with the lowest `keys[row]`, in order. Ties go to the earlier."""
    keys = keys[rows]
    if 0 < limit < len(rows):
        within = keys <= np.partition(keys, limit - 1)[limit - 1]
        rows, keys = rows[within], keys[within]
    return rows[np.argsort(keys, kind="stable")[:limit]]


def _plausible(rows: Rows, probability: Floats, size: int) -> Rows:
    """The `size` most probable rows or, if more are plausible, a spread of those.

    The top of a large type's ranking is all one phrasing.
    """
    plausible = int(np.count_nonzero(probability[rows] >= PLAUSIBLE))
    ranked = lowest(rows, -probability, max(size, plausible))
    return ranked[np.arange(size) * len(ranked) // size] if len(ranked) > size else ranked


@serial_blas()
def _diverse(space: Space, reached: Rows, pool: Rows, probability: Floats, limit: int) -> Rows:
    """Pick in turn the row that is most probable and furthest from those reached or picked."""
    points = space.meaning(pool)
    likeness = (points @ space.meaning(reached).T).max(axis=1)
    picks: list[int] = []
    for _ in range(min(limit, len(pool))):
        worth = probability * (1 - likeness)
        worth[picks] = -np.inf
        picks.append(int(worth.argmax()))
        likeness = np.maximum(likeness, points @ points[picks[-1]])
    return pool[picks]
