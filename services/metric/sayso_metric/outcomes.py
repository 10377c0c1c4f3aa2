"""Whether a version's answers are right, as a caller of its predictions would see them."""

from typing import NamedTuple

import numpy as np
from scipy import sparse

from sayso_core.examples import Labels, Mask, Scores
from sayso_core.models.schemas import Version
from sayso_core.models.thresholds import applying


class Outcomes(NamedTuple):
    chosen: sparse.csr_array  # bool, (n, types): the best type or, if multi-label, all that apply
    declined: Mask
    correct: Mask


def outcomes(version: Version, labels: Labels, scores: Scores) -> Outcomes:
    """`labels` may have more types than the version, which then never chooses the last ones.

    An utterance with a type is right if its best type is one of its own or, for a multi-label
    model, if the chosen types contradict none of its labels. One that has no type is also right if
    it is declined.
    """
    rows, columns = np.nonzero(applying(version, scores))
    chosen = sparse.csr_array((np.ones(len(rows), bool), (rows, columns)), shape=labels.yes.shape)
    hits, denied = ((chosen * verdicts).sum(axis=1) for verdicts in (labels.yes, labels.no))
    unwanted = np.where(labels.complete, chosen.sum(axis=1) - hits, denied)
    if version.multi_label:
        fits = (hits == labels.yes.sum(axis=1)) & (unwanted == 0)
    else:
        fits = np.where(labels.has_yes, hits > 0, unwanted == 0)
    declined = scores.confidence < version.threshold
    return Outcomes(chosen, declined, fits | (declined & ~labels.has_yes))
