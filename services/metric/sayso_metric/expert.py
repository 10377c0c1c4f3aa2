"""Kernel ridge regression of every type on the utterances of one region."""

import threading
from collections.abc import Callable
from concurrent.futures import Executor
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_core.bounds import check_fit
from sayso_core.examples import Examples, Floats, Inputs, Mask, Rows
from sayso_metric.partial_labels import doubtful_rows
from sayso_metric.ridge import Regression, inverse_factor
from sayso_metric.similarity import Index, Similarity

# The kernel is exp(SHARPNESS (overall similarity - 1)) + literal similarity. Saved models depend
# on it.
SHARPNESS = 2.3
RIDGE = 0.07
SMALLEST_RIDGE = 0.003  # a repeated row has less ridge, down to what float32 can factorise
NAME_RIDGE = 0.15  # a type's name weighs about half a row; 0.07 to 0.3 did equally well
DOUBT_FLOOR = 0.1  # an unjudged row that scores less is presumed to be a negative
DOUBT_ROUNDS = 3
# Least squares favours the large types where it is unsure. So a type's scores are scaled by its
# size, relative to the usual one, to this power. -0.06 to -0.15 did equally well.
SIZE_POWER = -0.08


class Raw(NamedTuple):
    """What an expert makes of some utterances."""

    scores: Floats  # (n, the expert's types): near 1 for members, near 0 for the rest
    closeness: Floats  # (n,): similarity to the nearest row that has a type


@dataclass(frozen=True)
class Expert:
    index: Index
    rows: NDArray[np.int32]  # of the examples, in the index's order
    typed: Mask  # which of them are utterances with a yes
    types: NDArray[np.int32]  # those with a yes in the region; the rest score 0
    weights: Floats  # (rows, types)

    def __post_init__(self) -> None:
        check_fit(self.weights.shape == (len(self.index), len(self.types)))

    def raw(self, inputs: Inputs) -> Raw:
        similarity = self.index.similarity(inputs)
        closeness = (similarity.overall * self.typed).max(axis=1, initial=0)
        return Raw(_weighted_sums(_kernel(similarity), self.weights), closeness)

    def nearest(self, inputs: Inputs, k: int) -> tuple[NDArray[np.int32], Floats]:
        """Up to k rows with a type for each input, nearest first, and their similarities."""
        similarity = self.index.similarity(inputs).overall[:, self.typed]
        order = np.argsort(-similarity, axis=1, kind="stable")[:, :k]
        return self.rows[self.typed][order], np.take_along_axis(similarity, order, axis=1)


def fit_expert(
    examples: Examples, rows: Rows, utterances: int, pool: Executor, done: Callable[[float], None]
) -> tuple[Expert, Raw]:
    """Fit to some rows. Also gives each of the expert's rows scores as if its family were absent.

    The examples after the first `utterances` are types' names.
    Costs O(rows³) time and O(rows²) memory.
    """
    rows = rows[np.argsort(examples.groups[rows], kind="stable")]
    own = examples.take(rows)
    families = np.unique_inverse(own.groups).inverse_indices
    is_name = rows >= utterances
    index, typed = Index.of(own.inputs), own.labels.has_yes & ~is_name
    closeness = np.zeros(len(rows), np.float32)
    lock = threading.Lock()

    def kernel_rows(block: slice, columns: int) -> Floats:
        similarity = index.similarity(own.inputs.take(np.arange(block.start, block.stop)), columns)
        with lock:
            _note_closest(similarity.overall, block.start, families, typed, closeness)
        return _kernel(similarity)

    ridge = np.maximum(RIDGE / np.sqrt(own.counts), SMALLEST_RIDGE).astype(np.float32)
    ridge[is_name] = NAME_RIDGE
    factor = inverse_factor(kernel_rows, ridge, pool, done)
    types = np.unique(own.labels.yes.indices).astype(np.int32)
    targets = own.labels.yes[:, types].toarray().astype(np.float32, order="C")
    regression = Regression(factor, targets, families, pool)
    weights, held_out = regression.weights.copy(), regression.held_out.copy()
    if not own.labels.complete.all():
        for column, (yes, unjudged) in enumerate(own.labels.by_type(types)):
            weights[:, column], held_out[:, column] = _without_doubtful(
                regression, column, yes, unjudged, families
            )
            done(1)
    gains = _gains(own.families_by_type()[types])
    weights *= gains
    held_out *= gains
    return Expert(index, rows.astype(np.int32), typed, types, weights), Raw(held_out, closeness)


def _gains(families: Rows) -> Floats:
    """A factor for each type's scores: 1 for a type as large as that of the average family."""
    sizes = np.log(families)
    usual = families @ sizes / max(families.sum(), 1)
    gains: Floats = np.exp(SIZE_POWER * (sizes - usual)).astype(np.float32)
    return gains


def _without_doubtful(
    regression: Regression, column: int, yes: Mask, unjudged: Mask, families: Rows
) -> tuple[Floats, Floats]:
    """Refit one type without the unjudged families that look like its members.

    Each round raises the scores of the members that were not yet suspected.
    """
    unjudged = unjudged & (np.bincount(families, ~unjudged) == 0)[families]
    dropped = np.empty(0, np.intp)
    weights, held_out = regression.refit(column, dropped)
    for _ in range(DOUBT_ROUNDS):
        doubtful = families[doubtful_rows(held_out, yes, unjudged, DOUBT_FLOOR)]
        before, dropped = dropped, np.flatnonzero(np.isin(families, doubtful))
        if np.array_equal(before, dropped):
            break
        weights, held_out = regression.refit(column, dropped)
    return weights, held_out


def _kernel(similarity: Similarity) -> Floats:
    """Overwrites its argument."""
    kernel, literal = similarity
    kernel -= 1
    kernel *= SHARPNESS
    np.exp(kernel, out=kernel)
    kernel += literal
    return kernel


@njit(cache=True, nogil=True)
def _note_closest(
    similarity: Floats, first: int, families: Rows, typed: Mask, closeness: Floats
) -> None:
    """Raise both rows' closeness, for each pair of different families below the diagonal."""
    for row in range(first, first + len(similarity)):
        for other in range(row):
            value = similarity[row - first, other]
            if families[other] == families[row]:
                break
            if value > closeness[row] and typed[other]:
                closeness[row] = value
            if value > closeness[other] and typed[row]:
                closeness[other] = value


@njit(cache=True, nogil=True)
def _weighted_sums(kernel: Floats, weights: Floats) -> Floats:
    """kernel @ weights, summed in order of row. BLAS would round differently for each batch."""
    sums = np.zeros((len(kernel), weights.shape[1]), np.float32)
    for row in range(len(weights)):
        for query in range(len(kernel)):
            value = kernel[query, row]
            for column in range(weights.shape[1]):
                sums[query, column] += value * weights[row, column]
    return sums
