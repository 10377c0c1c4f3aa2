"""What a router gains and loses at each threshold of confidence."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import Labels, Scores
from sayso_metric.nlu_metric import best_is_right

ROUTED_SHARES = (1.0, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5)


@dataclass(frozen=True)
class Routing:
    """What happens if utterances with confidence under `threshold` are declined."""

    threshold: float
    routed: float  # share of the utterances
    wrong: float  # share of the routed utterances whose best type is not theirs


def routing_table(
    labels: Labels, scores: Scores, chosen: float, counts: NDArray[np.integer] | None = None
) -> tuple[Routing, ...]:
    """Share routed against share wrong, by ascending threshold, with a line for `chosen`.

    It counts utterances with a type, and those known to have none, which are wrong if routed.
    """
    known = labels.has_yes | labels.complete
    if not known.any():
        return ()
    weights = np.ones(known.sum()) if counts is None else counts[known]
    confidence = scores.confidence[known].astype(float)
    wrong = ~best_is_right(labels, scores.probabilities)[known]
    declined = 1 - np.array(ROUTED_SHARES)
    cuts = np.quantile(confidence, declined, weights=weights, method="inverted_cdf")
    table = []
    for cut in np.unique(np.append(cuts, chosen)):
        routed = weights * (confidence >= cut)
        share_wrong = routed @ wrong / max(routed.sum(), 1)
        table.append(Routing(float(cut), float(routed.sum() / weights.sum()), float(share_wrong)))
    return tuple(table)
