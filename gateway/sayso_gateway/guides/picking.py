"""Picking examples by their sentence vectors. A row is a labelled family, as a unit vector."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_core.examples import Floats, Rows

TYPICAL, VARIED, NEAR_MISSES = 3, 5, 4
ALIKE = 0.9  # the cosine above which a second example would only repeat the first
SAME = 0.98  # and above which two with different labels would only confuse
NEAR = 0.4
TRAFFIC_WEIGHT = 0.02  # in cosine, for each factor of e in a family's size


def centres(vectors: Floats, members: Sequence[Rows]) -> Floats:
    """The direction of each type; zeros for one without rows."""
    sums = np.stack([vectors[rows].sum(axis=0) for rows in members])
    directions: Floats = sums / np.maximum(np.linalg.norm(sums, axis=1, keepdims=True), 1e-12)
    return directions


def sort_out(
    vectors: Floats, rows: Rows, own: Sequence[Sequence[int]], directions: Floats
) -> tuple[Rows, Counter[int]]:
    """A type's clear rows, and how many of the others lie nearest to each other type.

    `own` has each row's types, as numbers of `directions`. A row is clear if one of those is the
    nearest to it; one that is not may be a wrong label, and is a poor example in any case.
    """
    nearest = (vectors[rows] @ directions.T).argmax(axis=1)
    is_clear = np.array([near in own[row] for row, near in zip(rows, nearest, strict=True)], bool)
    return rows[is_clear] if is_clear.any() else rows, Counter(nearest[~is_clear].tolist())


def typical(vectors: Floats, rows: Rows, direction: Floats, sizes: NDArray[np.intp]) -> list[int]:
    """The rows at the heart of the type, with a leaning to those that are said often."""
    merit = vectors[rows] @ direction + TRAFFIC_WEIGHT * np.log(sizes[rows])
    return _unlike(vectors, rows[np.argsort(-merit, kind="stable")], TYPICAL)


def varied(vectors: Floats, rows: Rows, shown: list[int]) -> list[int]:
    """Each is the row that brings most of the type closer to an example.

    That finds the middle of each way of asking, where taking the farthest would find oddities.
    """
    if not shown:
        return []
    between = vectors[rows] @ vectors[rows].T
    covered = (vectors[rows] @ vectors[shown].T).max(axis=1)
    picked: list[int] = []
    while len(picked) < VARIED and (covered < ALIKE).any():
        gains = np.maximum(between - covered, 0).sum(axis=1)
        best = np.where(covered < ALIKE, gains, -1).argmax()
        picked.append(int(rows[best]))
        covered = np.maximum(covered, between[best])
    return picked


def near_misses(
    vectors: Floats, members: Rows, direction: Floats, rejected: Rows, others: Sequence[Rows]
) -> list[int]:
    """Rows that come close to the type without being of it. Those that an analyst turned down
    for it come first, but no one source takes more than half while another has any."""

    def nearest(rows: Rows) -> Rows:
        closeness = vectors[rows] @ direction
        rows = rows[np.argsort(-closeness, kind="stable")[: (closeness >= NEAR).sum()]]
        distinct: Rows = rows[(vectors[rows] @ vectors[members].T).max(axis=1, initial=0) < SAME]
        return distinct

    first, half = nearest(rejected), NEAR_MISSES // 2
    offered = [row for rows in others for row in _unlike(vectors, nearest(rows), half)]
    ranked = np.concatenate([first[:half], nearest(np.array(offered, np.intp)), first[half:]])
    return _unlike(vectors, ranked, NEAR_MISSES)


def closest_pair(vectors: Floats, rows: Rows, rival_rows: Rows) -> tuple[int, int] | None:
    """A row of each, as alike as can be found, so that what differs is what matters."""
    between = vectors[rows] @ vectors[rival_rows].T
    if not (between < SAME).any():
        return None
    one, other = np.unravel_index(np.where(between < SAME, between, -2).argmax(), between.shape)
    return int(rows[one]), int(rival_rows[other])


def _unlike(vectors: Floats, ranked: Rows, count: int) -> list[int]:
    picked: list[int] = []
    for row in ranked.tolist():
        if len(picked) == count:
            break
        if (vectors[picked] @ vectors[row] < ALIKE).all():
            picked.append(row)
    return picked
