"""Division of a large training set into overlapping regions of meaning, each fitted exactly.

An utterance is answered by the region whose centre is nearest. A region learns from the rows that
it answers for and from those just outside, so a type near a border still meets its rivals.
"""

import math
from typing import NamedTuple

import numpy as np

from sayso_core.examples import Floats, Rows
from sayso_core.neighbours import group_sums, unit_rows
from sayso_metric.similarity import Meanings

EXACT_ROWS = 16_384  # up to here there is one region, whose matrix takes 1 GB at most
CORE_ROWS = 1536  # that a region answers for, on average
REGION_GROWTH = 2.5  # rows learned from for each row answered for
SAMPLE_PER_CENTRE = 256
K_MEANS_ROUNDS = 10
ROUTED_AT_ONCE = 8192


class Region(NamedTuple):
    rows: Rows  # to learn from
    core: Rows  # those of them that it answers for


def divide(vectors: Floats, rows: Rows) -> tuple[Meanings, list[Region]]:
    """Regions of some rows, and their centres. Each row is in one core.

    No region exceeds EXACT_ROWS.
    """
    centres, parts = _divide(vectors if len(rows) == len(vectors) else vectors[rows])
    return centres, [Region(rows[part.rows], rows[part.core]) for part in parts]


def _divide(vectors: Floats) -> tuple[Meanings, list[Region]]:
    everything = np.arange(len(vectors))
    if len(vectors) <= EXACT_ROWS:
        return Meanings.of(vectors[:1]), [Region(everything, everything)]
    centres = _k_means(vectors, math.ceil(len(vectors) / CORE_ROWS))
    home = route(Meanings.of(centres), vectors)
    closeness = np.einsum("ij,ij->i", vectors, centres[home])
    regions, owners = [], []
    for owner in np.unique(home):
        outside = closeness - vectors @ centres[owner]  # 0 in the core and at its border
        # A core that is too large holds near copies. Its first part answers for all of them.
        rows = np.random.default_rng(0).permutation(np.flatnonzero(home == owner))
        for core in np.array_split(rows, math.ceil(len(rows) * REGION_GROWTH / EXACT_ROWS)):
            distance = outside.copy()
            distance[core] = -np.inf
            size = min(EXACT_ROWS, int(REGION_GROWTH * max(len(core), CORE_ROWS)))
            regions.append(Region(np.sort(np.argpartition(distance, size)[:size]), np.sort(core)))
            owners.append(owner)
    return Meanings.of(centres[owners]), regions


def route(centres: Meanings, vectors: Floats) -> Rows:
    """The first of the nearest centres to each vector, whatever else is in the batch."""
    home = np.zeros(len(vectors), np.intp)
    if len(centres.scales) > 1:
        for start in range(0, len(vectors), ROUTED_AT_ONCE):
            block = slice(start, start + ROUTED_AT_ONCE)
            home[block] = centres.cosines(vectors[block]).argmax(axis=1)
    return home


def _k_means(vectors: Floats, count: int) -> Floats:
    sample = vectors[
        np.random.default_rng(0).permutation(len(vectors))[: count * SAMPLE_PER_CENTRE]
    ]
    centres = sample[:count]
    for _ in range(K_MEANS_ROUNDS):
        centres = unit_rows(group_sums(sample, (sample @ centres.T).argmax(axis=1)))
    return centres
