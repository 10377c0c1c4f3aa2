"""A linear SVM by dual coordinate descent (Hsieh et al. 2008), on dense and sparse features.

It minimises |w|²/2 + b²/2 + Σ cost·max(0, 1 − sign·(w·x + b))². A round of feedback solves six
of these, so they start from each other's solutions, which scikit-learn's solver cannot do.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.neighbours import serial_blas

Floats = NDArray[np.float32]
Bytes = NDArray[np.int8]
Indices = NDArray[np.int32]

# Dense features are kept as bytes, because scoring a corpus is bound by memory traffic.
DENSE_UNIT = 1 / 127

TOLERANCE = 0.02  # in units of the margin
MAX_PASSES = 60
FOLDS = 5
WEIGHT_BITS = 16  # with the 8 of a dense row's length, all that a float32 holds
LEAST_FOR_A_PRODUCT = 8  # hyperplanes; for fewer, widening the bytes costs more than it saves
BLOCK = 512


class Features(NamedTuple):
    """Rows whose features are the columns of DENSE_UNIT * `dense`, then those of `words`."""

    dense: Bytes
    words: sparse.csr_array

    def take(self, rows: NDArray[np.intp]) -> "Features":
        return Features(self.dense[rows], self.words[rows])


def quantize(values: Floats) -> Bytes:
    """Values from -1 to 1 as dense features."""
    scaled = values / np.float32(DENSE_UNIT)
    np.rint(scaled, out=scaled)
    return scaled.astype(np.int8)


class Svm(NamedTuple):
    """A hyperplane, and the dual coefficient of each row that it was trained on."""

    dense: Floats  # to be multiplied by the bytes as they are
    words: Floats
    bias: float
    duals: Floats

    def margins(self, features: Features) -> Floats:
        """g(x) + b for each row. Linear in the size of the features."""
        words, margins = features.words, _dense_margins(features.dense, self.dense)
        _add_words(words.indptr, words.indices, words.data, self.words, margins)
        return margins + np.float32(self.bias)


@serial_blas()
def margins_of_all(svms: Sequence[Svm], features: Features) -> Sequence[Floats]:
    """Each one's `margins`, to the last bit, in one pass over the features."""
    if len(svms) < LEAST_FOR_A_PRODUCT:
        return [svm.margins(features) for svm in svms]
    dense, words = features
    dense_weights = np.column_stack([svm.dense for svm in svms])
    word_weights = np.zeros((words.shape[1], len(svms)), np.float32)
    for place, svm in enumerate(svms):
        used = np.flatnonzero(svm.words != 0)
        word_weights[used, place] = svm.words[used]
    biases = np.array([svm.bias for svm in svms], np.float32)
    margins = np.empty((len(svms), len(dense)), np.float32)
    for first in range(0, len(dense), BLOCK):
        block = dense[first : first + BLOCK].astype(np.float32) @ dense_weights
        _add_words_of_all(words.indptr[first:], words.indices, words.data, word_weights, block)
        np.add(block.T, biases[:, None], out=margins[:, first : first + BLOCK])
    return list(margins)


def train(
    features: Features,
    signs: Floats,
    costs: Floats,
    *,
    start: Floats | None = None,
    tolerance: float = TOLERANCE,
) -> Svm:
    """Fit rows with signs of ±1, from the duals `start`. A row that costs 0 is left out."""
    words = features.words
    duals = np.zeros_like(costs) if start is None else start * (costs > 0)
    dense_weights = np.zeros(features.dense.shape[1], np.float32)
    word_weights = np.zeros(words.shape[1], np.float32)
    bias = _descend(
        features.dense,
        words.indptr,
        words.indices,
        words.data,
        signs,
        costs,
        duals,
        dense_weights,
        word_weights,
        tolerance,
    )
    # On this grid, a product with a row of bytes is exact, and so the same in any order of summing.
    step = np.float32(2.0 ** (math.frexp(np.linalg.norm(dense_weights))[1] - WEIGHT_BITS))
    return Svm(np.rint(dense_weights / step) * step, word_weights, bias, duals)


def held_out_margins(features: Features, signs: Floats, costs: Floats, whole: Svm) -> Floats:
    """Each row's margin under an SVM trained without its fold, which is its index mod FOLDS."""
    margins = np.empty_like(costs)
    for fold in range(min(FOLDS, len(costs))):
        without = costs.copy()
        without[fold::FOLDS] = 0
        model = train(features, signs, without, start=whole.duals)
        margins[fold::FOLDS] = model.margins(features)[fold::FOLDS]
    return margins


@njit(cache=True, nogil=True, fastmath=True)
def _dense_margins(dense: Bytes, weights: Floats) -> Floats:
    margins = np.empty(len(dense), np.float32)
    for row in range(len(dense)):
        total = np.float32(0)
        for j in range(len(weights)):
            total += np.float32(dense[row, j]) * weights[j]
        margins[row] = total
    return margins


@njit(cache=True, nogil=True)
def _add_words(
    starts: Indices, columns: Indices, values: Floats, weights: Floats, margins: Floats
) -> None:
    for row in range(len(margins)):
        total = margins[row]
        for i in range(starts[row], starts[row + 1]):
            total += values[i] * weights[columns[i]]
        margins[row] = total


@njit(cache=True, nogil=True)
def _add_words_of_all(
    starts: Indices, columns: Indices, values: Floats, weights: Floats, margins: Floats
) -> None:
    """The same sums in the same order, with a column of weights and of margins for each SVM."""
    for row in range(len(margins)):
        totals = margins[row]
        for i in range(starts[row], starts[row + 1]):
            value, own = values[i], weights[columns[i]]
            for place in range(len(totals)):
                totals[place] += value * own[place]


@njit(cache=True, nogil=True, fastmath=True)
def _descend(
    dense: Bytes,
    starts: Indices,
    columns: Indices,
    values: Floats,
    signs: Floats,
    costs: Floats,
    duals: Floats,
    dense_weights: Floats,
    word_weights: Floats,
    tolerance: float,
) -> float:
    """Update the duals and the weights, which start at zero, in place. Returns the bias."""
    unit = np.float32(DENSE_UNIT**2)
    order = np.empty(len(costs), np.int64)
    squares = np.ones(len(costs), np.float32)
    used, bias = 0, np.float32(0)
    for row in range(len(costs)):
        if costs[row] > 0:
            order[used] = row
            used += 1
            step, square = duals[row] * signs[row], np.float32(1)
            bias += step
            for j in range(len(dense_weights)):
                square += unit * np.float32(dense[row, j]) * np.float32(dense[row, j])
                dense_weights[j] += step * unit * np.float32(dense[row, j])
            for i in range(starts[row], starts[row + 1]):
                square += values[i] * values[i]
                word_weights[columns[i]] += step * values[i]
            squares[row] = square
    random = 1
    for _ in range(MAX_PASSES):
        worst = 0.0
        for place in range(used):
            # Rows in a fixed order converge many times slower, so each pass shuffles them.
            random = random * 48271 % 2147483647
            other = place + random % (used - place)
            row = order[other]
            order[other], order[place] = order[place], row
            margin = bias
            for j in range(len(dense_weights)):
                margin += np.float32(dense[row, j]) * dense_weights[j]
            for i in range(starts[row], starts[row + 1]):
                margin += values[i] * word_weights[columns[i]]
            ridge = 0.5 / costs[row]
            gradient = signs[row] * margin - 1 + ridge * duals[row]
            if duals[row] == 0 and gradient >= 0:
                continue
            worst = max(worst, abs(gradient))
            dual = max(duals[row] - gradient / (squares[row] + ridge), 0.0)
            step = np.float32((dual - duals[row]) * signs[row])
            duals[row] = dual
            bias += step
            for j in range(len(dense_weights)):
                dense_weights[j] += step * unit * np.float32(dense[row, j])
            for i in range(starts[row], starts[row + 1]):
                word_weights[columns[i]] += step * values[i]
        if worst < tolerance:
            break
    return float(bias)
