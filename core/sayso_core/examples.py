"""What every kind of model learns from, what it answers, and how rows are held out to test it."""

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import Generic, Literal, Protocol, Self, TypeVar

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.errors import ConflictError

Floats = NDArray[np.float32]
Rows = NDArray[np.intp]
Mask = NDArray[np.bool_]
Split = Literal["cross-validation", "80/20"]
Progress = Callable[[int, int], None]
"""Called with (done, total), on the caller's thread. An exception from it stops the training."""

FOLDS = 5
BLOCK_CELLS = 1 << 22  # of (row, type) at a time, which bounds every temporary array


@dataclass(frozen=True)
class Inputs:
    """All that a model sees of some utterances."""

    texts: Sequence[str]  # as the encoder saw them
    tokens: Sequence[Sequence[str]]  # normalised, unstemmed words
    vectors: Floats  # (n, dimensions), unit rows

    def __post_init__(self) -> None:
        if not len(self.texts) == len(self.tokens) == len(self.vectors):
            raise ValueError("texts, tokens and vectors must have one entry for each utterance")

    def __len__(self) -> int:
        return len(self.texts)

    def take(self, rows: Rows) -> "Inputs":
        texts, tokens = [self.texts[r] for r in rows], [self.tokens[r] for r in rows]
        return Inputs(texts, tokens, self.vectors[rows])


@dataclass(frozen=True)
class Labels:
    """Yes, no or never judged, for each (row, type). A yes overrides a no."""

    yes: sparse.csr_array  # bool, (n, types)
    no: sparse.csr_array  # bool, (n, types): the explicit noes
    complete: Mask  # (n,): every type without a yes is a no

    @classmethod
    def from_lists(
        cls,
        types: int,
        yes: Sequence[Collection[int]],
        no: Sequence[Collection[int]] | None = None,
        complete: Sequence[bool] | Mask | None = None,
    ) -> Self:
        """From each row's type numbers. By default every row is complete."""
        return cls(
            _indicator(yes, types),
            _indicator([()] * len(yes) if no is None else no, types),
            np.ones(len(yes), bool) if complete is None else np.array(complete, bool),
        )

    def __len__(self) -> int:
        return len(self.complete)

    @property
    def types(self) -> int:
        return int(self.yes.shape[1])

    @property
    def has_yes(self) -> Mask:
        has_yes: Mask = np.diff(self.yes.indptr) > 0
        return has_yes

    def single_types(self) -> Rows:
        """The type of each row that has exactly one yes, and -1 for the other rows."""
        single = np.diff(self.yes.indptr) == 1
        types = np.full(len(self), -1, np.intp)
        types[single] = self.yes.indices[self.yes.indptr[:-1][single]]
        return types

    def judged(self) -> Mask:
        """Which (row, type) have a yes or a no. Dense: take a block of rows first."""
        judged: Mask = (self.yes + self.no).toarray() | self.complete[:, None]
        return judged

    def by_type(self, types: Iterable[int] | None = None) -> Iterator[tuple[Mask, Mask]]:
        """For each type, or each of `types`: which rows have a yes, and which were never judged."""
        yes, no = self.yes.tocsc(), self.no.tocsc()
        for number in range(self.types) if types is None else types:
            members = np.zeros(len(self), bool)
            members[yes.indices[yes.indptr[number] : yes.indptr[number + 1]]] = True
            unjudged = ~(self.complete | members)
            unjudged[no.indices[no.indptr[number] : no.indptr[number + 1]]] = False
            yield members, unjudged

    def take(self, rows: Rows | slice) -> "Labels":
        return Labels(self.yes[rows], self.no[rows], self.complete[rows])


@dataclass(frozen=True)
class Examples:
    """A row for each distinct (text, labels).

    Unless `multi_label`, a yes implies no for the other types, so rows with one are made complete.
    """

    inputs: Inputs
    labels: Labels
    groups: NDArray[np.integer]  # (n,): any number that names the row's clone family
    counts: NDArray[np.integer]  # (n,): utterances, at least 1
    multi_label: bool

    def __post_init__(self) -> None:
        labels = self.labels
        if not len(self.inputs) == len(labels) == len(self.groups) == len(self.counts):
            raise ValueError("inputs, labels, groups and counts must have one entry for each row")
        if not self.multi_label:
            complete = labels.complete | labels.has_yes
            object.__setattr__(self, "labels", Labels(labels.yes, labels.no, complete))

    def __len__(self) -> int:
        return len(self.labels)

    def take(self, rows: Rows) -> "Examples":
        inputs, labels = self.inputs.take(rows), self.labels.take(rows)
        return Examples(inputs, labels, self.groups[rows], self.counts[rows], self.multi_label)

    def families_by_type(self) -> Rows:
        """For each type, the number of clone families that have a yes for it."""
        rows, types = self.labels.yes.nonzero()
        pairs = np.unique(_numbered(self.groups)[rows] * self.labels.types + types)
        return np.bincount(pairs % self.labels.types, minlength=self.labels.types)

    def testable(self) -> Mask:
        """The rows with a type that a model can still learn when their family is held out."""
        testable: Mask = self.labels.yes @ (self.families_by_type() > 1)
        return testable

    def informative(self) -> Mask:
        """The rows whose held-out scores mean something: the testable, and those with no yes."""
        return self.testable() | ~self.labels.has_yes

    def leaders(self) -> Mask:
        """The first row of each family, for estimates that one large family must not dominate."""
        leaders = np.zeros(len(self), bool)
        leaders[np.unique(self.groups, return_index=True)[1]] = True
        return leaders

    def check_trainable(self) -> None:
        """Raise ConflictError, saying what is missing, unless two types have examples."""
        labelled = len(np.unique(self.labels.yes.indices))
        if labelled == 0:
            raise ConflictError(
                "No utterance is labelled with a type, so there is nothing to learn from. "
                "Label examples of at least two types, or import a file with a label column."
            )
        if labelled == 1:
            raise ConflictError(
                "Only one type has labelled utterances, and a classifier tells types apart. "
                "Label examples of a second type."
            )


@dataclass(frozen=True)
class Scores:
    """A model's answers."""

    probabilities: Floats  # (n, types); a row need not sum to 1
    confidence: Floats  # (n,), from 0 to 1: what the out-of-scope threshold is applied to
    chosen: Mask | None = None  # (n, types): those that apply, where no threshold decides that

    def take(self, rows: Rows | slice) -> "Scores":
        chosen = None if self.chosen is None else self.chosen[rows]
        return Scores(self.probabilities[rows], self.confidence[rows], chosen)


@dataclass(frozen=True)
class HeldOut:
    """Scores for some rows of the examples, each from a model that saw none of the row's clones."""

    rows: Rows  # ascending
    scores: Scores  # one for each of `rows`


class Model(Protocol):
    """A trained classifier. A text's scores do not depend on the others in its batch."""

    def scores(self, inputs: Inputs) -> Scores: ...

    def to_arrays(self) -> dict[str, NDArray[np.generic]]: ...


ModelT_co = TypeVar("ModelT_co", bound=Model, covariant=True)


@dataclass(frozen=True)
class Trained(Generic[ModelT_co]):
    """A model that learned from every row, and the held-out scores that test its method."""

    model: ModelT_co
    held_out: HeldOut


def blocks(probabilities: Floats, types: int) -> Iterator[tuple[slice, Floats]]:
    """Copies of successive rows, widened with zeros to `types` columns."""
    n, known = probabilities.shape
    step = max(1, BLOCK_CELLS // types)
    for start in range(0, n, step):
        block = slice(start, min(start + step, n))
        yield block, np.pad(probabilities[block], ((0, 0), (0, types - known)))


def no_progress(done: int, total: int) -> None:
    """The `Progress` of a caller that does not watch."""


def held_out_folds(examples: Examples, split: Split) -> list[Rows]:
    """The rows to hold out in turn: up to FOLDS parts that cover all rows, or one part for 80/20.

    Families stay whole. Those of each type are dealt to the folds in turn, so a type with two
    families is never held out all at once; a multi-label family counts under its rarest type.
    """
    family = _numbered(examples.groups)
    rarity = np.argsort(np.argsort(examples.families_by_type(), kind="stable"))
    rows, types = examples.labels.yes.nonzero()
    stratum = np.full(family.max() + 1, examples.labels.types)
    np.minimum.at(stratum, family[rows], rarity[types])
    order = np.lexsort((np.random.default_rng(0).permutation(len(stratum)), stratum))
    fold = (np.argsort(order) % FOLDS)[family]
    if split == "80/20":
        if not fold.max():
            raise ConflictError("All labels are in one clone family, so none can be set aside.")
        return [np.flatnonzero(fold == fold.max())]
    return [np.flatnonzero(fold == number) for number in range(fold.max() + 1)]


def _numbered(values: NDArray[np.integer]) -> Rows:
    """Each value's rank among the distinct values."""
    return np.unique_inverse(values).inverse_indices


def _indicator(columns: Sequence[Collection[int]], width: int) -> sparse.csr_array:
    rows = np.repeat(np.arange(len(columns)), [len(row) for row in columns])
    flat = np.fromiter(chain.from_iterable(columns), np.intp, len(rows))
    return sparse.csr_array((np.ones(len(flat), bool), (rows, flat)), shape=(len(columns), width))
