"""What to presume of an utterance that was never judged for a type.

Most are negatives, and a type needs them to learn where it ends. Some are members that nobody
labelled. The two are told apart by the held-out scores of the known members, which were treated
no better than the unlabelled ones (the "spies" of positive-unlabelled learning).
"""

import numpy as np

from sayso_core.examples import Floats, Mask, Rows

SPY_QUANTILE = 0.1  # a row is doubtful if it scores better than this share of known members
MOST_PER_MEMBER = 5  # doubtful rows for each known member, which bounds the work and the damage


def doubtful_rows(scores: Floats, yes: Mask, unjudged: Mask, floor: float) -> Rows:
    """Unjudged rows that may well belong to one type, given its held-out scores; ascending.

    A row that scores no more than `floor` is never doubtful, however badly the members score.
    """
    if not (yes.any() and unjudged.any()):
        return np.empty(0, np.intp)
    cut = max(floor, float(np.quantile(scores[yes], SPY_QUANTILE)))
    rows = np.flatnonzero(unjudged & (scores > cut))
    best = np.argsort(-scores[rows], kind="stable")[: MOST_PER_MEMBER * yes.sum()]
    return np.sort(rows[best])
