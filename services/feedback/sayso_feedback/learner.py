"""An SVM for one type, with Platt probabilities (section IV of Begeja et al.)."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import expit

from sayso_core.errors import ConflictError
from sayso_feedback.judgements import Judgements, Rows
from sayso_feedback.platt import Sigmoid, fit_sigmoid
from sayso_feedback.space import FeatureSet, Space
from sayso_feedback.svm import Floats, held_out_margins, train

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

# These gave the lowest log loss on the candidates of simulated rounds, over seven corpora.
PRIOR, SPREAD = Sigmoid(5.0, 1.5), Sigmoid(1.5, 1.5)
PRESUMED_WEIGHT = 0.1
# One example cannot be cross-validated. This gives its ten best candidates about the 0.7 at which
# they are members.
ONE_EXAMPLE = Sigmoid(7.0, 3.5)


class HeldOut(NamedTuple):
    """Margins of accepted rows, each from an SVM that had not seen it."""

    margins: Floats
    weights: Floats  # how many accepted rows each stands for


@dataclass(frozen=True, slots=True)
class Ranking:
    """What was learnt of a type. `margin` and `probability` cover every row of the Space."""

    margin: Floats  # the SVM's g(x) + b
    probability: Floats
    held_out: HeldOut
    features: FeatureSet


class _Examples(NamedTuple):
    """Training rows: accepted, then rejected, then presumed negative."""

    rows: Rows
    signs: Floats
    costs: Floats  # in the SVM
    weights: Floats  # in the sigmoid
    presumed: slice


def fit(space: Space, judgements: Judgements, features: FeatureSet = "hybrid") -> Ranking:
    """Learn a type from at least one accepted row. The same labels give the same ranking.

    Costs one or two passes over the Space, plus training on a bounded number of rows.
    """
    if not len(judgements.accepted):
        raise ConflictError("This type has no examples to learn from. Accept an utterance first.")
    corpus = space.features[features]
    examples = _examples(len(space), judgements, features)
    if max(len(judgements.accepted), len(judgements.rejected)) > MAX_JUDGED:
        pilot = train(corpus.take(examples.rows), examples.signs, examples.costs)
        examples = _examples(len(space), judgements, features, pilot.margins(corpus))
    seen, members = corpus.take(examples.rows), examples.signs > 0
    svm = train(seen, examples.signs, examples.costs)
    held_out = held_out_margins(seen, examples.signs, examples.costs, svm)
    sigmoid = ONE_EXAMPLE
    if len(judgements.accepted) > 1:
        sigmoid = fit_sigmoid(held_out, members, examples.weights, PRIOR, SPREAD)

    margin = svm.margins(corpus)
    if features == "hybrid" and len(judgements.accepted) > 1:
        # A row must not rank lower for having been drawn as a presumed negative.
        margin[examples.rows[examples.presumed]] = held_out[examples.presumed]
    log_odds = sigmoid.log_odds(margin)
    if features == "hybrid":
        log_odds[judgements.rivals] += RIVAL_LOG_ODDS
    accepted = HeldOut(held_out[members], examples.weights[members])
    return Ranking(margin, expit(log_odds), accepted, features)


def _examples(
    size: int, judgements: Judgements, features: FeatureSet, pilot: Floats | None = None
) -> _Examples:
    # The seed changes with every round, so no member stays a presumed negative for long.
    random = np.random.default_rng([len(judgements.accepted), len(judgements.rejected)])
    unjudged = np.flatnonzero(judgements.unjudged(size))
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
        costs[judged:] = np.where(np.isin(presumed, judgements.rivals), RIVAL_COST, PRESUMED_COST)
    presumed_weights = np.full(len(presumed), PRESUMED_WEIGHT, np.float32)
    weights = np.concatenate([accepted_weights, rejected_weights, presumed_weights])
    return _Examples(rows, signs, costs, weights, slice(judged, None))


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
