"""Nearest neighbours of sentence vectors, and smoothing over the graph that they form."""

import math
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from typing import NamedTuple, TypeVar

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.threads import cpu_threads

Vectors = NDArray[np.float32]
Rows = NDArray[np.intp]
T = TypeVar("T")
R = TypeVar("R")

# Each row is compared with at least this many others, so search is exact up to this size.
SEARCHED = 8192
CELL_SIZE = 128
CELL_ROUNDS = 4
BLOCK = 256  # queries in one matrix product, whose result then stays in the cache
ONE_WAY_WEIGHT = 0.1


class Neighbours(NamedTuple):
    """Each row's nearest other rows, nearest first."""

    rows: NDArray[np.int32]  # (n, k)
    similarity: NDArray[np.float32]  # (n, k)


def unit_rows(vectors: Vectors) -> Vectors:
    """Scale rows to unit length, in place. A row of zeros stays as it is."""
    lengths = np.sqrt(np.einsum("ij,ij->i", vectors, vectors))
    vectors /= np.maximum(lengths, 1e-12)[:, None]
    return vectors


def nearest(vectors: Vectors, k: int, *, searched: int = SEARCHED) -> Neighbours:
    """The min(k, n - 1) other rows with the largest dot product with each row.

    Exact up to `searched` rows. Beyond that, rows are grouped into cells and a row is compared
    with the `searched` rows of the cells nearest its own, so time grows about linearly.
    """
    n = len(vectors)
    k = max(0, min(k, n - 1))
    found = Neighbours(np.empty((n, k), np.int32), np.empty((n, k), np.float32))

    def search(task: tuple[Rows, Rows]) -> None:
        queries, candidates = task
        scores = vectors[queries] @ vectors[candidates].T
        _keep_best(scores, queries, candidates, found.rows, found.similarity)

    if k:
        _in_threads(search, _searches(vectors, max(searched, k + 1)))
    return found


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


def neighbour_graph(rows: NDArray[np.int32], decay: float = 0.3) -> sparse.csr_array:
    """Symmetric float32 weights of shape (n, n), from each row's neighbours, nearest first."""
    n, k = rows.shape
    by_rank = 1 / (1 + decay * np.arange(k, dtype=np.float32))
    links = sparse.csr_array((np.tile(by_rank, n), rows.ravel(), np.arange(n + 1) * k), (n, n))
    mutual = links.multiply(links.T).sqrt()
    return sparse.csr_array(ONE_WAY_WEIGHT * (links + links.T) + mutual, dtype=np.float32)


def smooth(vectors: Vectors, graph: sparse.csr_array, steps: int) -> Vectors:
    """Replace each row by the weighted mean of its neighbours, `steps` times; unit rows.

    Every row needs a link. Costs O(steps x links x dimensions).
    """
    walk = sparse.csr_array(sparse.diags_array(1 / graph.sum(axis=1)) @ graph)
    result = vectors.copy()
    for _ in range(steps):
        result = walk @ result
    return unit_rows(result)


def _in_threads(work: Callable[[T], R], tasks: Iterable[T]) -> list[R]:
    with ThreadPoolExecutor(cpu_threads()) as pool:
        return list(pool.map(work, tasks))


def _searches(vectors: Vectors, searched: int) -> Iterator[tuple[Rows, Rows]]:
    """Blocks of queries, each with the rows that it is to be compared with."""
    everything = np.arange(len(vectors))
    cells = [everything] if len(vectors) <= searched else _cells(vectors, everything)
    centres = unit_rows(np.stack([vectors[cell].sum(axis=0) for cell in cells]))
    sizes = np.array([len(cell) for cell in cells])
    for cell, centre in zip(cells, centres, strict=True):
        order = np.argsort(-(centres @ centre), kind="stable")
        enough = np.searchsorted(np.cumsum(sizes[order]), searched) + 1
        candidates = np.concatenate([cells[i] for i in order[:enough]])
        for start in range(0, len(cell), BLOCK):
            yield cell[start : start + BLOCK], candidates


def _cells(vectors: Vectors, rows: Rows) -> list[Rows]:
    """Split rows by spherical k-means."""
    points = vectors[rows]
    count = math.ceil(len(rows) / CELL_SIZE)
    centres = points[np.random.default_rng(0).choice(len(rows), count, replace=False)]
    for _ in range(CELL_ROUNDS):
        cell_of = np.concatenate(
            [(points[i : i + BLOCK] @ centres.T).argmax(axis=1) for i in range(0, len(rows), BLOCK)]
        )
        members = sparse.csr_array(
            (np.ones(len(rows), np.float32), (cell_of, np.arange(len(rows)))), (count, len(rows))
        )
        centres = unit_rows(members @ points)
    return [part for part in np.split(rows[members.indices], members.indptr[1:-1]) if len(part)]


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
