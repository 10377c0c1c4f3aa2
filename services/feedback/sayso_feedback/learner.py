"""An SVM for one type, with Platt probabilities (section IV of Begeja et al.)."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sayso_core.errors import ConflictError
from sayso_feedback.judgements import REJECTED, RIVAL, Judgements, Rows
from sayso_feedback.platt import Sigmoid, fit_sigmoid
from sayso_feedback.space import FeatureSet, Space
from sayso_feedback.svm import Features, Floats, Svm, held_out_margins, margins_of_all, train

MAX_JUDGED = 1000  # training rows of each sign
LEXICAL_PRESUMED = 100

# Many cheap presumed negatives describe the background better than a few dear ones, and the
# members among them do less harm.
PRESUMED = 1000
PRESUMED_COST = 0.05
# Rejected rows are near misses, and at full cost they push away the members behind them. Their
# cost falls further as they come to outnumber the accepted, which helps the hardest types most.
REJECTED_COST = 0.4
RIVAL_COST = 0.2
RIVAL_LOG_ODDS = -3.0
# A presumed negative lowers its own margin by about this many times its dual coefficient, by a
# regression on cross-validated margins.
OWN_PULL = 1.3

# These gave the lowest log loss on the candidates of simulated rounds, over seven corpora.
PRIOR, SPREAD = Sigmoid(5.0, 1.5), Sigmoid(1.5, 1.5)
PRESUMED_WEIGHT = 0.1
# One example cannot be cross-validated. This gives its ten best candidates about the 0.7 at which
# they are members.
ONE_EXAMPLE = Sigmoid(7.0, 3.5)


class Examples(NamedTuple):
    """Training rows: accepted, then rejected, then presumed negative."""

    rows: Rows
    signs: Floats
    costs: Floats  # in the SVM
    weights: Floats  # in the sigmoid; for a judged row, how many it stands for
    presumed: slice


class Learnt(NamedTuple):
    """A type's SVM. A presumed negative has about the margin that it would have had otherwise."""

    examples: Examples
    seen: Features  # of the examples
    svm: Svm
    margin: Floats  # of every row of the Space


@dataclass(frozen=True, slots=True)
class Ranking:
    """`margin` and `probability` cover every row of the Space."""

    margin: Floats  # the SVM's g(x) + b
    probability: Floats
    learnt: Learnt
    features: FeatureSet


def learn(
    space: Space, types: Sequence[Judgements], features: FeatureSet = "hybrid"
) -> list[Learnt]:
    """Learn types that each have an accepted row. None is affected by the others.

    Costs one or two passes over the Space for all, plus training on a bounded number of rows.
    """
    if not all(len(each.accepted) for each in types):
        raise ConflictError("This type has no examples to learn from. Accept an utterance first.")
    corpus = space.features[features]

    def trained(types: Sequence[Judgements], pilots: Sequence[Floats | None]) -> list[Learnt]:
        chosen = [_examples(len(space), j, features, p) for j, p in zip(types, pilots, strict=True)]
        seen = [corpus.take(each.rows) for each in chosen]
        svms = [train(s, each.signs, each.costs) for s, each in zip(seen, chosen, strict=True)]
        return list(map(Learnt, chosen, seen, svms, margins_of_all(svms, corpus)))

    learnt = trained(types, [None] * len(types))
    large = [n for n, j in enumerate(types) if max(len(j.accepted), len(j.rejected)) > MAX_JUDGED]
    again = trained([types[n] for n in large], [learnt[n].margin for n in large])
    for n, each in zip(large, again, strict=True):
        learnt[n] = each
    for judgements, (examples, _, svm, margin) in zip(types, learnt, strict=True):
        if features == "hybrid" and len(judgements.accepted) > 1:
            margin[examples.rows[examples.presumed]] += OWN_PULL * svm.duals[examples.presumed]
    return learnt


def fit(space: Space, judgements: Judgements, features: FeatureSet = "hybrid") -> Ranking:
    """Learn one type, and its probabilities. The same labels give the same ranking."""
    [learnt] = learn(space, [judgements], features)
    examples, margin, sigmoid = learnt.examples, learnt.margin.copy(), ONE_EXAMPLE
    if len(judgements.accepted) > 1:
        held_out = held_out_margins(learnt.seen, examples.signs, examples.costs, learnt.svm)
        sigmoid = fit_sigmoid(held_out, examples.signs > 0, examples.weights, PRIOR, SPREAD)
        if features == "hybrid":
            # A row must not rank lower for having been drawn as a presumed negative.
            margin[examples.rows[examples.presumed]] = held_out[examples.presumed]
    log_odds = sigmoid.log_odds(margin)
    if features == "hybrid":
        log_odds[judgements.rivals] += RIVAL_LOG_ODDS
    return Ranking(margin, expit(log_odds), learnt, features)


def _examples(
    size: int, judgements: Judgements, features: FeatureSet, pilot: Floats | None
) -> Examples:
    # The seed changes with every round, so no member stays a presumed negative for long.
    random = np.random.default_rng([len(judgements.accepted), len(judgements.rejected)])
    states = judgements.states(size)
    unjudged = np.flatnonzero(states < REJECTED)
    wanted = PRESUMED if features == "hybrid" else LEXICAL_PRESUMED
    presumed = random.choice(unjudged, min(wanted, len(unjudged)), replace=False)
    accepted, accepted_weights = _bounded(judgements.accepted, 1, pilot, random)
    rejected, rejected_weights = _bounded(judgements.rejected, -1, pilot, random)

    rows = np.concatenate([accepted, rejected, presumed])
    judged = len(accepted) + len(rejected)
    signs, costs = np.ones((2, len(rows)), np.float32)
    signs[len(accepted) :] = -1
    if features == "hybrid":
        balanced = REJECTED_COST / (1 + 2 * len(rejected) / len(accepted))
        costs[len(accepted) : judged] = max(balanced, PRESUMED_COST)
        costs[judged:] = np.where(states[presumed] == RIVAL, RIVAL_COST, PRESUMED_COST)
    presumed_weights = np.full(len(presumed), PRESUMED_WEIGHT, np.float32)
    weights = np.concatenate([accepted_weights, rejected_weights, presumed_weights])
    return Examples(rows, signs, costs, weights, slice(judged, None))


def _bounded(
    rows: Rows, sign: int, pilot: Floats | None, random: np.random.Generator
) -> tuple[Rows, Floats]:
    """At most MAX_JUDGED of the rows, and how many each stands for.

    Half are those that the `pilot` margins get most wrong, so that one correction is not lost
    among thousands of bulk labels. The others are a random sample of the rest.
    """
    rows = np.sort(rows)
    weights = np.ones(min(len(rows), MAX_JUDGED), np.float32)
    if len(rows) <= MAX_JUDGED:
        return rows, weights
    hard = 0
    if pilot is not None:
        hard = MAX_JUDGED // 2
        rows = rows[np.argpartition(sign * pilot[rows], hard)]
    sampled = random.choice(np.sort(rows[hard:]), MAX_JUDGED - hard, replace=False)
    weights[hard:] = (len(rows) - hard) / len(sampled)
    return np.concatenate([np.sort(rows[:hard]), sampled]), weights
