"""Kernel ridge regression, with exact scores for held-out groups of rows at no further cost.

With A the inverse of the kernel matrix plus its ridge, the weights are A y. A model fitted
without the group G would miss that group's targets by inv(A[G, G]) (A y)[G].
"""

from collections.abc import Callable, Iterator
from concurrent.futures import Executor
from functools import partial
from typing import TypeVar

import numpy as np
from scipy import linalg

from sayso_core.examples import Floats, Mask, Rows

T = TypeVar("T")

PANEL = 512  # rows; the arithmetic is divided by this alone, so threads do not change its rounding


def inverse_factor(
    kernel_rows: Callable[[slice, int], Floats],
    ridge: Floats,
    pool: Executor,
    done: Callable[[float], None],
) -> Floats:
    """The lower triangular M with M.T @ M = A: the inverse of the Cholesky factor.

    `kernel_rows(rows, columns)` gives the first columns of some rows, so that the kernel matrix
    is never stored. `done` hears the share of the work finished. Costs 2n³/3 operations, nearly
    all in matrix products, which leave the interpreter free as LAPACK's wrappers do not.
    """
    n = len(ridge)
    factor = np.zeros((n, n), np.float32)
    panels = _panels(n)
    for number, panel in enumerate(panels):
        quarters = _panels(panel.stop, panel.start, parts=4)
        kernel = np.concatenate(list(pool.map(kernel_rows, quarters, [panel.stop] * 4)))
        _extend(factor, kernel, ridge[panel], panels[:number], pool)
        done((panel.stop / n) ** 3)
    return factor


def _extend(
    factor: Floats, kernel: Floats, ridge: Floats, earlier: list[slice], pool: Executor
) -> None:
    """Fill in the factor's next rows, from those rows of the kernel matrix up to the diagonal."""
    start, stop = kernel.shape[1] - len(kernel), kernel.shape[1]
    cholesky = np.empty((len(kernel), start), np.float32)

    def forward(tile: slice) -> Floats:
        cholesky[:, tile] = part = kernel[:, : tile.stop] @ factor[tile, : tile.stop].T
        return part @ part.T

    remainder = kernel[:, start:] + np.diag(ridge).astype(float)
    for explained in pool.map(forward, reversed(earlier)):
        remainder -= explained
    corner = linalg.lapack.dtrtri(np.linalg.cholesky(remainder), lower=True)[0].astype(np.float32)
    factor[start:stop, start:stop] = corner

    def backward(tile: slice) -> None:
        rest = slice(tile.start, start)
        factor[start:stop, tile] = -corner @ (cholesky[:, rest] @ factor[rest, tile])

    list(pool.map(backward, earlier))


class Regression:
    """The weights and held-out scores for some targets, each (n, columns)."""

    def __init__(self, factor: Floats, targets: Floats, groups: Rows, pool: Executor) -> None:
        """`groups` must be ascending. Takes over `factor`, from `inverse_factor`."""
        self._matrix, self._inverted, self._pool = factor, False, pool
        self._targets = targets
        panels = _panels(len(factor))
        half = self._stack(lambda p: factor[p, : p.stop] @ targets[: p.stop], panels)
        self.weights = self._stack(lambda p: factor[p.start :, p].T @ half[p.start :], panels)
        self._blocks = list(_group_blocks(factor, groups))
        self.held_out = targets.copy()
        for rows, blocks in self._blocks:
            self.held_out[rows] -= _solve(blocks, self.weights[rows])

    def refit(self, column: int, dropped: Rows) -> tuple[Floats, Floats]:
        """One column's weights and held-out scores if some whole groups had never been there.

        Costs O(n x dropped²), and on the first call n³/3 more.
        """
        weights, targets = self.weights[:, column], self._targets[:, column]
        if not len(dropped):
            return weights, self.held_out[:, column]
        across = self._inverse()[dropped]
        root = np.linalg.cholesky(across[:, dropped].astype(float))
        unroot = linalg.lapack.dtrtri(root, lower=True)[0].astype(np.float32)
        lost, missed = across.T @ unroot.T, unroot @ weights[dropped]  # A becomes A - lost lost.T
        weights = weights - lost @ missed
        held_out = targets.copy()
        weights[dropped] = 0
        held_out[dropped] -= unroot.T @ missed
        kept: Mask = np.ones(len(targets), bool)
        kept[dropped] = False
        for rows, blocks in self._blocks:
            stay = kept[rows[:, 0]]
            part = lost[rows[stay]]
            reduced = blocks[stay] - part @ part.mT
            held_out[rows[stay]] -= _solve(reduced, weights[rows[stay], None])[..., 0]
        return weights, held_out

    def _inverse(self) -> Floats:
        """A, which overwrites the factor: a panel of A needs no earlier rows of it."""
        matrix = self._matrix
        if not self._inverted:
            for panel in _panels(len(matrix)):
                below = matrix[panel.start :]
                tiles = [below[:, tile].T for tile in _panels(panel.stop)]
                column = self._stack(partial(_times, right=below[:, panel]), tiles)
                matrix[: panel.stop, panel], matrix[panel, : panel.stop] = column, column.T
            self._inverted = True
        return matrix

    def _stack(self, compute: Callable[[T], Floats], parts: list[T]) -> Floats:
        return np.concatenate(list(self._pool.map(compute, parts)))


def _times(left: Floats, right: Floats) -> Floats:
    return left @ right


def _group_blocks(factor: Floats, groups: Rows) -> Iterator[tuple[Rows, Floats]]:
    """For each size of group: the groups' rows, (m, size), and their blocks of A."""
    _, firsts, sizes = np.unique(groups, return_index=True, return_counts=True)
    diagonal = np.concatenate(
        [np.einsum("ij,ij->j", *[factor[p.start :, p]] * 2) for p in _panels(len(factor))]
    )
    for size in np.unique(sizes):
        rows = firsts[sizes == size, None] + np.arange(size)
        if size == 1:
            yield rows, diagonal[rows][..., None]
        else:
            columns = (factor[first:, first : first + size].copy() for first in rows[:, 0])
            yield rows, np.stack([part.T @ part for part in columns])


def _solve(blocks: Floats, right: Floats) -> Floats:
    return right / blocks if blocks.shape[1] == 1 else np.linalg.solve(blocks, right)


def _panels(stop: int, start: int = 0, parts: int = 1) -> list[slice]:
    size = PANEL // parts
    return [slice(first, min(first + size, stop)) for first in range(start, stop, size)]
