"""The inner loops of complete link: finding close pairs of clusters, and merging them.

Distances are whole numbers of millionths, so that equal ones compare equal.
"""

import heapq
from typing import Any, NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_clusterer.complete_link_index import Postings, Rows

Floats = NDArray[np.float64]
Pairs = NDArray[np.int32]  # (pairs, 3), with these columns:
LEFT, RIGHT, DISTANCE = range(3)

UNRELATED = 1_000_000  # the distance of rows that share no term
END = -1

# A bound and the cosine that it must reach take six float32 roundings, of up to 6e-8 each.
_BOUND_ERROR = 4e-7


class Forest(NamedTuple):
    """Clusters as linked lists of rows. A cluster is named by its head, its lowest row."""

    following: NDArray[np.int32]  # (rows,): the next row in the same cluster, or END
    last: NDArray[np.int32]  # (rows,): a head's last row; END for the other rows
    # Beside `Rows.weights`: for each term of a head, its least weight in any row of the cluster.
    floor: NDArray[np.float64]
    merges: Pairs  # (rows, 3): the pairs merged so far, in order
    merged: NDArray[np.int64]  # (1,): how many there are


_kernel = njit(cache=True, nogil=True, error_model="numpy")
# Counting references to every array in the tuples, on each call, would double the running time.
_NO_REFERENCE_COUNTS: dict[str, Any] = {"_nrt": False}
_inlined = njit(None, error_model="numpy", forceinline=True, **_NO_REFERENCE_COUNTS)


@_kernel
def scan(
    rows: Rows, postings: Postings, forest: Forest, limit: int, start: int, step: int, pairs: Pairs
) -> tuple[int, int]:
    """Find the pairs of clusters at most `limit` apart.

    Takes every `step`th entry from `start`, and tries it with the later entries of its term.
    Stops early if `pairs` could overflow. Returns the entry to resume from and the pairs written.
    """
    needed = np.float32((1 - (limit + 0.5) / UNRELATED) * (1 - _BOUND_ERROR))
    dense = np.zeros(rows.vocabulary, np.float64)
    passed = np.zeros((len(forest.last) // 8 + 2) * 8, np.uint8)
    passed_by_eight = passed.view(np.uint64)
    found = 0
    for entry in range(start, len(postings.row), step):
        head = postings.row[entry]
        if forest.last[head] == END:
            continue
        candidates = _within_reach(postings, entry, needed)
        if found + candidates > len(pairs):
            return entry, found
        _filter(postings, entry, candidates, needed, passed)
        end = found
        for word in range((candidates + 7) // 8):
            flags = passed_by_eight[word]
            while flags:
                lowest = _count_bits(~flags & (flags - np.uint64(1))) // 8
                flags &= flags - np.uint64(1)
                other = entry + 1 + word * 8 + lowest
                partner = postings.row[other]
                if forest.last[partner] != END and _first_shared(rows, postings, entry, other):
                    pairs[end, LEFT], pairs[end, RIGHT], pairs[end, DISTANCE] = head, partner, 0
                    end += 1
        found = _measure(rows, forest, head, pairs, found, end, limit, dense)
    return len(postings.row), found


@_kernel
def merge_pairs(rows: Rows, forest: Forest, pairs: Pairs, limit: int) -> None:
    """Make every merge up to `limit`, given all the pairs that close, nearest first.

    A merged cluster is no nearer to a third than its head's side was. So the head's old pair
    stands in for the new one, and is measured again when its turn comes.
    """
    dense = np.zeros(rows.vocabulary, np.float64)
    first_last = forest.last.copy()
    # Pairs that have grown apart since they were found, as distance << 32 | index.
    delayed = [np.int64(limit + 1) << 32]
    waiting = 0
    while True:
        if waiting < len(pairs) and pairs[waiting, DISTANCE] <= delayed[0] >> 32:
            index, known = waiting, np.int64(pairs[waiting, DISTANCE])
            waiting += 1
        elif len(delayed) > 1:
            key = heapq.heappop(delayed)
            index, known = int(key & 0xFFFFFFFF), key >> 32
        else:
            return
        head = min(pairs[index, LEFT], pairs[index, RIGHT])
        other = max(pairs[index, LEFT], pairs[index, RIGHT])
        if forest.last[head] == END or forest.last[other] == END:
            continue
        if forest.last[head] != first_last[head] or forest.last[other] != first_last[other]:
            # A cluster that keeps growing is the head's, and is cheaper to measure on the right.
            pairs[index, LEFT], pairs[index, RIGHT] = other, head
            if _measure(rows, forest, other, pairs, index, index + 1, limit, dense) == index:
                continue
        distance = pairs[index, DISTANCE]
        if distance == known:
            _merge(rows, forest, head, other, distance, dense)
        else:
            heapq.heappush(delayed, np.int64(distance) << 32 | index)


@_inlined
def _within_reach(postings: Postings, entry: int, needed: np.float32) -> int:
    """How many of the next entries have the same term and enough reach. A galloping search."""
    term, least = postings.term[entry], needed / postings.reach[entry]
    count, step, growing = 0, 1, True
    while step:
        probe = entry + count + step
        if (
            probe < len(postings.term)
            and postings.term[probe] == term
            and postings.reach[probe] >= least
        ):
            count += step
        else:
            growing = False
        step = step * 2 if growing else step // 2
    return count


@_inlined
def _filter(
    postings: Postings, entry: int, candidates: int, needed: np.float32, passed: NDArray[np.uint8]
) -> None:
    """Flag the next entries whose signatures allow the needed cosine. This loop vectorises."""
    weight, peak = postings.weight[entry], postings.peak[entry]
    signature = postings.signature[entry]
    for offset in range(candidates):
        other = np.uint64(entry + 1 + offset)
        shared = np.float32(np.int32(_count_bits(signature & postings.signature[other])))
        bound = weight * postings.weight[other] + shared * peak * postings.peak[other]
        passed[offset] = bound >= needed
    for offset in range(8):
        passed[candidates + offset] = 0


@_inlined
def _count_bits(bits: np.uint64) -> int:
    """LLVM knows this idiom, and emits the CPU's own instruction."""
    bits -= (bits >> np.uint64(1)) & np.uint64(0x5555555555555555)
    pairs = np.uint64(0x3333333333333333)
    bits = (bits & pairs) + ((bits >> np.uint64(2)) & pairs)
    bits = (bits + (bits >> np.uint64(4))) & np.uint64(0x0F0F0F0F0F0F0F0F)
    return int(np.int64((bits * np.uint64(0x0101010101010101)) >> np.uint64(56)))


@_inlined
def _first_shared(rows: Rows, postings: Postings, entry: int, other: int) -> bool:
    """Whether two entries' term is the rarest that their rows share, so a pair is tried once."""
    if not postings.earlier[entry] & postings.earlier[other]:
        return True
    i, j = rows.starts[postings.row[entry]], rows.starts[postings.row[other]]
    while rows.terms[i] != rows.terms[j]:
        left_is_rarer = rows.terms[i] < rows.terms[j]
        i += np.uint32(left_is_rarer)
        j += np.uint32(not left_is_rarer)
    return bool(rows.terms[i] == postings.term[entry])


@_inlined
def _measure(
    rows: Rows,
    forest: Forest,
    head: int,
    pairs: Pairs,
    start: int,
    end: int,
    limit: int,
    dense: Floats,
) -> int:
    """Raise `pairs[start:end]`, which have `head` on the left, to their true distances.

    Drops those beyond `limit`, closes the gaps and returns the new end. `dense` is scratch
    space, all zeros before and after.
    """
    row = head
    while row != END and end > start:
        _spread(rows, rows.weights, row, dense)
        kept = start
        for pair in range(start, end):
            other = pairs[pair, RIGHT]
            distance = _farthest(rows, forest, other, pairs[pair, DISTANCE], limit, dense)
            pairs[kept, RIGHT], pairs[kept, DISTANCE] = other, distance
            kept += distance <= limit
        end = kept
        _clear(rows, row, dense)
        row = forest.following[row]
    return end


@_inlined
def _farthest(rows: Rows, forest: Forest, head: int, known: int, limit: int, dense: Floats) -> int:
    """The greater of `known` and a cluster's distance from `dense`, cut short past `limit`."""
    # No row is farther than the floor, and the floor of a lone row is that row.
    at_most = _distance(rows, forest.floor, head, dense)
    if forest.last[head] == head:
        return max(known, at_most)
    farthest, row = known, head
    while row != END and farthest < at_most and farthest <= limit:
        farthest = max(farthest, _distance(rows, rows.weights, row, dense))
        row = forest.following[row]
    return farthest


@_inlined
def _spread(rows: Rows, weights: Floats, row: int, dense: Floats) -> None:
    for i in range(rows.starts[row], rows.starts[row + 1]):
        dense[rows.terms[i]] = weights[i]


@_inlined
def _clear(rows: Rows, row: int, dense: Floats) -> None:
    for i in range(rows.starts[row], rows.starts[row + 1]):
        dense[rows.terms[i]] = 0


@_inlined
def _distance(rows: Rows, weights: Floats, row: int, dense: Floats) -> int:
    cosine = 0.0
    for i in range(rows.starts[row], rows.starts[row + 1]):
        cosine += dense[rows.terms[i]] * weights[i]
    return int((1 - cosine) * UNRELATED + 0.5)


@_inlined
def _merge(rows: Rows, forest: Forest, head: int, other: int, distance: int, dense: Floats) -> None:
    _spread(rows, forest.floor, other, dense)
    for i in range(rows.starts[head], rows.starts[head + 1]):
        forest.floor[i] = min(forest.floor[i], dense[rows.terms[i]])
    _clear(rows, other, dense)
    forest.following[forest.last[head]] = other
    forest.last[head], forest.last[other] = forest.last[other], END
    step = forest.merged[0]
    forest.merges[step, LEFT], forest.merges[step, RIGHT] = head, other
    forest.merges[step, DISTANCE] = distance
    forest.merged[0] += 1
