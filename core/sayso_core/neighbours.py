"""Nearest neighbours of sentence vectors, and smoothing over the graph that they form."""

import math
import threading
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from functools import cache
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse
from threadpoolctl import ThreadpoolController

from sayso_core.threads import cpu_threads

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]

SEARCHED = 4096  # each row is compared with at least this many, so search is exact up to this size
CELL_SIZE = 192  # at most, which keeps a cell's scores in the processor's cache
BRANCHES = 128  # of one k-means, which is repeated inside any part that is still too large
K_MEANS_ROUNDS = 3
RANK_DECAY = 0.3  # the neighbour of rank r, from 0, weighs 1 / (1 + RANK_DECAY r)


class _SerialBlas:
    """Holds BLAS to one thread while any caller needs it to be. The limit is process-wide."""

    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._callers = 0
        self._restore = ExitStack()

    @contextmanager
    def __call__(self) -> Iterator[None]:
        with self._lock:
            if not self._callers:
                self._restore.enter_context(_controller().limit(limits=1, user_api="blas"))
            self._callers += 1
        try:
            yield
        finally:
            with self._lock:
                self._callers -= 1
                if not self._callers:
                    self._restore.close()


_controller = cache(ThreadpoolController)
# BLAS's own threads would change the rounding with their number, and compete with ours.
serial_blas = _SerialBlas()


class Neighbours(NamedTuple):
    """Each row's nearest other rows, nearest first."""

    rows: NDArray[np.int32]  # (n, k)
    similarity: NDArray[np.float32]  # (n, k)


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale rows to unit length, in place. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.maximum(lengths, 1e-12)[:, None]
    return vectors


def group_sums(
    values: Vectors, group_of: NDArray[np.integer], weights: NDArray[np.float32] | None = None
) -> Vectors:
    """The sum of the rows of `values`, times any `weights`, in each of the groups 0, 1, ..."""
    n = len(group_of)
    factors = np.ones(n, np.float32) if weights is None else weights
    sums: Vectors = sparse.csc_array((factors, group_of, np.arange(n + 1))) @ values
    return sums


class Axes(NamedTuple):
    """The mean of some vectors, and their directions of most variance, which come last."""

    mean: Vectors  # (d,)
    directions: Vectors  # (d, dimensions)

    @classmethod
    @serial_blas()
    def of(
        cls, vectors: NDArray[np.floating], dimensions: int, transform: Vectors | None = None
    ) -> "Axes":
        """With a square `transform`, components are those of `vectors @ transform`."""
        mean = vectors.mean(axis=0, dtype=np.float64).astype(np.float32)
        scatter = np.zeros((len(mean), len(mean)))
        for block in _blocks(vectors):
            centred = block - mean
            scatter += centred.T @ centred
        if transform is not None:
            scatter = transform.T @ scatter @ transform
        directions = np.linalg.eigh(scatter).eigenvectors[:, -dimensions:].astype(np.float32)
        return cls(mean, directions if transform is None else transform @ directions)

    @serial_blas()
    def components(self, vectors: NDArray[np.floating]) -> Vectors:
        """Unit rows of the centred vectors, along these directions."""
        parts = [(block - self.mean) @ self.directions for block in _blocks(vectors)]
        return unit_rows(np.concatenate(parts))


def principal_components(vectors: Vectors, dimensions: int) -> Vectors:
    """Unit rows of the centred vectors, on their `dimensions` directions of most variance."""
    return Axes.of(vectors, dimensions).components(vectors)


class Cells(NamedTuple):
    """A division of rows into small sets of near vectors."""

    rows: list[Rows]  # each in order
    centres: Vectors

    @classmethod
    @serial_blas()
    def of(cls, vectors: Vectors) -> "Cells":
        return cls._around(vectors, list(_cells(vectors, np.arange(len(vectors)))))

    @serial_blas()
    def extended(self, vectors: Vectors, first: int) -> "Cells":
        """With the rows from `first` on in their nearest cells, which are split when full."""
        homes = np.concatenate([(b @ self.centres.T).argmax(1) for b in _blocks(vectors[first:])])
        grown, starts = np.unique(np.sort(homes), return_index=True)
        arrivals = np.split(first + np.argsort(homes, kind="stable"), starts[1:])
        joined = (np.append(self.rows[c], rows) for c, rows in zip(grown, arrivals, strict=True))
        new = self._around(vectors, [part for rows in joined for part in _cells(vectors, rows)])
        kept = np.delete(np.arange(len(self.rows)), grown)
        rows = [self.rows[cell] for cell in kept] + new.rows
        return Cells(rows, np.concatenate([self.centres[kept], new.centres]))

    @classmethod
    def _around(cls, vectors: Vectors, rows: list[Rows]) -> "Cells":
        return cls(rows, unit_rows(np.stack([vectors[cell].sum(axis=0) for cell in rows])))


@serial_blas()
def nearest(
    vectors: Vectors,
    k: int,
    *,
    searched: int = SEARCHED,
    cells: Cells | None = None,
    first: int = 0,
) -> Neighbours:
    """The min(k, n - 1) other rows with the largest dot product with each row from `first` on.

    Exact up to `searched` rows. Beyond that, a row is compared with that many rows from the cells
    of space nearest its own, so time grows about linearly.
    """
    n = len(vectors)
    k = max(0, min(k, n - 1))
    found = Neighbours(np.empty((n, k), np.int32), np.empty((n, k), np.float32))
    if k:
        members, centres = cells or Cells.of(vectors)
        sizes = np.array([len(cell) for cell in members])

        def search(own: int) -> None:
            closeness = centres @ centres[own]
            closeness[own] = np.inf
            order = np.argsort(-closeness)
            enough = np.searchsorted(np.cumsum(sizes[order]), max(searched, k + 1)) + 1
            candidates = np.concatenate([members[cell] for cell in order[:enough]])
            queries = members[own][members[own] >= first]
            scores = vectors[queries] @ vectors[candidates].T
            _keep_best(scores, queries, candidates, found.rows, found.similarity)

        with ThreadPoolExecutor(cpu_threads()) as pool:
            list(pool.map(search, (own for own, cell in enumerate(members) if cell[-1] >= first)))
    return Neighbours(found.rows[first:], found.similarity[first:])


def rerank(found: Neighbours, features: sparse.csr_array, weight: float) -> Neighbours:
    """Add `weight` times the dot product of sparse `features` to each similarity, and re-sort."""
    shared = _pair_products(
        features.indptr, features.indices, features.data, features.shape[1], found.rows
    )
    similarity = found.similarity + np.float32(weight) * shared
    order = np.argsort(-similarity, axis=1, kind="stable")
    return Neighbours(
        np.take_along_axis(found.rows, order, 1), np.take_along_axis(similarity, order, 1)
    )


def neighbour_graph(rows: NDArray[np.int32]) -> sparse.csr_array:
    """Symmetric float32 weights, (n, n), from each row's neighbours listed nearest first.

    A link weighs by rank, not by distance, so dense and sparse regions are treated alike. It
    counts from both ends if each row lists the other.
    """
    n, k = rows.shape
    weights = np.tile(1 / (1 + RANK_DECAY * np.arange(k, dtype=np.float32)), n)
    links = sparse.csr_array((weights, rows.ravel(), np.arange(n + 1, dtype=np.int32) * k), (n, n))
    return links + links.T


def smooth(vectors: Vectors, graph: sparse.csr_array, steps: int) -> Vectors:
    """Replace each row by the weighted mean of its neighbours, `steps` times; unit rows.

    Every row needs a link. Costs O(steps x links x dimensions).
    """
    walk = sparse.diags_array(1 / graph.sum(axis=1), format="csr") @ graph
    for _ in range(steps):
        vectors = walk @ vectors
    return unit_rows(vectors if steps else vectors.copy())


def _blocks(vectors: NDArray[np.floating]) -> list[NDArray[np.floating]]:
    return np.array_split(vectors, math.ceil(len(vectors) / SEARCHED))


def _cells(vectors: Vectors, rows: Rows) -> Iterator[Rows]:
    """Divide rows into cells of near vectors, by spherical k-means within k-means."""
    if len(rows) <= CELL_SIZE:
        yield rows
        return
    count = min(BRANCHES, math.ceil(2 * len(rows) / CELL_SIZE))
    shuffled = np.random.default_rng(0).permutation(rows)
    sample = vectors[shuffled[: count * CELL_SIZE]]
    centres = unit_rows(sample[:count].copy())
    for _ in range(K_MEANS_ROUNDS):
        centres = unit_rows(group_sums(sample, (sample @ centres.T).argmax(axis=1)))
    blocks = np.array_split(rows, math.ceil(len(rows) / SEARCHED))
    part_of = np.concatenate([(vectors[block] @ centres.T).argmax(axis=1) for block in blocks])
    sizes = np.bincount(part_of)
    ordered = rows[np.argsort(part_of, kind="stable")]
    # Equal vectors cannot be told apart, so they are divided by position.
    stuck = sizes.max() > 0.9 * len(rows)
    for part in np.array_split(ordered, count) if stuck else np.split(ordered, np.cumsum(sizes)):
        if len(part):
            yield from _cells(vectors, part)


@njit(cache=True, nogil=True)
def _keep_best(
    scores: Vectors, queries: Rows, candidates: Rows, rows: NDArray[np.int32], similarity: Vectors
) -> None:
    """Write each query's best candidates, other than itself, by insertion into a sorted list."""
    k = rows.shape[1]
    for q in range(len(queries)):
        query = queries[q]
        best, best_rows = similarity[query], rows[query]
        for place in range(k):
            best[place] = -np.inf
        floor = best[k - 1]
        for c in range(len(candidates)):
            score = scores[q, c]
            if score > floor and candidates[c] != query:
                place = k - 1
                while place > 0 and best[place - 1] < score:
                    best[place], best_rows[place] = best[place - 1], best_rows[place - 1]
                    place -= 1
                best[place], best_rows[place] = score, candidates[c]
                floor = best[k - 1]


@njit(cache=True, nogil=True)
def _pair_products(
    starts: NDArray[np.int32],
    columns: NDArray[np.int32],
    values: NDArray[np.float32],
    width: int,
    others: NDArray[np.int32],
) -> Vectors:
    """The dot product of each row of a CSR matrix with each of its `others`."""
    products = np.zeros(others.shape, np.float32)
    dense = np.zeros(width, np.float32)
    for row in range(len(others)):
        for i in range(starts[row], starts[row + 1]):
            dense[columns[i]] = values[i]
        for place in range(others.shape[1]):
            other = others[row, place]
            for i in range(starts[other], starts[other + 1]):
                products[row, place] += dense[columns[i]] * values[i]
        for i in range(starts[row], starts[row + 1]):
            dense[columns[i]] = 0
    return products
