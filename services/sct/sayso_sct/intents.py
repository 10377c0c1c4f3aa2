"""Trees that give a whole sentence its types: one tree, or a yes/no tree for each type."""

import zlib
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial

import numpy as np

from sayso_core.examples import (
    Examples,
    Floats,
    HeldOut,
    Inputs,
    Mask,
    Progress,
    Rows,
    Scores,
    Split,
    Trained,
    held_out_folds,
    no_progress,
)
from sayso_sct.coding import Corpus, Symbols, corpus_of
from sayso_sct.export import Titled
from sayso_sct.growing import Sample
from sayso_sct.learning import DEFAULTS, TreeSettings, in_parallel, learn
from sayso_sct.saving import Saved
from sayso_sct.sentence import Sentence
from sayso_sct.tree import Router, Step, Tree
from sayso_sct.type_sets import TypeSets

# A row that has other types and was never judged for this one is probably, not surely, a no.
JUDGED_WEIGHT = 4
# Every text reaches some leaf, nonsense often the surest. So confidence also needs known words: at
# this power one unknown word in ten costs a quarter of it, and one in three over two thirds.
FAMILIARITY_POWER = 3
NO_TYPE = "(none)"


@dataclass(frozen=True, slots=True)
class Words:
    """Code points `start` up to `end` of the original text."""

    text: str
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Explanation:
    """The questions that led to a leaf, and the words that gave their yeses."""

    leaf: int
    path: tuple[Step, ...]
    matched: tuple[Words, ...]


@dataclass(frozen=True)
class TreeModel(Saved):
    """Multi-label: a tree of no (0) or yes (1) for each type. Else one, with "none" last."""

    trees: tuple[Tree, ...]
    multi_label: bool
    sets: TypeSets = field(default_factory=lambda: TypeSets((), (), 0))
    known: tuple[int, ...] = ()  # checksums of the terms of the training sentences

    def scores(self, inputs: Inputs) -> Scores:
        """For `sentence.inputs_of` some sentences. An empty one has no confidence."""
        return self.scores_of(inputs.tokens)

    def scores_of(self, sentences: Sequence[Symbols]) -> Scores:
        probabilities = self.probabilities(sentences)
        familiar = np.array([self._familiarity(symbols) for symbols in sentences], np.float32)
        chosen = self.applicable(probabilities) if self.multi_label else None
        return Scores(
            probabilities, probabilities.max(axis=1) * familiar**FAMILIARITY_POWER, chosen
        )

    def probabilities(self, sentences: Sequence[Symbols]) -> Floats:
        """(sentences, types)."""
        leaves = self._router.leaves(sentences)
        columns = [
            _type_columns(tree.probabilities(found), self.multi_label)
            for tree, found in zip(self.trees, leaves, strict=True)
        ]
        return np.hstack(columns)

    def applicable(self, probabilities: Floats) -> Mask:
        """(sentences, types): all the types that apply, in a multi-label project."""
        return self.sets.choose(probabilities)

    def explain(self, sentence: Sentence, type_number: int) -> Explanation:
        """Why a sentence has its probability for a type. With one tree, any type gives the same."""
        number = type_number if self.multi_label else 0
        leaf = int(self._router.leaves_in(number, [sentence.symbols])[0])
        phrases = (
            sentence.phrases[at] for at in self.trees[number].matched(leaf, sentence.symbols)
        )
        words = (Words(sentence.text[p.start : p.end], p.start, p.end) for p in phrases)
        return Explanation(leaf, self.trees[number].path(leaf), tuple(dict.fromkeys(words)))

    def titled(self, names: Sequence[str]) -> list[Titled]:
        """The trees for `export`, given the types' names in order of number."""
        if self.multi_label:
            return [Titled(n, t, ("no", "yes")) for n, t in zip(names, self.trees, strict=True)]
        return [Titled("type", self.trees[0], (*names, NO_TYPE))]

    def _familiarity(self, symbols: Symbols) -> float:
        return sum(_checksum(symbol) in self._known for symbol in symbols) / max(len(symbols), 1)

    @cached_property
    def _known(self) -> frozenset[int]:
        return frozenset(self.known)

    @cached_property
    def _router(self) -> Router:
        return Router(self.trees)


def train(
    examples: Examples,
    settings: TreeSettings = DEFAULTS,
    split: Split = "cross-validation",
    progress: Progress = no_progress,
) -> Trained[TreeModel]:
    """A model, and held-out scores from trees that were grown and pruned without those rows.

    The examples' inputs are `sentence.inputs_of` their sentences.
    """
    examples.check_trainable()
    corpus = corpus_of(examples.inputs.tokens, paper=settings.paper)
    folds = held_out_folds(examples, split)
    jobs = [
        job
        for held_out in (np.empty(0, np.intp), *folds)
        for job in tree_jobs(examples, corpus, settings, held_out)
    ]
    trees = in_parallel(jobs, progress)
    size = len(trees) // (len(folds) + 1)
    model, *tested = (
        TreeModel(tuple(trees[start : start + size]), examples.multi_label)
        for start in range(0, len(trees), size)
    )
    tokens, rows = examples.inputs.tokens, np.concatenate(folds)
    parts = [
        _completed(each, examples.take(np.setdiff1d(np.arange(len(examples)), fold))).scores_of(
            [tokens[row] for row in fold]
        )
        for each, fold in zip(tested, folds, strict=True)
    ]
    scores = Scores(
        np.vstack([part.probabilities for part in parts]),
        np.concatenate([part.confidence for part in parts]),
        np.vstack([part.chosen for part in parts if part.chosen is not None])
        if model.multi_label
        else None,
    )
    return Trained(
        _completed(model, examples), HeldOut(np.sort(rows), scores.take(np.argsort(rows)))
    )


def fit(examples: Examples, settings: TreeSettings = DEFAULTS) -> TreeModel:
    """The model that `train` gives, without the held-out scores."""
    corpus = corpus_of(examples.inputs.tokens, paper=settings.paper)
    trees = in_parallel(tree_jobs(examples, corpus, settings), no_progress)
    return _completed(TreeModel(tuple(trees), examples.multi_label), examples)


def tree_jobs(
    examples: Examples, corpus: Corpus, settings: TreeSettings, held_out: Rows | None = None
) -> list[Callable[[], Tree]]:
    """A function for each of a `TreeModel`'s trees, which learns it without `held_out`."""
    used = np.ones(len(examples), bool)
    if held_out is not None:
        used[held_out] = False
    if not examples.multi_label:
        return [partial(_type_tree, examples, corpus, used, settings)]
    numbers = range(examples.labels.types)
    return [partial(_yes_no_tree, examples, corpus, used, settings, n) for n in numbers]


def _completed(model: TreeModel, examples: Examples) -> TreeModel:
    """With the words that it knows and, where every type was judged, the sets of types."""
    words = {symbol for symbols in examples.inputs.tokens for symbol in symbols}
    model = replace(model, known=tuple(sorted(set(map(_checksum, words)))))
    labels = examples.labels
    if not (examples.multi_label and labels.complete[labels.has_yes].all()):
        return model
    sets = labels.yes[np.flatnonzero(labels.complete)].tolil().rows
    return replace(model, sets=TypeSets.of(sets, labels.types))


def _type_tree(examples: Examples, corpus: Corpus, used: Mask, settings: TreeSettings) -> Tree:
    labels = examples.labels
    rows, types = labels.yes.nonzero()
    none = np.flatnonzero(labels.complete & ~labels.has_yes)
    rows, types = np.append(rows, none), np.append(types, np.full(len(none), labels.types))
    sample = Sample.of(corpus, rows, types, examples.counts[rows], examples.groups[rows])
    return learn(sample.take(np.flatnonzero(used[rows])), labels.types + 1, settings)


def _yes_no_tree(
    examples: Examples, corpus: Corpus, used: Mask, settings: TreeSettings, number: int
) -> Tree:
    labels = examples.labels
    yes, no = (side[:, [number]].toarray()[:, 0] for side in (labels.yes, labels.no))
    judged = yes | no | labels.complete
    rows = np.flatnonzero(used & (judged | labels.has_yes))
    weights = examples.counts[rows]
    if not judged[rows].all():
        weights = weights * np.where(judged[rows], JUDGED_WEIGHT, 1)
    return learn(Sample.of(corpus, rows, yes[rows], weights, examples.groups[rows]), 2, settings)


def _type_columns(probabilities: Floats, multi_label: bool) -> Floats:
    return probabilities[:, 1:] if multi_label else probabilities[:, :-1]


def _checksum(symbol: str) -> int:
    """A parsed phrase is known by its kind, whatever its value."""
    return zlib.crc32(symbol.partition("=")[0].encode())
