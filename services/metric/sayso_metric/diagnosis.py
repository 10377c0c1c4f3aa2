"""Findings that lead to an edit of the taxonomy or its labels, for any kind of model.

Rows are rows of the examples, and types are columns of their labels.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from sayso_core.examples import Examples, Floats, HeldOut, Labels, Rows, blocks
from sayso_metric.divided_types import Division, divided_types
from sayso_metric.nlu_metric import FLAGGED_BELOW, Evaluation, indices_by_value

Doubles = NDArray[np.float64]

MOST_PAIRS = 50
FEW_FAMILIES = 10
ENOUGH_FAMILIES = 50  # a weak type with this many is badly defined, not short of examples
LEAST_CHANCE = 1e-9  # probabilities are kept this far from 0 and 1, as a tree's are not


@dataclass(frozen=True)
class Confusion:
    """Two types that are taken for each other. Counts are of utterances."""

    first: int
    second: int
    first_as_second: int
    second_as_first: int
    rows: tuple[int, ...]  # the mistakes, worst first
    metric: float  # of the two types' utterances together, as they are now
    merged_metric: float  # of the same utterances if the two were one type; estimated


@dataclass(frozen=True)
class Suspect:
    """A label that the rest of the data contradicts."""

    row: int
    labelled: int | None  # the type that the row probably does not have
    suggested: int | None  # the type that it probably has
    strength: float  # log odds against the label


@dataclass(frozen=True)
class Shortage:
    """A type that needs more examples. Clones add little, so families are counted."""

    type: int
    families: int


@dataclass(frozen=True)
class Diagnosis:
    """Each list has its most pressing finding first."""

    confusions: tuple[Confusion, ...]
    divisions: tuple[Division, ...]
    suspects: tuple[Suspect, ...]
    shortages: tuple[Shortage, ...]


def diagnose(examples: Examples, held_out: HeldOut, evaluation: Evaluation) -> Diagnosis:
    """`evaluation` is `evaluate_held_out` of the other two.

    To diagnose a labelled file, pass it as examples, with every row held out.
    """
    return Diagnosis(
        confusions(examples, held_out, evaluation),
        divided_types(examples),
        suspects(examples, held_out),
        shortages(examples, evaluation),
    )


def confusions(
    examples: Examples, held_out: HeldOut, evaluation: Evaluation
) -> tuple[Confusion, ...]:
    """Up to MOST_PAIRS pairs, by the number of utterances mistaken either way."""
    log, types = evaluation.log, examples.labels.types
    counts, contribution = examples.counts[log.rows], log.contribution
    pair_of = np.minimum(log.truth, log.rival) * types + np.maximum(log.truth, log.rival)
    mistaken = ~log.correct & (log.rival != log.truth)
    pairs, which = np.unique_inverse(pair_of[mistaken])
    ranked = pairs[np.argsort(-np.bincount(which, counts[mistaken]), kind="stable")]
    entries = indices_by_value(log.truth, types)
    found = []
    for pair in ranked[:MOST_PAIRS]:
        first, second = divmod(int(pair), types)
        both = np.concatenate([entries[first], entries[second]])
        wrong = both[mistaken[both] & (pair_of[both] == pair)]
        wrong = wrong[np.argsort(contribution[wrong], kind="stable")]
        tested = held_out.scores.probabilities[held_out.rows.searchsorted(log.rows[both])]
        merged = _merged_contributions(tested, types, [first, second], examples.multi_label)
        found.append(
            Confusion(
                first,
                second,
                first_as_second=int(counts[wrong] @ (log.truth[wrong] == first)),
                second_as_first=int(counts[wrong] @ (log.truth[wrong] == second)),
                rows=tuple(log.rows[wrong].tolist()),
                metric=float(np.average(contribution[both], weights=counts[both])),
                merged_metric=float(np.average(merged, weights=counts[both])),
            )
        )
    return tuple(found)


def suspects(examples: Examples, held_out: HeldOut) -> tuple[Suspect, ...]:
    """Every row whose held-out scores favour another label than its own, by the odds.

    The only family of a type is never suspected: the model that scored it did not know the type.
    """
    informative = examples.informative()
    found = []
    for block, chances in blocks(held_out.scores.probabilities, examples.labels.types):
        rows = held_out.rows[block]
        own, weakest, other, strongest = _extremes(examples.labels.take(rows), chances)
        if examples.multi_label:
            drop, add = weakest < 0.5, strongest > 0.5
            strength = np.maximum(-logit(weakest), 0) + np.maximum(logit(strongest), 0)
        else:
            typed = examples.labels.has_yes[rows]
            # A row with only noes is a near miss by the way that it was found, and is nearer to
            # that type than to any other. So the model must also be sure that it is in scope.
            strongest = np.where(
                typed, strongest, strongest * held_out.scores.confidence[block] ** 2
            )
            strongest = strongest.clip(LEAST_CHANCE)
            odds = strongest / np.where(typed, weakest, 1 - strongest)
            drop, add, strength = typed, odds > 1, np.log(odds)
        found += [
            Suspect(
                int(rows[at]),
                int(own[at]) if drop[at] else None,
                int(other[at]) if add[at] else None,
                float(strength[at]),
            )
            for at in np.flatnonzero((strength > 0) & informative[rows])
        ]
    return tuple(sorted(found, key=lambda suspect: -suspect.strength))


def shortages(examples: Examples, evaluation: Evaluation) -> tuple[Shortage, ...]:
    """Types with very few families, and small ones that the metric cannot clear; fewest first."""
    families = examples.families_by_type().tolist()
    short = [
        Shortage(line.type, count)
        for line, count in zip(evaluation.types, families, strict=True)
        if count < FEW_FAMILIES
        or (count < ENOUGH_FAMILIES and line.interval and line.interval.low < FLAGGED_BELOW)
    ]
    return tuple(sorted(short, key=lambda shortage: shortage.families))


def _merged_contributions(
    probabilities: Floats, types: int, pair: list[int], independent: bool
) -> Floats:
    chances = np.pad(probabilities, ((0, 0), (0, types - probabilities.shape[1])))
    first, second = chances[:, pair].T
    either = first + second - first * second if independent else np.minimum(first + second, 1)
    chances[:, pair] = 0
    contributions: Floats = either - chances.max(axis=1)
    return contributions


def _extremes(labels: Labels, chances: Floats) -> tuple[Rows, Doubles, Rows, Doubles]:
    """Each row's least probable yes and most probable no, each with its probability."""
    yes = labels.yes.toarray()
    yeses, noes = np.where(yes, chances, 2), np.where(labels.judged() & ~yes, chances, -1)
    weakest, strongest = np.array([yeses.min(axis=1), noes.max(axis=1)], float).clip(
        LEAST_CHANCE, 1 - LEAST_CHANCE
    )
    return yeses.argmin(axis=1), weakest, noes.argmax(axis=1), strongest
