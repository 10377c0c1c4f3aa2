"""Types that look like two: their utterances fall into two sets that are far apart in meaning."""

from dataclasses import dataclass

import numpy as np

from sayso_core.examples import Examples, Floats, Mask, Rows
from sayso_core.neighbours import serial_blas
from sayso_metric.nlu_metric import indices_by_value

SMALLEST_PART = 6  # families
SMALLEST_SHARE = 0.15  # of the type's families; fewer are strays, not a second type
MOST_FAMILIES = 400  # that are examined for each type
ROUNDS = 10
# At this, 4-5% of the types of BANKING77 and CLINC150 are reported, and 39-61% of merged pairs.
SEPARATION = 0.4


@dataclass(frozen=True)
class Division:
    """A proposed split. Each part lists its rows, most typical first; the larger part is first."""

    type: int
    first: tuple[int, ...]
    second: tuple[int, ...]
    separation: float  # 0 if the parts are as near to each other as within themselves, at most 1


@serial_blas()
def divided_types(examples: Examples) -> tuple[Division, ...]:
    """Judged on single-type rows, since a row of two types differs for a known reason."""
    single = examples.labels.single_types()
    _, *members = indices_by_value(single + 1, examples.labels.types + 1)
    found = (_division(examples, number, rows) for number, rows in enumerate(members))
    return tuple(sorted(filter(None, found), key=lambda division: -division.separation))


def _division(examples: Examples, number: int, rows: Rows) -> Division | None:
    _, firsts, family = np.unique(examples.groups[rows], return_index=True, return_inverse=True)
    if len(firsts) < 2 * SMALLEST_PART:
        return None
    leaders = examples.inputs.vectors[rows[firsts]]
    sample = leaders[np.random.default_rng(0).permutation(len(leaders))[:MOST_FAMILIES]]
    side = _two_means(sample)
    if min(side.sum(), (~side).sum()) < max(SMALLEST_PART, SMALLEST_SHARE * len(sample)):
        return None
    separation = _separation(sample, side)
    if separation < SEPARATION:
        return None
    lean = _lean(leaders, sample, side)[family]
    order = np.argsort(lean, kind="stable")
    parts = rows[order[lean[order] <= 0]], rows[order[lean[order] > 0][::-1]]
    first, second = sorted(parts, key=len, reverse=True)
    return Division(number, tuple(first.tolist()), tuple(second.tolist()), separation)


def _two_means(vectors: Floats) -> Mask:
    """Lloyd's algorithm, from a cut across the direction of most variance."""
    centred = vectors - vectors.mean(axis=0)
    along = centred @ centred[np.square(centred).sum(axis=1).argmax()]
    for _ in range(ROUNDS):
        along = centred @ (along @ centred) / max(np.linalg.norm(along), 1e-12)
    side: Mask = along > 0
    for _ in range(ROUNDS):
        if side.all() or not side.any():
            break
        side = _lean(vectors, vectors, side) > 0
    return side


def _lean(vectors: Floats, sample: Floats, side: Mask) -> Floats:
    """Positive for vectors nearer to the mean of the sample's `side` than to that of the rest."""
    one, other = sample[side].mean(axis=0), sample[~side].mean(axis=0)
    lean: Floats = (vectors - (one + other) / 2) @ (one - other)
    return lean


def _separation(vectors: Floats, side: Mask) -> float:
    """One less the ratio of the mean distance within the looser part to that between the parts."""
    distance = 1 - vectors @ vectors.T
    within = max(
        distance[np.ix_(part, part)].sum() / (part.sum() * (part.sum() - 1))
        for part in (side, ~side)
    )
    return float(1 - within / max(distance[np.ix_(side, ~side)].mean(), 1e-6))
