"""Word and character n-grams as 64-bit hashes, so that a saved model holds no text.

Saved models depend on these hashes: a change to them needs a new model format.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

Hashes = NDArray[np.uint64]
Offsets = NDArray[np.int64]

SPACE = 32
FNV_BASIS = np.uint64(0xCBF29CE484222325)
FNV_PRIME = np.uint64(0x100000001B3)


class Shape(NamedTuple):
    """Which n-grams to take."""

    shortest: int
    longest: int
    of_words: bool  # else of the characters of each word, with a space before and after it


class Grams(NamedTuple):
    """The distinct n-grams of row r are hashes[starts[r]:starts[r + 1]]."""

    hashes: Hashes
    starts: Offsets

    def columns(self, vocabulary: Hashes) -> Offsets:
        """Each n-gram's place in a sorted vocabulary, or -1."""
        if not len(vocabulary):
            return np.full(len(self.hashes), -1)
        places = np.minimum(vocabulary.searchsorted(self.hashes), len(vocabulary) - 1)
        return np.where(vocabulary[places] == self.hashes, places, -1)

    def indexed(self) -> tuple[Hashes, sparse.csr_array]:
        """The sorted vocabulary, and which rows hold each of its n-grams: (n-grams, rows)."""
        vocabulary, columns = np.unique_inverse(self.hashes)
        shape = (len(vocabulary), len(self.starts) - 1)
        held = sparse.csc_array((np.ones(len(columns), bool), columns, self.starts), shape=shape)
        return vocabulary, held.tocsr()


def grams_of(tokens: Sequence[Sequence[str]], shape: Shape) -> Grams:
    """Linear in the length of the text."""
    lines = [f" {' '.join(words)} " if words else "" for words in tokens]
    points = np.frombuffer("".join(lines).encode("utf-32-le", "surrogatepass"), np.uint32)
    ends = np.cumsum([0, *map(len, lines)])
    beginnings = np.count_nonzero(points == SPACE) if shape.of_words else len(points)
    hashes = np.empty(beginnings * (shape.longest - shape.shortest + 1), np.uint64)
    starts = np.zeros(len(ends), np.int64)
    _hash_lines(points, ends, *shape, hashes, starts)
    return Grams(hashes[: starts[-1]], starts)


@njit(cache=True, nogil=True)
def _hash_lines(
    points: NDArray[np.uint32],
    ends: Offsets,
    shortest: int,
    longest: int,
    of_words: bool,
    hashes: Hashes,
    starts: Offsets,
) -> None:
    """FNV-1a over code points. A word n-gram runs from a space to the nth space after it."""
    found = 0
    for line in range(len(ends) - 1):
        first = found
        for begin in range(ends[line], ends[line + 1]):
            if of_words and points[begin] != SPACE:
                continue
            value, length = FNV_BASIS, 0
            for at in range(begin, ends[line + 1]):
                value = (value ^ np.uint64(points[at])) * FNV_PRIME
                closes_word = at > begin and points[at] == SPACE
                if closes_word or not of_words:
                    length += 1
                    if length >= shortest:
                        hashes[found] = value
                        found += 1
                    if length == longest or (closes_word and not of_words):
                        break
        found = first + _drop_repeats(hashes[first:found])
        starts[line + 1] = found


@njit(cache=True, nogil=True)
def _drop_repeats(hashes: Hashes) -> int:
    """Move the first of each value to the front, in order, and return how many there are."""
    size = 8
    while size < 2 * len(hashes):
        size *= 2
    table = np.zeros(size, np.uint64)
    kept = 0
    for value in hashes:
        slot = np.int64((value * FNV_PRIME) >> np.uint64(32)) & (size - 1)
        while table[slot] != 0 and table[slot] != value:
            slot = (slot + 1) & (size - 1)
        if table[slot] == 0:
            table[slot] = hashes[kept] = value
            kept += 1
    return kept
