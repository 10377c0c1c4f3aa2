"""Exact complete-link clustering on cosine distance (section III.A of Begeja et al.).

The tree is built in stages of rising distance. A stage finds every pair of clusters within its
limit and merges them, nearest first. Two clusters are at least as far apart as any two of their
rows, so the search needs only one row of each, its head. Early stages have many clusters but can
rule out almost every pair unseen; by the time that they cannot, few clusters are left.

Long texts all resemble each other, so nothing can be ruled out. A small corpus of them is
clustered on its whole matrix of distances instead.
"""

from concurrent.futures import Executor, ThreadPoolExecutor
from functools import partial

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.cluster.hierarchy import linkage

from sayso_clusterer.complete_link_index import Postings, Rows, exact_rows, postings_of, take
from sayso_clusterer.complete_link_kernels import (
    DISTANCE,
    END,
    UNRELATED,
    Forest,
    Pairs,
    merge_pairs,
    scan,
)
from sayso_clusterer.tree import Tree
from sayso_core.threads import cpu_threads

# The stages' limits affect only the speed and the order of tied merges. Schedules of 7 to 11
# stages were within a tenth of each other on 20,000 and 100,000 families.
STAGES = (0.25, 0.45, 0.6, 0.7, 0.78, 0.84, 0.9, 1.0)
# A search is cut into this many parts whatever the number of threads, so ties break alike.
SHARDS = 8
# A shard holds at most this many pairs for each row, which keeps memory linear.
PAIRS_A_ROW = 2
# The mean terms in a row. On 5,000 rows the stages were the faster at 24, and the matrix at 45.
LONG_ROW = 32
MAX_MATRIX_ROWS = 10_000  # 400 MB, and as much again for SciPy's copy
BLOCK_ROWS = 64


def complete_link(features: sparse.csr_array) -> Tree:
    """Every merge at a distance below 1, over rows of positive weights such as `term_matrix` gives.

    Heights are rounded to six decimals, so a distance of exactly 0.6 is 0.6. A row without terms
    is never merged. Ties break the same way on every run. Memory is linear in the size of
    `features`, but for a matrix of bounded size. Time is quadratic at worst, when many rows all
    resemble each other.
    """
    leaves, duplicates = _distinct_rows(features)
    rows = exact_rows(features[leaves])
    wants_matrix = 1 < len(leaves) <= MAX_MATRIX_ROWS and len(rows.terms) > LONG_ROW * len(leaves)
    merges = _merge_on_matrix(rows) if wants_matrix else _merge_in_stages(rows)
    return Tree(
        leaf_of=np.arange(features.shape[0], dtype=np.int32),
        merges=np.vstack([duplicates, leaves[merges[:, :DISTANCE]]]).astype(np.int32),
        heights=np.concatenate([np.zeros(len(duplicates)), merges[:, DISTANCE] / UNRELATED]),
    )


def _merge_on_matrix(rows: Rows) -> Pairs:
    count = len(rows.starts) - 1
    vectors = sparse.csr_array((rows.weights, rows.terms, rows.starts), (count, rows.vocabulary))
    distances, filled = np.empty(count * (count - 1) // 2), 0
    for start in range(0, count, BLOCK_ROWS):
        cosines = vectors[start:] @ vectors[start : start + BLOCK_ROWS].T.toarray(order="C")
        for offset, column in enumerate(np.floor((1 - cosines) * UNRELATED + 0.5).T):
            later = column[offset + 1 :]
            distances[filled : filled + len(later)] = later
            filled += len(later)
    merges = linkage(distances, "complete")[:, :3].astype(np.int32)
    heads = np.arange(2 * count - 1)  # SciPy numbers the merged clusters on from the rows
    for step, merge in enumerate(merges):
        merge[:DISTANCE] = np.sort(heads[merge[:DISTANCE]])
        heads[count + step] = merge[0]
    related: Pairs = merges[merges[:, DISTANCE] < UNRELATED]
    return related


def _merge_in_stages(rows: Rows) -> Pairs:
    count = len(rows.starts) - 1
    forest = Forest(
        following=np.full(count, END, np.int32),
        last=np.arange(count, dtype=np.int32),
        floor=rows.weights.copy(),
        merges=np.empty((count, 3), np.int32),
        merged=np.zeros(1, np.int64),
    )
    postings = postings_of(rows)
    with ThreadPoolExecutor(cpu_threads()) as pool:
        for height in STAGES:
            limit, reached = min(round(height * UNRELATED), UNRELATED - 1), -1
            while reached < limit:
                postings = take(postings, np.flatnonzero(forest.last[postings.row] != END))
                reached = _merge_towards(limit, rows, postings, forest, pool)

    return forest.merges[: forest.merged[0]]


def _distinct_rows(features: sparse.csr_array) -> tuple[NDArray[np.intp], NDArray[np.intp]]:
    """The rows to cluster, and (n, 2) merges that attach each of their copies.

    Rows with the least weight on frequent terms come first, and so become the heads: they rule
    out the most pairs.
    """
    frequency = np.bincount(features.indices, minlength=features.shape[1])
    # The jitter keeps unequal rows from tying, so that equal ones end up side by side.
    commonness = features @ (frequency + np.random.default_rng(0).random(len(frequency)))
    order = np.argsort(commonness, kind="stable")[np.count_nonzero(commonness == 0) :]
    tied = np.flatnonzero(np.diff(commonness[order]) == 0)
    differences = features[order[tied]] - features[order[tied + 1]]
    equal = tied[np.diff(differences.indptr) == 0]
    return np.delete(order, equal + 1), np.column_stack([order[equal], order[equal + 1]])


def _merge_towards(
    limit: int, rows: Rows, postings: Postings, forest: Forest, pool: Executor
) -> int:
    """Make every merge up to the returned distance: `limit`, unless its pairs are too many."""
    shards = list(pool.map(partial(_nearest_pairs, rows, postings, forest, limit), range(SHARDS)))
    complete = min(reached for reached, _ in shards)
    pairs = np.vstack([found[found[:, DISTANCE] <= complete] for _, found in shards])
    merge_pairs(rows, forest, pairs[np.argsort(pairs[:, DISTANCE], kind="stable")], complete)
    if complete == limit:
        return limit
    # Any number of pairs may tie at the next distance, but as none is nearer they need no sorting.
    pairs, entry = _room_for_pairs(forest), 0
    while entry < len(postings.row):
        entry, found = scan(rows, postings, forest, complete + 1, entry, 1, pairs)
        merge_pairs(rows, forest, pairs[:found], complete + 1)
    return complete + 1


def _nearest_pairs(
    rows: Rows, postings: Postings, forest: Forest, limit: int, shard: int
) -> tuple[int, NDArray[np.int32]]:
    """A shard's pairs up to the returned distance, which is lowered whenever they fill the room."""
    pairs = _room_for_pairs(forest)
    entry, held = shard, 0
    while True:
        entry, found = scan(rows, postings, forest, limit, entry, SHARDS, pairs[held:])
        held += found
        if entry == len(postings.row):
            return limit, pairs[:held]
        distances = pairs[:held, DISTANCE]
        limit = int(np.partition(distances, held // 2)[held // 2]) - 1
        kept = pairs[:held][distances <= limit]
        held = len(kept)
        pairs[:held] = kept


def _room_for_pairs(forest: Forest) -> NDArray[np.int32]:
    return np.empty((PAIRS_A_ROW * len(forest.last), 3), np.int32)
