"""Building the rows of a Space in segments, so that an import costs about its own size.

A segment's rows depend on the earlier segments and never alter them. Where segments end depends on
the sizes of the imports alone, so every replica builds the same rows, whenever it starts.
"""

from collections.abc import Iterable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.documents import Documents
from sayso_core.features import Grams, further_rows
from sayso_core.neighbours import (
    SEARCHED,
    Axes,
    Cells,
    Neighbours,
    Vectors,
    nearest,
    neighbour_graph,
    rerank,
    smooth,
    unit_rows,
)
from sayso_feedback.svm import Bytes, quantize

# Chosen by rejections per member found, on five corpora; the optimum is broad. More smoothing
# suits narrow intents, and more weight on words suits topics that overlap.
DIMENSIONS = 256
SMOOTHED_DIMENSIONS = 128
SMOOTHING_STEPS = 3
NEIGHBOURS = 12
WORD_WEIGHT = 0.9
NEIGHBOUR_WORD_WEIGHT = 0.4
SEARCH_DIMENSIONS = 96
# A weighted mean of the cosines by meaning and by wording. Under 45% of the families in published
# corpora have a neighbour this alike, and over 60% in copies with greetings and typos added.
NEAR_DUPLICATE_LIKENESS = 0.8

ALWAYS_WHOLE = 8192  # rows; so few are built again in a moment
SHRINKAGE = 8  # each segment is at least this many times as large as the next
AXES_SAMPLE = 32_768
# A large corpus compares each row with fewer others, which costs feedback no measurable effort.
COMPARISONS, LEAST_SEARCHED = 2**27, 1024
BLOCK = 4096


class Segment(NamedTuple):
    """Where one ends, and what the next needs to know of all the rows until there."""

    end: int
    grams: Grams
    cells: Cells


class Built(NamedTuple):
    """The rows of some whole segments."""

    segments: tuple[Segment, ...]
    axes: Axes  # of the first segment
    points: Vectors  # among which neighbours are sought
    dense: Bytes  # principal components, then the leading ones smoothed
    phrases: sparse.csr_array
    stems: sparse.csr_array
    neighbours: NDArray[np.int32]
    near_duplicates: NDArray[np.uint8]

    @property
    def meanings(self) -> int:
        """How many columns of `dense` are principal components."""
        return int(self.axes.directions.shape[1])

    def shared_with(self, ends: Sequence[int]) -> "Built | None":
        """The leading segments that end at these places, if any do."""
        shared = 0
        while shared < min(len(ends), len(self.segments)) and (
            self.segments[shared].end == ends[shared]
        ):
            shared += 1
        if not shared:
            return None
        end, grams, _ = self.segments[shared - 1]
        return Built(
            self.segments[:shared],
            self.axes,
            self.points[:end],
            self.dense[:end],
            _head(self.phrases, end, len(grams.keys)),
            _head(self.stems, end, self.stems.shape[1]),
            self.neighbours[:end],
            self.near_duplicates[:end],
        )


def segment_ends(imports: Iterable[int]) -> list[int]:
    """Each import starts a segment, which swallows any before it that is not much larger.

    So there are O(log rows) segments, and a row is built O(log rows) times.
    """
    ends = [0]
    for end in sorted(set(imports) - {0}):
        while len(ends) > 1 and (
            end <= ALWAYS_WHOLE or SHRINKAGE * (end - ends[-1]) > ends[-1] - ends[-2]
        ):
            ends.pop()
        ends.append(end)
    return ends[1:] or [0]


def build_first(vectors: NDArray[np.floating], terms: Documents) -> Built:
    size = len(vectors)
    phrases, stems, grams = _words(Grams(), terms)
    if size < 2:  # there is no variance, and no neighbour
        nothing = np.zeros((size, 0), np.float32)
        segment = Segment(size, grams, Cells([], nothing))
        axes, dense = Axes(nothing.ravel(), nothing), quantize(nothing)
        links = np.zeros((size, 0), np.int32), np.zeros(size, np.uint8)
        return Built((segment,), axes, nothing, dense, phrases, stems, *links)
    axes = Axes.of(vectors[:: -(-size // AXES_SAMPLE)], DIMENSIONS)
    dense, points = _project(axes, vectors)
    cells = Cells.of(points)
    links = _link(0, cells, points, phrases, dense[:, axes.directions.shape[1] :])
    return Built((Segment(size, grams, cells),), axes, points, dense, phrases, stems, *links)


def build_next(built: Built, vectors: NDArray[np.floating], terms: Documents) -> Built:
    """With one more segment. Apart from copying the earlier rows, it costs the new ones."""
    first, grams, cells = built.segments[-1]
    phrases, stems, grams = _words(grams, terms)
    phrases, stems = _stacked(built.phrases, phrases), _stacked(built.stems, stems)
    dense, points = _project(built.axes, vectors)
    dense, points = np.concatenate([built.dense, dense]), np.concatenate([built.points, points])
    cells = cells.extended(points, first)
    neighbours, near_duplicates = _link(first, cells, points, phrases, dense[:, built.meanings :])
    return Built(
        (*built.segments, Segment(len(dense), grams, cells)),
        built.axes,
        points,
        dense,
        phrases,
        stems,
        np.concatenate([built.neighbours, neighbours]),
        np.concatenate([built.near_duplicates, near_duplicates]),
    )


def _words(known: Grams, terms: Documents) -> tuple[sparse.csr_array, sparse.csr_array, Grams]:
    phrases, grams = further_rows(known, terms, 2, "tfidf")
    phrases.data *= WORD_WEIGHT
    stems = sparse.csr_array(
        (np.ones(len(terms.words), np.float32), terms.words.copy(), terms.starts.astype(np.int32)),
        shape=(len(terms), terms.words.max(initial=-1) + 1),
    )
    stems.sum_duplicates()
    stems.data[:] = 1  # the paper's weights are binary, and rows are not scaled to one length
    return phrases, stems, grams


def _project(axes: Axes, vectors: NDArray[np.floating]) -> tuple[Bytes, Vectors]:
    """Dense features whose last part is yet to be smoothed, and the points to search among."""
    size, width = len(vectors), axes.directions.shape[1]
    points = np.empty((size, min(width, SEARCH_DIMENSIONS)), np.float32)
    dense = np.empty((size, width + min(width, SMOOTHED_DIMENSIONS)), np.int8)
    for start in range(0, size, BLOCK):
        rows = slice(start, start + BLOCK)
        meaning = axes.components(vectors[rows])
        dense[rows, :width] = quantize(meaning)
        dense[rows, width:] = quantize(_leading(meaning, SMOOTHED_DIMENSIONS))
        points[rows] = _leading(meaning, SEARCH_DIMENSIONS)
    return dense, points


def _leading(components: Vectors, dimensions: int) -> Vectors:
    """Unit rows of the components of most variance, which come last."""
    return unit_rows(components[:, -dimensions:].copy())


def _link(
    first: int, cells: Cells, points: Vectors, phrases: sparse.csr_array, smoothed: Bytes
) -> tuple[NDArray[np.int32], NDArray[np.uint8]]:
    """The neighbours and near-duplicates of the rows from `first`, which are smoothed in place.

    The earlier rows among their neighbours lend their values, which are smooth already.
    """
    size = len(points)
    searched = min(max(COMPARISONS // size, LEAST_SEARCHED), SEARCHED)
    found = nearest(points, 3 * NEIGHBOURS, searched=searched, cells=cells, first=first)
    # The rows involved are renumbered cell by cell, which keeps neighbours in the cache.
    own = np.concatenate(cells.rows)
    own, earlier = own[own >= first], np.unique(found.rows[found.rows < first])
    involved, place = np.concatenate([own, earlier]).astype(np.int32), np.empty(size, np.int32)
    place[involved] = np.arange(len(involved))
    found = Neighbours(place[found.rows[own - first]], found.similarity[own - first])
    found = rerank(found, phrases[involved], NEIGHBOUR_WORD_WEIGHT / WORD_WEIGHT**2)
    likeness = found.similarity / (1 + NEIGHBOUR_WORD_WEIGHT)

    # In a tiny corpus, that many neighbours would join every type to every other.
    linked = found.rows[:, : min(NEIGHBOURS, 1 + size // 20)]
    themselves = np.repeat(place[earlier, None], linked.shape[1], axis=1)
    graph = neighbour_graph(np.vstack([linked, themselves]))
    values = smooth(smoothed[involved].astype(np.float32), graph, SMOOTHING_STEPS)[: len(own)]
    for start in range(0, len(own), BLOCK):
        smoothed[own[start : start + BLOCK]] = quantize(values[start : start + BLOCK])
    alike = (likeness > NEAR_DUPLICATE_LIKENESS).sum(axis=1, dtype=np.uint8)
    return involved[linked[place[first:]]], alike[place[first:]]


def _head(matrix: sparse.csr_array, rows: int, width: int) -> sparse.csr_array:
    """Its first rows at another width, without a copy."""
    end = matrix.indptr[rows]
    parts = matrix.data[:end], matrix.indices[:end], matrix.indptr[: rows + 1]
    return sparse.csr_array(parts, shape=(rows, width))


def _stacked(upper: sparse.csr_array, lower: sparse.csr_array) -> sparse.csr_array:
    width = max(upper.shape[1], lower.shape[1])
    return sparse.vstack([_head(each, each.shape[0], width) for each in (upper, lower)], "csr")
