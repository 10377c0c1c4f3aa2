"""The paper's classifier: boosted word 1-3-gram stumps, with logistic probabilities."""

from collections.abc import Mapping, Sequence
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.errors import TooLargeError
from sayso_core.examples import (
    Examples,
    Floats,
    HeldOut,
    Inputs,
    Progress,
    Rows,
    Scores,
    Split,
    Trained,
    held_out_folds,
    no_progress,
)
from sayso_core.threads import cpu_threads
from sayso_metric import saving
from sayso_metric.adaboost import Booster, Stumps
from sayso_metric.calibration import Calibration, Prior, fit_sigmoids
from sayso_metric.grams import Hashes, Shape, grams_of
from sayso_metric.similarity import squared_rarity

FORMAT = "boostexter/1"
TERMS = Shape(1, 3, of_words=True)
WORDS = Shape(1, 1, of_words=True)
MAX_CELLS = 50_000_000  # rows x types: every round visits each, and every fold holds a weight
ROUNDS_PER_TYPE = 20  # a stump mostly serves one type, so more types need more of them
FEWEST_ROUNDS, MOST_ROUNDS = 100, 2000
ROUNDS_PER_STEP = 25  # between reports of progress
SMOOTHING = 1.0  # in the starting weight of one (row, type)
UNJUDGED_WEIGHT = 0.1  # of a presumed no, against a judged one
PRIOR = Prior(slope=1.0, boundary=0.0, doubt=-1.0)


@dataclass(frozen=True)
class Votes:
    """Stumps, summed by term: a text scores `base` plus the lifts of the terms that it holds."""

    terms: Hashes  # sorted
    lifts: Floats  # (terms, types)
    base: Floats  # (types,)
    words: Hashes  # sorted: every word of the training rows
    rarity: Floats  # of each word, as a share of the rarity of a word never seen

    def raw(self, tokens: Sequence[Sequence[str]]) -> Floats:
        raw: Floats = _held(tokens, TERMS, self.terms) @ self.lifts
        raw += self.base
        return raw

    def familiarity(self, tokens: Sequence[Sequence[str]]) -> Floats:
        """The share of each text's distinct words that training saw; common words weigh little."""
        held = _held(tokens, WORDS, self.words)
        unknown = np.array([len(set(words)) for words in tokens]) - np.diff(held.indptr)
        known = held @ self.rarity
        share: Floats = np.divide(known, np.maximum(known + unknown, 1e-9), dtype=np.float32)
        return share


@dataclass(frozen=True)
class Boostexter:
    votes: Votes
    calibration: Calibration

    def scores(self, inputs: Inputs) -> Scores:
        raw, familiarity = self.votes.raw(inputs.tokens), self.votes.familiarity(inputs.tokens)
        return _scores(self.calibration, raw, familiarity)

    def to_arrays(self) -> saving.Arrays:
        return saving.flatten(self, FORMAT)

    @classmethod
    def from_arrays(cls, arrays: Mapping[str, NDArray[np.generic]]) -> Self:
        return saving.restore(cls, arrays, FORMAT)


def train(
    examples: Examples, split: Split = "cross-validation", progress: Progress = no_progress
) -> Trained[Boostexter]:
    """Boost once on all rows and once without each fold. O(rounds x rows x types)."""
    examples.check_trainable()
    n, types = len(examples), examples.labels.types
    if n * types > MAX_CELLS:
        raise TooLargeError(
            f"{n:,} distinct utterances by {types:,} types is more than the {MAX_CELLS:,} pairs "
            "that boostexter can weigh. Train a hybrid model instead."
        )
    folds = held_out_folds(examples, split)
    everything = np.arange(n)
    parts = [everything, *(np.setdiff1d(everything, fold) for fold in folds)]
    votes, *fold_votes = _fit_all(examples, parts, progress)

    raw, familiarity = np.empty((n, types), np.float32), np.empty(n, np.float32)
    for fold, without in zip(folds, fold_votes, strict=True):
        tokens = [examples.inputs.tokens[row] for row in fold]
        raw[fold], familiarity[fold] = without.raw(tokens), without.familiarity(tokens)
    rows = np.sort(np.concatenate(folds))
    raw = raw[rows]
    calibration = fit_sigmoids(raw, examples, rows, PRIOR)
    held_out = HeldOut(rows, _scores(calibration, raw, familiarity[rows]))
    return Trained(Boostexter(votes, calibration), held_out)


def _scores(calibration: Calibration, raw: Floats, familiarity: Floats) -> Scores:
    # Stumps vote on absent terms too, so a text of unknown words can get a high probability.
    probabilities = calibration.probabilities(raw)
    return Scores(probabilities, familiarity * np.sqrt(probabilities.max(axis=1)))


def _fit_all(examples: Examples, parts: list[Rows], progress: Progress) -> list[Votes]:
    """Fit to each set of rows, as many at a time as there are threads."""
    rounds = np.clip(ROUNDS_PER_TYPE * examples.labels.types, FEWEST_ROUNDS, MOST_ROUNDS)
    steps, threads = int(rounds) // ROUNDS_PER_STEP, cpu_threads()
    fitted: list[Votes] = []
    with ThreadPoolExecutor(threads) as pool:
        for first in range(0, len(parts), threads):
            fits = [_Fit(examples.take(rows)) for rows in parts[first : first + threads]]
            for step in range(1, steps + 1):
                list(pool.map(_Fit.advance, fits))
                progress(first * steps + step * len(fits), len(parts) * steps)
            fitted += [fit.votes() for fit in fits]
    return fitted


class _Fit:
    """One model in the making."""

    def __init__(self, examples: Examples) -> None:
        tokens, labels = examples.inputs.tokens, examples.labels
        terms, holders = grams_of(tokens, TERMS).indexed()
        words, word_support = np.unique_counts(grams_of(tokens, WORDS).hashes)
        rarity = squared_rarity(np.append(word_support, 0), len(tokens)).astype(np.float32)
        self._rarity = rarity[:-1] / rarity[-1]
        # A phrase seen once says no more than its words, and most phrases are seen once.
        support = np.diff(holders.indptr)
        useful = np.flatnonzero((support > 1) | np.isin(terms, words))
        # Common terms tend to gain most, and an early good term lets the search skip more.
        order = useful[np.argsort(-support[useful], kind="stable")]
        weights = np.where(labels.judged(), np.float32(-1), np.float32(-UNJUDGED_WEIGHT))
        weights[labels.yes.nonzero()] = 1
        weights *= np.sqrt(examples.counts, dtype=np.float32)[:, None]
        self._terms, self._words, self._types = terms[order], words, labels.types
        self._booster = Booster(holders[order], weights, SMOOTHING / max(1, weights.size))
        self._stumps: list[Stumps] = []

    def advance(self) -> None:
        if len(self._terms):
            self._stumps.append(self._booster.run(ROUNDS_PER_STEP))

    def votes(self) -> Votes:
        chosen = self._terms[[term for stumps in self._stumps for term in stumps.terms]]
        terms = np.unique(chosen)
        lifts, base = np.zeros((len(terms), self._types)), np.zeros(self._types)
        for stumps in self._stumps:
            places = terms.searchsorted(self._terms[stumps.terms])
            np.add.at(lifts, places, stumps.present - stumps.absent)
            base += stumps.absent.sum(axis=0)
        return Votes(
            terms, lifts.astype(np.float32), base.astype(np.float32), self._words, self._rarity
        )


def _held(tokens: Sequence[Sequence[str]], shape: Shape, vocabulary: Hashes) -> sparse.csr_array:
    """Ones where a text holds an n-gram of the vocabulary: (texts, n-grams)."""
    grams = grams_of(tokens, shape)
    columns = grams.columns(vocabulary)
    known = np.flatnonzero(columns >= 0)
    return sparse.csr_array(
        (np.ones(len(known), np.float32), columns[known], known.searchsorted(grams.starts)),
        shape=(len(tokens), len(vocabulary)),
    )
