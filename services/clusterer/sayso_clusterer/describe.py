"""What a reader is shown of each cluster: a name, and its members from most to least typical."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.naming import Sample, name_clusters, numbered
from sayso_clusterer.tree import members_of
from sayso_core.neighbours import Rows, Vectors

EXAMPLES = 5
EXAMPLE_POOL = 200
VARIETY = 0.5  # how much likeness to an earlier example counts against typicality
NAME_SAMPLE = 24
NAME_SOURCE_LENGTH = 400  # characters of a masked text that are read for a name


@dataclass(frozen=True)
class Description:
    """One cluster. Members and examples are row numbers of families."""

    name: str
    members: list[int]  # most typical first
    examples: list[int]  # typical, but unlike each other


def describe(
    assignment: NDArray[np.int32],
    vectors: Vectors,
    texts: Sequence[str],
    counts: NDArray[np.integer],
    language: str,
    mask: Callable[[str], str],
    small_talk: Sequence[str | None] = (),
) -> list[Description]:
    """Describe clusters 0, 1, ... of `assignment`, under distinct names.

    Names come from a bounded sample of each cluster, after `mask`. A cluster that has a kind in
    `small_talk` is named for that kind, because a bare answer is often itself a personal detail.
    """
    ranked = [_by_typicality(rows, vectors, counts) for rows in members_of(assignment)]
    kinds = small_talk or [None] * len(ranked)
    samples = [
        [
            Sample(mask(texts[row])[:NAME_SOURCE_LENGTH], float(counts[row]) ** 0.5)
            for row in _spread(rows, NAME_SAMPLE)
        ]
        for (rows, _), kind in zip(ranked, kinds, strict=True)
        if not kind
    ]
    phrases = iter(name_clusters(samples, language))
    names = numbered([kind or next(phrases) for kind in kinds])
    return [
        Description(name, rows.tolist(), _examples(rows, typicality, vectors))
        for name, (rows, typicality) in zip(names, ranked, strict=True)
    ]


def _by_typicality(
    rows: Rows, vectors: Vectors, counts: NDArray[np.integer]
) -> tuple[Rows, NDArray[np.float32]]:
    """Rows and their cosines to the cluster's centre, highest first."""
    points = vectors[rows]
    centre = counts[rows].astype(np.float32) @ points
    typicality = points @ (centre / max(np.linalg.norm(centre), 1e-12))
    order = np.argsort(-typicality, kind="stable")
    return rows[order], typicality[order]


def _spread(rows: Rows, size: int) -> Rows:
    """At most `size` of the rows: all the first few, then ever more sparsely."""
    if len(rows) <= size:
        return rows
    steps = np.arange(size)
    return rows[steps + ((len(rows) - size) * (steps / size) ** 2).astype(np.intp)]


def _examples(rows: Rows, typicality: NDArray[np.float32], vectors: Vectors) -> list[int]:
    """Choose by maximal marginal relevance, from the more typical two thirds."""
    pool = _spread(np.arange(min(len(rows), max(EXAMPLES, 2 * len(rows) // 3))), EXAMPLE_POOL)
    points, merit = vectors[rows[pool]], typicality[pool]
    likeness = np.zeros(len(pool), np.float32)
    chosen = []
    for _ in range(min(EXAMPLES, len(pool))):
        best = (merit - VARIETY * likeness).argmax()
        chosen.append(int(rows[pool[best]]))
        likeness = np.maximum(likeness, points @ points[best])
        merit[best] = -np.inf
    return chosen
