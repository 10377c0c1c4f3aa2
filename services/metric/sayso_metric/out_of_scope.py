"""When a router should decline, and which types a multi-label model should name.

Both thresholds come from held-out scores, and neither needs an out-of-scope example.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import Examples, HeldOut, Labels, Scores
from sayso_metric.nlu_metric import best_is_right, blocks

# Of held-out in-scope families. New traffic is less like them than they are like each
# other: on CLINC150's validation file about twice this share was declined.
DECLINED_SHARE = 0.025
# With few examples the held-out confidences say little, so the threshold stays between what
# nonsense and what a training sentence scores.
LOWEST_THRESHOLD = 0.25
HIGHEST_THRESHOLD = 0.75
ROUTED_SHARES = (1.0, 0.99, 0.98, 0.95, 0.9, 0.85, 0.8, 0.7, 0.6, 0.5)
DECISION_STEPS = 50  # the decision threshold is a multiple of 1 / DECISION_STEPS
DECISION_PULL = 20.0  # errors that a threshold must save for each squared unit away from a half


@dataclass(frozen=True)
class Routing:
    """What happens if utterances with confidence under `threshold` are declined."""

    threshold: float
    routed: float  # share of the utterances
    wrong: float  # share of the routed utterances whose best type is not theirs


def threshold(examples: Examples, held_out: HeldOut) -> float:
    """An utterance is out of scope if its confidence is under this.

    It is a conformal quantile: a new utterance like the labelled ones falls under it with
    probability at most DECLINED_SHARE, unless the lowest threshold applies.
    """
    in_scope = examples.testable() & examples.leaders()
    confidence = np.sort(held_out.scores.confidence[in_scope[held_out.rows]])
    declined = int(DECLINED_SHARE * (len(confidence) + 1))
    found = confidence[declined - 1] if declined else 0
    return float(np.clip(found, LOWEST_THRESHOLD, HIGHEST_THRESHOLD))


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


def decision_threshold(examples: Examples, held_out: HeldOut) -> float:
    """A multi-label model names the types with at least this probability.

    It gives the best held-out micro-F1, staying near a half unless the evidence is clear. A row
    never judged for a type counts as a member as far as its probability says.
    """
    labels = examples.labels.take(held_out.rows)
    members, cells = np.zeros((2, DECISION_STEPS + 1))
    for block, chances in blocks(held_out.scores.probabilities, labels.types):
        part = labels.take(block)
        membership = np.where(part.judged(), part.yes.toarray(), chances).ravel()
        steps = (chances.ravel() * DECISION_STEPS).astype(np.intp)
        members += np.bincount(steps, membership, DECISION_STEPS + 1)
        cells += np.bincount(steps, minlength=DECISION_STEPS + 1)
    hits, named = (np.cumsum(tally[::-1])[::-1][1:-1] for tally in (members, cells))
    cuts = np.arange(1, DECISION_STEPS) / DECISION_STEPS
    total = np.maximum(named + members.sum(), 1)
    return float(cuts[np.argmax((2 * hits - DECISION_PULL * (cuts - 0.5) ** 2) / total)])
