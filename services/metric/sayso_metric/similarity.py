"""How alike two utterances are, in meaning and in wording together.

Every sum is of whole numbers, or runs in an order that the pair alone decides, so a pair's
similarity is the same in any batch. Saved models depend on every constant here.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_core.bounds import check_fit
from sayso_core.examples import Floats, Inputs
from sayso_metric.grams import Grams, Hashes, Offsets, Shape, grams_of

Codes = NDArray[np.int8]

# Longer or more character n-grams, stems, and centred or whitened vectors were no better in
# cross-validation on BANKING77, CLINC150, ATIS and NLU++.
WORD_GRAMS = Shape(1, 2, of_words=True)
SHAPES = (WORD_GRAMS, Shape(4, 4, of_words=False))
# A request opens with what kind it is ("how many", "what type of"), in words too common for TF-IDF
# to heed. 4 to 6 did equally well.
OPENING_WORDS = 5
CODE_RANGE = 127
MAX_ROWS = 1 << 16  # of one index, whose row numbers take two bytes
TILE_ROWS = 512  # of codes, which stay in the processor's cache while every query meets them


@dataclass(frozen=True)
class Mix:
    """What the cosines of wording and of openings weigh. Each model keeps its own."""

    wording_share: float  # of the overall similarity; meaning has the rest
    wording: float  # in the literal similarity
    opening: float  # likewise


# In cross-validation on BANKING77, CLINC150 and ATIS, wording in the overall similarity helped
# large types, and in the literal one small and multi-label types.
MIX = Mix(wording_share=0.08, wording=0.15, opening=0.08)
UNSTATED_MIX = Mix(wording_share=0.12, wording=0.22, opening=0)  # of the format hybrid/1


class Similarity(NamedTuple):
    """Each is (queries, rows)."""

    overall: Floats  # 1 for the same text
    literal: Floats  # by the words alone; small even for the same text


@dataclass(frozen=True)
class Meanings:
    """Sentence vectors at a byte for each number; `codes` times `scales` has unit rows."""

    codes: Codes  # (n, dimensions)
    scales: Floats  # (n,)

    def __post_init__(self) -> None:
        check_fit(self.codes.ndim == 2 and self.scales.shape == self.codes.shape[:1])

    @classmethod
    def of(cls, vectors: Floats) -> Self:
        largest = np.abs(vectors).max(axis=1, keepdims=True, initial=1e-12)
        codes = np.rint(vectors * (CODE_RANGE / largest))
        lengths = np.sqrt(np.square(codes).sum(axis=1, dtype=float))
        return cls(codes.astype(np.int8, order="C"), (1 / np.maximum(lengths, 1)).astype("f4"))

    def cosines(self, vectors: Floats, rows: int | None = None) -> Floats:
        """Each vector's cosine with the first `rows` rows, or with all."""
        if vectors.shape[1] != self.codes.shape[1]:
            raise ValueError("the vectors come from another encoder than the model's")
        asked = Meanings.of(vectors)
        out = np.empty((len(vectors), len(self.scales[:rows])), np.float32)
        _cosines(asked.codes, asked.scales, self.codes, self.scales, out)
        return out


@dataclass(frozen=True)
class Postings:
    """An inverted index for the cosine of n-gram sets."""

    vocabulary: Hashes  # sorted
    starts: Offsets  # n-gram g is in rows[starts[g]:starts[g + 1]], ascending
    rows: NDArray[np.uint16]
    scales: Floats  # (n,): one over the length of each row's weights
    by_rarity: bool = True  # n-grams weigh their inverse document frequency, or else all alike

    @classmethod
    def of(cls, grams: Grams, *, by_rarity: bool = True) -> Self:
        vocabulary, holders = grams.indexed()
        squares = _squared_weights(np.diff(holders.indptr), holders.shape[1], by_rarity)
        scales = np.maximum(holders.T @ squares, 1) ** -0.5
        starts, rows = holders.indptr.astype(np.int64), holders.indices.astype(np.uint16)
        return cls(vocabulary, starts, rows, scales.astype(np.float32), by_rarity)

    def add_cosines(self, grams: Grams, share: float, out: Floats) -> None:
        """Add `share` of each query's cosine with the first rows to `out`, (queries, rows)."""
        columns = grams.columns(self.vocabulary)
        support = np.where(columns < 0, 0, self.starts[columns + 1] - self.starts[columns])
        squares = _squared_weights(support, len(self.scales), self.by_rarity).astype(np.float32)
        _add_cosines(
            grams.starts, columns, squares, self.starts, self.rows, self.scales, share, out
        )


@dataclass(frozen=True)
class Index:
    """Up to MAX_ROWS utterances, ready to be compared with others."""

    meanings: Meanings
    wordings: tuple[Postings, ...]  # one for each of SHAPES
    openings: tuple[Postings, ...] = ()  # one, if the mix has a use for it
    mix: Mix = UNSTATED_MIX

    def __post_init__(self) -> None:
        for postings in (*self.wordings, *self.openings):
            check_fit(postings.rows.dtype == np.uint16 and postings.scales.shape == (len(self),))

    @classmethod
    def of(cls, inputs: Inputs) -> Self:
        if len(inputs) > MAX_ROWS:
            raise ValueError(f"an index holds at most {MAX_ROWS} rows, not {len(inputs)}")
        wordings = tuple(Postings.of(grams_of(inputs.tokens, shape)) for shape in SHAPES)
        opening = Postings.of(_opening_grams(inputs.tokens), by_rarity=False)
        return cls(Meanings.of(inputs.vectors), wordings, (opening,), MIX)

    def __len__(self) -> int:
        return len(self.meanings.scales)

    def similarity(self, queries: Inputs, rows: int | None = None) -> Similarity:
        """Each query against the first `rows` rows, or all. Linear in both."""
        overall = self.meanings.cosines(queries.vectors, rows)
        wording = np.zeros_like(overall)
        for postings, shape in zip(self.wordings, SHAPES, strict=True):
            postings.add_cosines(grams_of(queries.tokens, shape), 1 / len(SHAPES), wording)
        overall *= 1 - self.mix.wording_share
        overall += self.mix.wording_share * wording
        literal = np.multiply(wording, self.mix.wording, out=wording)
        for postings in self.openings:
            postings.add_cosines(_opening_grams(queries.tokens), self.mix.opening, literal)
        return Similarity(overall, literal)


def squared_rarity(support: NDArray[np.integer], rows: int) -> NDArray[np.float64]:
    """The square of the inverse document frequency of n-grams held by `support` rows each."""
    squares: NDArray[np.float64] = (1 + np.log((1 + rows) / (1 + support))) ** 2
    return squares


def _squared_weights(
    support: NDArray[np.integer], rows: int, by_rarity: bool
) -> NDArray[np.float64]:
    return squared_rarity(support, rows) if by_rarity else np.ones(len(support))


def _opening_grams(tokens: Sequence[Sequence[str]]) -> Grams:
    """The word n-grams of each row's opening, whose first word is marked as being the first."""
    openings = [[f"^{words[0]}", *words[1:OPENING_WORDS]] if words else [] for words in tokens]
    return grams_of(openings, WORD_GRAMS)


@njit(cache=True, nogil=True)
def _cosines(asked: Codes, asked_scales: Floats, codes: Codes, scales: Floats, out: Floats) -> None:
    for first in range(0, out.shape[1], TILE_ROWS):
        for query in range(len(asked)):
            for row in range(first, min(first + TILE_ROWS, out.shape[1])):
                # Numba widens whole numbers to 64 bits; narrowing them again lets them vectorise.
                dot = np.int32(0)
                for d in range(codes.shape[1]):
                    dot = np.int32(dot + np.int32(asked[query, d]) * np.int32(codes[row, d]))
                out[query, row] = np.float32(dot) * asked_scales[query] * scales[row]


@njit(cache=True, nogil=True)
def _add_cosines(
    query_starts: Offsets,
    columns: Offsets,
    squares: Floats,
    starts: Offsets,
    rows: NDArray[np.uint16],
    scales: Floats,
    share: float,
    out: Floats,
) -> None:
    shared = np.zeros(out.shape[1], np.float32)
    for query in range(len(out)):
        squared_length = 0.0
        for at in range(query_starts[query], query_starts[query + 1]):
            square = squares[at]
            squared_length += square
            if columns[at] >= 0:
                for row in rows[starts[columns[at]] : starts[columns[at] + 1]]:
                    if row >= len(shared):
                        break
                    shared[row] += square
        scale = np.float32(share / np.sqrt(max(squared_length, 1.0)))
        for row in range(len(shared)):
            out[query, row] += shared[row] * scale * scales[row]
            shared[row] = 0
