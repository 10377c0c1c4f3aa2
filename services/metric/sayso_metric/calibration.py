"""Maps from a classifier's raw scores to probabilities, fitted on held-out scores.

Each fit has a prior, so a handful of examples gives moderate probabilities, not 0 and 1.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.optimize import minimize
from scipy.special import expit, softmax

from sayso_core.examples import BLOCK_CELLS, Examples, Floats, Mask, Rows
from sayso_core.neighbours import serial_blas
from sayso_metric.partial_labels import doubtful_rows

Doubles = NDArray[np.float64]

SLOPE_SPREAD = 0.3  # of the prior on the slope's logarithm
OFFSET_SPREAD = 1.0  # of the prior on the offset that all types share, in log odds
TYPE_SPREAD = 0.5  # of the prior on each type's own departure from it
# Competing scores enter a softmax as KNEE_SCALE log(1 + score / KNEE): a lead among low scores says
# more than the same lead among high ones. This halved the calibration error, or better, in
# cross-validation on BANKING77 and CLINC150. Saved models depend on both values.
KNEE, KNEE_SCALE = 0.1, 1 / 3
LEAST_CHANCE = 1e-200  # keeps a logarithm finite
LEAD_SPREAD = 1.0  # of the prior on what the best type gains
NEGATIVES_KEPT = 512  # a type's sigmoid sees this many top negatives, and a sample of the rest


class Prior(NamedTuple):
    """What a kind of classifier is expected to need."""

    slope: float
    boundary: float  # the raw score at which a type is as likely as not
    doubt: float  # an unjudged row that scores less is presumed to be a negative


@dataclass(frozen=True)
class Calibration:
    """A type's log odds are slope x score + its offset; -inf for a type with no example."""

    slope: float
    offsets: Doubles  # (types,)
    lead: float  # added to the log odds of the type with the highest score
    exclusive: bool  # the types compete, with each other and with "none of them" at log odds 0

    def probabilities(self, raw: Floats) -> Floats:
        """Overwrite raw scores, (n, types), with probabilities; each row depends only on itself."""
        step = max(1, BLOCK_CELLS // len(self.offsets))
        for start in range(0, len(raw), step):
            block = raw[start : start + step]
            if self.exclusive:
                odds = self.slope * _compressed(block) + self.offsets
                top = odds.max(axis=1, keepdims=True, initial=0)
                shares = np.exp(odds - top)
                block[:] = shares / (shares.sum(axis=1, keepdims=True) + np.exp(-top))
            else:
                odds = self.slope * block.astype(float) + self.offsets
                odds[np.arange(len(odds)), block.argmax(axis=1)] += self.lead
                block[:] = expit(odds)
        return raw


def fit_softmax(raw: Floats, examples: Examples, rows: Rows, prior: Prior) -> Calibration:
    """For single-label examples, from held-out scores of `rows`.

    It fits whether the best type is right, which is what a caller acts on. Fitting the true type's
    probability would let a few wrong labels make every answer too timid.
    """
    known = examples.families_by_type() > 0
    usable = examples.informative() & examples.labels.complete & examples.leaders()
    used = np.flatnonzero(usable[rows])
    used = used[:: max(1, len(used) * len(known) // BLOCK_CELLS)]
    boundary = _compressed(np.array([prior.boundary], np.float32))
    scores = _compressed(raw[used][:, known]) - boundary
    members = examples.labels.yes[rows[used]].toarray()[:, known]
    # A last column stands for "none of them", whose log odds are the only ones to be shifted.
    scores = np.column_stack([scores, np.zeros(len(used))])
    best = np.arange(known.sum() + 1) == scores[:, :-1].argmax(axis=1)[:, None]
    right = (members & best[:, :-1]).any(axis=1)
    observed = best == right[:, None]
    observed[~members.any(axis=1), :-1] = False

    def misfit(slope: float, offsets: Doubles) -> tuple[float, float, Doubles]:
        odds = slope * scores
        odds[:, -1] = -offsets[0]
        chances = softmax(odds, axis=1) + LEAST_CHANCE
        likelihood = chances.sum(axis=1, where=observed, keepdims=True)
        errors = chances - observed * chances / likelihood
        return -np.log(likelihood).sum(), np.vdot(errors, scores), -errors[:, -1:].sum(axis=0)

    slope, offsets = _most_probable(misfit, prior, np.array([OFFSET_SPREAD]))
    return Calibration(slope, np.where(known, offsets[0] - slope * boundary, -np.inf), 0.0, True)


def fit_sigmoids(raw: Floats, examples: Examples, rows: Rows, prior: Prior) -> Calibration:
    """A logistic function for each type, with a common slope, from held-out scores of `rows`.

    Being the best type can say more than the score alone. On ATIS, fitting that lead halved
    boostexter's calibration error in cross-validation.
    """
    families, leaders = examples.families_by_type(), examples.leaders()[rows]
    cells = [
        _cells(
            raw[:, number].copy(),
            leaders & yes & (families[number] > 1),
            leaders & ~yes,
            leaders & unjudged,
            prior.doubt,
        )
        for number, (yes, unjudged) in enumerate(examples.labels.take(rows).by_type())
    ]
    places, members, weights = (np.concatenate(parts) for parts in zip(*cells, strict=True))
    types = np.repeat(np.arange(len(cells)), [len(cell[0]) for cell in cells])
    scores = raw[places, types].astype(float) - prior.boundary
    best = raw.argmax(axis=1)[places] == types

    def misfit(slope: float, offsets: Doubles) -> tuple[float, float, Doubles]:
        shared, lead = offsets[-2:]
        odds = slope * scores + shared + lead * best + offsets[types]
        errors = weights * (expit(odds) - members)
        loss = weights @ (np.logaddexp(0, odds) - members * odds)
        by_type = np.bincount(types, errors, len(cells))
        return loss, errors @ scores, np.append(by_type, [errors.sum(), errors @ best])

    spreads = np.append(np.full(len(cells), TYPE_SPREAD), [OFFSET_SPREAD, LEAD_SPREAD])
    slope, fitted = _most_probable(misfit, prior, spreads)
    offsets = np.where(families > 0, fitted[:-2] + fitted[-2] - slope * prior.boundary, -np.inf)
    return Calibration(slope, offsets, float(fitted[-1]), False)


def _compressed(raw: Floats) -> Doubles:
    return KNEE_SCALE * np.log1p(np.maximum(raw, 0, dtype=float) / KNEE)


def _cells(
    scores: Floats, yes: Mask, no: Mask, unjudged: Mask, doubt: float
) -> tuple[Rows, Mask, Doubles]:
    """One type's rows to fit, verdicts and weights. Without a yes, noes would only mislead."""
    no[doubtful_rows(scores, yes, unjudged, doubt)] = False
    negatives = np.flatnonzero(no & yes.any())
    ranked = negatives[np.argsort(-scores[negatives])]
    top, rest = ranked[:NEGATIVES_KEPT], ranked[NEGATIVES_KEPT:]
    step = 1 + len(rest) // NEGATIVES_KEPT
    kept = np.concatenate([np.flatnonzero(yes), top, rest[step // 2 :: step]])
    return kept, yes[kept], np.where(np.arange(len(kept)) < yes.sum() + len(top), 1.0, step)


@serial_blas()
def _most_probable(
    misfit: Callable[[float, Doubles], tuple[float, float, Doubles]], prior: Prior, spreads: Doubles
) -> tuple[float, Doubles]:
    """The slope and offsets of most posterior probability.

    `misfit` gives the negative log likelihood, and its derivatives by the slope and the offsets.
    """
    precision = np.append(SLOPE_SPREAD, spreads) ** -2.0

    def objective(at: Doubles) -> tuple[float, Doubles]:
        slope = prior.slope * np.exp(at[0])
        loss, by_slope, by_offsets = misfit(slope, at[1:])
        gradient = np.append(slope * by_slope, by_offsets) + precision * at
        return loss + precision @ at**2 / 2, gradient

    bounds = [(-4, 4)] + [(-30, 30)] * len(spreads)
    best = minimize(
        objective, np.zeros(len(precision)), jac=True, bounds=bounds, options={"ftol": 1e-6}
    ).x
    return float(prior.slope * np.exp(best[0])), best[1:]
