"""What a reader is shown of each cluster: a name, and its members from most to least typical."""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.naming import Sample, name_clusters, name_small_talk, numbered
from sayso_clusterer.tree import members_of
from sayso_core.neighbours import Rows, Vectors, serial_blas

EXAMPLES = 5
EXAMPLE_POOL = 200
VARIETY = 0.5  # how much likeness to an earlier example counts against typicality
# What counts beside typicality for the first example, in units of cosine.
NAME_BONUS = 0.2
REPEAT_BONUS = 0.02  # a wording that many used has no slip or stutter
CLUTTER_COST = 0.15
HEADLINE_LENGTH = 80  # characters
MIN_NAME_SAMPLE = 24
MAX_NAME_SAMPLE = 64
NAME_SOURCE_LENGTH = 400  # characters of a masked text that are read for a name


@dataclass(frozen=True)
class Description:
    """One cluster. Members and examples are row numbers of families."""

    name: str
    members: list[int]  # most typical first
    examples: list[int]  # typical, but unlike each other


@dataclass(frozen=True)
class NamedCluster:
    """One cluster as it is stored, by the families' ids."""

    name: str
    other: bool
    small_talk: bool
    utterances: int
    family_ids: list[int]  # the most typical first
    example_ids: list[int]


@serial_blas()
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
    `small_talk` is named for that kind.
    """
    ranked = [_by_typicality(rows, vectors, counts) for rows in members_of(assignment)]
    kinds = small_talk or [None] * len(ranked)
    sources = [_name_sources(counts[rows]) for rows, _ in ranked]
    samples = [
        [
            Sample(mask(texts[row])[:NAME_SOURCE_LENGTH], int(counts[row]), float(cosine))
            for row, cosine in zip(rows[places], typicality[places], strict=True)
        ]
        for (rows, typicality), places in zip(ranked, sources, strict=True)
    ]
    requests = [sample for sample, kind in zip(samples, kinds, strict=True) if not kind]
    phrases = iter(name_clusters(requests, language))
    names: list[str] = []
    taken: set[str] = set()
    for sample, kind in zip(samples, kinds, strict=True):
        names.append(name_small_talk(kind, sample, taken) if kind else next(phrases))
        taken.add(names[-1])
    described = []
    for name, (rows, typicality), places, sample in zip(
        numbered(names), ranked, sources, samples, strict=True
    ):
        first = places[_headline(name, sample)]
        described.append(
            Description(name, rows.tolist(), _examples(rows, typicality, vectors, first))
        )
    return described


def _by_typicality(
    rows: Rows, vectors: Vectors, counts: NDArray[np.integer]
) -> tuple[Rows, NDArray[np.float32]]:
    """Rows and their cosines to the cluster's centre, highest first."""
    points = vectors[rows]
    centre = counts[rows].astype(np.float32) @ points
    typicality = points @ (centre / max(float(np.linalg.norm(centre)), 1e-12))
    order = np.argsort(-typicality, kind="stable")
    return rows[order], typicality[order]


def _name_sources(counts: NDArray[np.integer]) -> Rows:
    """Places among a cluster's families, from most to least typical, and the most repeated one."""
    size = min(max(MIN_NAME_SAMPLE, len(counts) // 3), MAX_NAME_SAMPLE)
    sample, commonest = _spread(np.arange(len(counts)), size), counts.argmax()
    return sample if commonest in sample else np.append(sample, commonest)


def _headline(name: str, sample: Sequence[Sample]) -> int:
    """The text to show beside the name: typical, bearing the name out, and with nothing masked."""
    named = name.lower().split()

    def merit(one: Sample) -> float:
        text = one.text.lower()
        return (
            one.typicality
            + NAME_BONUS * sum(word in text for word in named) / len(named)
            + REPEAT_BONUS * math.log(one.utterances)
            - CLUTTER_COST * (("[" in text) + (len(text) > HEADLINE_LENGTH))
        )

    return max(range(len(sample)), key=lambda place: merit(sample[place]))


def _spread(rows: Rows, size: int) -> Rows:
    """At most `size` of the rows, ever more sparsely from the first."""
    if len(rows) <= size:
        return rows
    steps = np.arange(size)
    return rows[steps + ((len(rows) - size) * (steps / size) ** 1.5).astype(np.intp)]


def _examples(
    rows: Rows, typicality: NDArray[np.float32], vectors: Vectors, first: int
) -> list[int]:
    """The row at place `first`, then by maximal marginal relevance from the typical two thirds."""
    pool = _spread(np.arange(min(len(rows), max(EXAMPLES, 2 * len(rows) // 3))), EXAMPLE_POOL)
    pool = np.append(first, pool[pool != first])
    points, merit = vectors[rows[pool]], typicality[pool]
    merit[0] = np.inf
    likeness = np.zeros(len(pool), np.float32)
    chosen = []
    for _ in range(min(EXAMPLES, len(pool))):
        best = (merit - VARIETY * likeness).argmax()
        chosen.append(int(rows[pool[best]]))
        likeness = np.maximum(likeness, points @ points[best])
        merit[best] = -np.inf
    return chosen
