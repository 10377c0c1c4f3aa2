"""The NLU metric (section V of Begeja et al.): how well a model tells each type from the rest."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import Examples, Floats, HeldOut, Labels, Mask, Rows, Scores, blocks
from sayso_metric.intervals import Interval, clustered_share

FLAGGED_BELOW = 0.5  # the paper's


@dataclass(frozen=True)
class Log:
    """Table IV: an entry for each tested row that has exactly one type, in order of row."""

    rows: Rows
    truth: Rows
    truth_probability: Floats
    rival: Rows  # the most probable other type: the runner-up if right, the winner if wrong
    rival_probability: Floats
    correct: Mask  # of equal probabilities the first type wins, as it does in a prediction

    @property
    def contribution(self) -> Floats:
        return self.truth_probability - self.rival_probability


@dataclass(frozen=True)
class TypeMetric:
    """A line of Table V. Tests are utterances; with none there is no metric."""

    type: int
    tests: int
    correct: int
    metric: float | None
    interval: Interval | None

    @property
    def flagged(self) -> bool:
        return self.metric is not None and self.metric < FLAGGED_BELOW


@dataclass(frozen=True)
class Evaluation:
    """Figures count utterances, so a row weighs its count. A figure with no test is None."""

    types: tuple[TypeMetric, ...]  # one for each type, in order
    log: Log
    metric: float | None  # over all single-type utterances
    tests: int  # utterances with at least one type
    correct: int  # those whose most probable type is among theirs
    accuracy: float | None
    accuracy_interval: Interval | None
    micro_f1: float | None  # over the judged (utterance, type); only given a decision threshold


def evaluate_held_out(
    examples: Examples, held_out: HeldOut, decision_threshold: float | None = None
) -> Evaluation:
    """The metric of any kind of model. The log's rows are rows of `examples`."""
    rows = held_out.rows
    return evaluate(
        examples.labels.take(rows),
        held_out.scores,
        counts=examples.counts[rows],
        groups=examples.groups[rows],
        rows=rows,
        decision_threshold=decision_threshold,
    )


def evaluate(
    labels: Labels,
    scores: Scores,
    *,
    counts: NDArray[np.integer] | None = None,
    groups: NDArray[np.integer] | None = None,
    rows: Rows | None = None,
    decision_threshold: float | None = None,
) -> Evaluation:
    """The metric on labelled rows; by default each is one utterance and a family of its own.

    `labels` may have more types than `scores`: the model does not know the last ones, and gives
    them probability 0. `rows` are the numbers that the log gives the rows. O(rows x types).
    """
    counts = np.ones(len(labels), np.intp) if counts is None else counts
    groups = np.arange(len(labels)) if groups is None else groups
    log = log_of(labels, scores.probabilities)
    weights, families, contribution = counts[log.rows], groups[log.rows], log.contribution
    types = tuple(
        _type_metric(number, contribution[own], log.correct[own], weights[own], families[own])
        for number, own in enumerate(indices_by_value(log.truth, labels.types))
    )
    typed = labels.has_yes
    right = best_is_right(labels, scores.probabilities)
    tests, correct = int(counts[typed].sum()), int(counts[right].sum())
    return Evaluation(
        types=types,
        log=log if rows is None else Log(**{**vars(log), "rows": rows[log.rows]}),
        metric=float(np.average(contribution, weights=weights)) if len(weights) else None,
        tests=tests,
        correct=correct,
        accuracy=correct / tests if tests else None,
        accuracy_interval=(
            clustered_share(right[typed], counts[typed], groups[typed]) if tests else None
        ),
        micro_f1=(
            None
            if decision_threshold is None
            else _micro_f1(labels, scores, counts, decision_threshold)
        ),
    )


def log_of(labels: Labels, probabilities: Floats) -> Log:
    """The test log of the single-type rows."""
    truth = labels.single_types()
    rival = np.zeros(len(truth), np.intp)
    own, other = np.zeros((2, len(truth)), np.float32)
    for block, chances in blocks(probabilities, labels.types):
        at = np.arange(len(chances))
        own[block] = chances[at, truth[block]]
        chances[at, truth[block]] = -1
        rival[block] = chances.argmax(axis=1)
        other[block] = chances[at, rival[block]]
    correct = best_is_right(labels, probabilities)
    rows = np.flatnonzero(truth >= 0)
    return Log(rows, truth[rows], own[rows], rival[rows], other[rows], correct[rows])


def best_is_right(labels: Labels, probabilities: Floats) -> Mask:
    """Whether each row has a yes for its most probable type."""
    rows, types = labels.yes.nonzero()
    right = np.zeros(len(labels), bool)
    right[rows[probabilities.argmax(axis=1)[rows] == types]] = True
    return right


def indices_by_value(values: Rows, count: int) -> list[Rows]:
    """For each of 0 to count - 1, the ascending places where `values` holds it."""
    ends = np.cumsum(np.bincount(values, minlength=count))
    return np.split(np.argsort(values, kind="stable"), ends[:-1])


def _type_metric(
    number: int,
    contribution: Floats,
    correct: Mask,
    counts: NDArray[np.integer],
    groups: NDArray[np.integer],
) -> TypeMetric:
    if not len(counts):
        return TypeMetric(number, 0, 0, None, None)
    low, high = clustered_share((contribution + 1.0) / 2, counts, groups)
    metric = float(np.average(contribution, weights=counts))
    interval = Interval(min(2 * low - 1, metric), max(2 * high - 1, metric))
    return TypeMetric(number, int(counts.sum()), int(counts[correct].sum()), metric, interval)


def _micro_f1(
    labels: Labels, scores: Scores, counts: NDArray[np.integer], threshold: float
) -> float | None:
    hits = total = 0
    decided = scores.probabilities if scores.chosen is None else scores.chosen.astype(np.float32)
    for block, chances in blocks(decided, labels.types):
        part = labels.take(block)
        yes, chosen = part.yes.toarray(), (chances >= threshold) & part.judged()
        hits += int(counts[block] @ (yes & chosen).sum(axis=1))
        total += int(counts[block] @ (yes.sum(axis=1) + chosen.sum(axis=1)))
    return 2 * hits / total if total else None
