"""When a router should decline, and which types a multi-label model should name.

Both thresholds come from held-out scores, and neither needs an out-of-scope example.
"""

import numpy as np

from sayso_core.examples import Examples, HeldOut, Labels, Mask, Scores, blocks
from sayso_core.models.schemas import Version

# Of held-out in-scope families. New traffic is less like them than they are like each
# other: on CLINC150's validation file about twice this share was declined.
DECLINED_SHARE = 0.025
# With few examples the held-out confidences say little, so the threshold stays between what
# nonsense and what a training sentence scores.
LOWEST_THRESHOLD = 0.25
HIGHEST_THRESHOLD = 0.75
DECISION_STEPS = 50  # the decision threshold is a multiple of 1 / DECISION_STEPS
DECISION_PULL = 20.0  # errors that a threshold must save for each squared unit away from a half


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


def always_typed(labels: Labels) -> bool:
    """Whether the best type always applies: no row is known to be of no type."""
    return not (labels.complete & ~labels.has_yes).any()


def decision_threshold(examples: Examples, held_out: HeldOut) -> float:
    """A multi-label model names the types with at least this probability.

    It gives the best sum of held-out micro-F1 and share of rows with exactly their types, staying
    near a half unless the evidence is clear. A row never judged for a type counts as a member as
    far as its probability says, and is never exact.
    """
    labels, best_applies = examples.labels.take(held_out.rows), always_typed(examples.labels)
    cuts = np.arange(1, DECISION_STEPS)
    members, cells = np.zeros((2, DECISION_STEPS + 1))
    exact = np.zeros(len(cuts))
    for block, chances in blocks(held_out.scores.probabilities, labels.types):
        part = labels.take(block)
        yes, judged = part.yes.toarray(), part.judged()
        steps = (chances * DECISION_STEPS).astype(np.intp)  # the last cut that names the type
        if best_applies:
            steps[np.arange(len(steps)), chances.argmax(axis=1)] = DECISION_STEPS
        membership = np.where(judged, yes, chances).ravel()
        members += np.bincount(steps.ravel(), membership, DECISION_STEPS + 1)
        cells += np.bincount(steps.ravel(), minlength=DECISION_STEPS + 1)
        wrong = steps.max(axis=1, where=~yes, initial=0, keepdims=True)
        right = steps.min(axis=1, where=yes, initial=DECISION_STEPS, keepdims=True)
        exact += ((wrong < cuts) & (cuts <= right))[judged.all(axis=1)].sum(axis=0)
    hits, named = (np.cumsum(tally[::-1])[::-1][1:-1] for tally in (members, cells))
    pull = DECISION_PULL * (cuts / DECISION_STEPS - 0.5) ** 2
    f1 = (2 * hits - pull) / np.maximum(named + members.sum(), 1)
    return float(cuts[np.argmax(f1 + exact / max(len(labels), 1))] / DECISION_STEPS)


def applying(version: Version, scores: Scores) -> Mask:
    """(texts, types): the best type or, for a multi-label version, all that apply."""
    if scores.chosen is not None:
        return scores.chosen
    chosen = np.zeros(scores.probabilities.shape, bool)
    if version.decision_threshold is not None:
        chosen = scores.probabilities >= version.decision_threshold
    if version.decision_threshold is None or version.always_typed:
        chosen[np.arange(len(chosen)), scores.probabilities.argmax(axis=1)] = True
    return chosen
