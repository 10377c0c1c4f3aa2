"""The inner loops of complete link: finding close pairs of clusters, and merging them.

Distances are whole numbers of millionths, so that equal ones compare equal.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_clusterer.complete_link_index import Postings, Rows

UNRELATED = 1_000_000  # the distance of rows that share no term
END = -1

# The columns of an array of pairs.
LEFT, RIGHT, DISTANCE = range(3)

# The bounds are worked out in float32. This covers their error and the rounding of a distance.
_BOUND_SLACK = 2e-6


class Forest(NamedTuple):
    """Clusters as linked lists of rows. A cluster is named by its head, its lowest row."""

    following: NDArray[np.int32]  # (rows,): the next row in the same cluster, or END
    last: NDArray[np.int32]  # (rows,): a head's last row; END for the other rows
    merges: NDArray[np.int32]  # (rows, 3): the pairs merged so far, in order
    merged: NDArray[np.int64]  # (1,): how many there are


_kernel = njit(cache=True, nogil=True, error_model="numpy")
_inlined = njit(error_model="numpy", forceinline=True)


@_kernel
def scan(
    rows: Rows,
    postings: Postings,
    forest: Forest,
    limit: int,
    start: int,
    stride: int,
    pairs: NDArray[np.int32],
    merge_at_once: bool,
) -> tuple[int, int]:
    """Find the pairs of clusters at most `limit` apart. `postings` holds only heads.

    Takes every `stride`th entry from `start`, and tries it with the later entries of its term.
    Stops early if `pairs` could overflow. Returns the entry to resume from and the pairs written.

    With `merge_at_once` a pair is merged and not written, which is right if none is under `limit`.
    """
    needed = np.float32(1 - limit / UNRELATED - _BOUND_SLACK)
    dense = np.zeros(rows.vocabulary, np.float64)
    passed = np.zeros(len(forest.last) + 8, np.uint8)
    passed_by_eight = passed[: len(passed) // 8 * 8].view(np.uint64)
    found = 0
    for entry in range(start, len(postings.row), stride):
        a = postings.row[entry]
        if forest.last[a] == END:
            continue
        candidates = _within_reach(postings, entry, needed)
        if found + candidates > len(pairs):
            return entry, found
        _filter(postings, entry, candidates, needed, passed)
        for word in range((candidates + 7) // 8):
            flags = passed_by_eight[word]
            while flags:
                offset = word * 8 + _count_bits(~flags & (flags - np.uint64(1))) // 8
                flags &= flags - np.uint64(1)
                b = postings.row[entry + 1 + offset]
                if forest.last[b] == END or _share_before(rows, a, b, postings.term[entry]):
                    continue
                distance = _linkage(rows, forest, a, b, limit, dense)
                if distance > limit:
                    continue
                if merge_at_once:
                    _merge(forest, min(a, b), max(a, b), distance)
                    if b < a:
                        break
                else:
                    pairs[found, LEFT], pairs[found, RIGHT] = min(a, b), max(a, b)
                    pairs[found, DISTANCE] = distance
                    found += 1
            if forest.last[a] == END:
                break
    return len(postings.row), found


@_kernel
def merge_pairs(rows: Rows, forest: Forest, pairs: NDArray[np.int32], limit: int) -> None:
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
            index, known = key & 0xFFFFFFFF, key >> 32
        else:
            return
        a, b = pairs[index, LEFT], pairs[index, RIGHT]
        if forest.last[a] == END or forest.last[b] == END:
            continue
        distance = known
        if forest.last[a] != first_last[a] or forest.last[b] != first_last[b]:
            distance = _linkage(rows, forest, a, b, limit, dense)
        if distance == known:
            _merge(forest, a, b, distance)
        elif distance <= limit:
            heapq.heappush(delayed, distance << 32 | index)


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
def _share_before(rows: Rows, a: int, b: int, term: int) -> bool:
    """Whether two rows that have `term` also share a rarer one, under which they are tried."""
    i, j = rows.starts[a], rows.starts[b]
    while rows.terms[i] != rows.terms[j]:
        left_is_rarer = rows.terms[i] < rows.terms[j]
        i += np.uint32(left_is_rarer)
        j += np.uint32(not left_is_rarer)
    return bool(rows.terms[i] < term)


@_inlined
def _linkage(
    rows: Rows, forest: Forest, a: int, b: int, limit: int, dense: NDArray[np.float64]
) -> int:
    """The greatest distance between two clusters' rows, or the first found above `limit`.

    `dense` is scratch space, all zeros before and after.
    """
    farthest = 0
    left = np.int64(a)
    while left != END and farthest <= limit:
        for i in range(rows.starts[left], rows.starts[left + 1]):
            dense[rows.terms[i]] = rows.weights[i]
        right = np.int64(b)
        while right != END and farthest <= limit:
            cosine = 0.0
            for i in range(rows.starts[right], rows.starts[right + 1]):
                cosine += dense[rows.terms[i]] * rows.weights[i]
            farthest = max(farthest, int((1 - cosine) * UNRELATED + 0.5))
            right = forest.following[right]
        for i in range(rows.starts[left], rows.starts[left + 1]):
            dense[rows.terms[i]] = 0
        left = forest.following[left]
    return farthest


@_inlined
def _merge(forest: Forest, head: int, other: int, distance: int) -> None:
    forest.following[forest.last[head]] = other
    forest.last[head], forest.last[other] = forest.last[other], END
    step = forest.merged[0]
    forest.merges[step, LEFT], forest.merges[step, RIGHT] = head, other
    forest.merges[step, DISTANCE] = distance
    forest.merged[0] += 1
