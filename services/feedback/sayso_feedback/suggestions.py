"""A type for every unlabelled family at once, by spreading labels over the neighbour graph.

This is the harmonic function of Zhu, Ghahramani and Lafferty (2003), with only the few strongest
types kept for each family, so that the cost does not grow with the number of types.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_feedback.judgements import Rows
from sayso_feedback.label_state import LabelState, Mask
from sayso_feedback.svm import Floats, Indices
from sayso_feedback.traffic import Group

Pick = Literal["doubtful", "sample"]

SHOWN = 3
KEPT = 5
# Stopping early leaves little mass on a family that is far from every label, so it is not sure.
SWEEPS = 8
# A type's masses are divided by this power of their total, or the type with the most labels would
# take over its neighbours' ground.
BALANCE = 0.5
# Drawing from this much of the open families teaches more than the very least sure, which are odd.
DOUBTFUL_SHARE = 1 / 3


@dataclass(frozen=True)
class Suggestions:
    """Families are *open* until they have a type or "none of the types", or are small talk."""

    types: Indices  # (families, SHOWN), the best first; 0 where there are fewer
    open: Rows  # the surest first
    unvisited: Rows  # the most typical family of each cluster of which nothing has been judged
    sizes: NDArray[np.int64]
    labelled: int  # utterances with a type

    def sure(self, goal: float) -> Rows:
        """The fewest of the surest families that bring the labelled share up to `goal`.

        The share is of the utterances that are labelled or open.
        """
        wanted = goal * (self.labelled + self.sizes[self.open].sum())
        rows: Rows = self.open[self.types[self.open, 0] > 0]
        before = self.labelled + np.cumsum(self.sizes[rows]) - self.sizes[rows]
        return rows[: np.count_nonzero(before < wanted)]

    def to_check(self, pick: Pick, goal: float, limit: int, seed: int) -> Rows:
        """Either the families whose answers would teach the most, or a sample of the sure ones."""
        if pick == "sample":
            return self._draw(self.sure(goal), limit, seed)
        first = self.unvisited[:limit]
        pool = self.open[::-1][: max(round(DOUBTFUL_SHARE * len(self.open)), limit)]
        return np.concatenate([first, self._draw(np.setdiff1d(pool, first), limit, seed)])[:limit]

    def _draw(self, rows: Rows, limit: int, seed: int) -> Rows:
        """At random, in proportion to utterances."""
        waits = np.random.default_rng(seed).exponential(1 / self.sizes[rows])
        return rows[np.argsort(waits)[:limit]]


def suggest(graph: sparse.csr_array, labels: LabelState, groups: list[Group]) -> Suggestions:
    """Time is linear in the graph's links. The same labels give the same suggestions."""
    types = np.zeros((len(labels.sizes), KEPT), np.int32)
    for family, _, type_id in labels.by_group(labels.family_of):
        types[family, 0] = type_id
    masses = (types > 0).astype(np.float32)
    is_free = labels.by_family(labels.typed | labels.none) == 0
    rejections = _rejections(labels)
    _spread(
        (graph.indptr, graph.indices, graph.data),
        (rejections.indptr, rejections.indices),
        np.flatnonzero(is_free),
        types,
        masses,
    )

    totals = np.bincount(types.ravel(), masses.ravel())
    scores = np.divide(masses, totals[types] ** BALANCE, out=np.zeros(types.shape), where=types > 0)
    best = np.argsort(-scores, axis=1, kind="stable")
    first, second = np.take_along_axis(scores, best[:, :2], axis=1).T

    is_open = is_free & ~_small_talk(groups, len(is_free))
    rows = np.flatnonzero(is_open)
    is_new = is_open & (np.diff(rejections.indptr) == 0)
    return Suggestions(
        types=np.take_along_axis(types, best[:, :SHOWN], axis=1),
        open=rows[np.argsort((second - first)[rows], kind="stable")],
        unvisited=np.array([g.families[0] for g in groups if is_new[g.families].all()], np.intp),
        sizes=labels.sizes,
        labelled=int(labels.typed.sum()),
    )


def _rejections(labels: LabelState) -> sparse.csr_array:
    """Families by type ids, with an entry where any utterance was given a no."""
    noes = {
        type_id: each.members[~each.verdicts]
        for type_id, each in labels.labels.items()
        if type_id != EVERY_OTHER_TYPE
    }
    families = labels.family_of[np.concatenate([np.empty(0, np.intp), *noes.values()])]
    types = np.repeat(np.fromiter(noes, np.intp), [len(members) for members in noes.values()])
    shape = len(labels.sizes), max(noes, default=0) + 1
    return sparse.csr_array((np.ones(len(types), bool), (families, types)), shape)


def _small_talk(groups: list[Group], families: int) -> Mask:
    marked = np.zeros(families, bool)
    for group in groups:
        marked[group.families] = group.small_talk
    return marked


@njit(cache=True, nogil=True)
def _spread(
    graph: tuple[Indices, Indices, Floats],
    rejections: tuple[Indices, Indices],
    free: Rows,
    types: Indices,
    masses: Floats,
) -> None:
    """Set each `free` row to the weighted mean of its neighbours, in turn and SWEEPS times over.

    A row of `types` and `masses` lists the strongest first. It never holds a type that it rejects.
    """
    if not len(free):
        return
    (starts, neighbours, weights), (first_no, noes) = graph, rejections
    gathered = np.zeros(types.max() + 1, np.float32)
    met = np.empty(len(gathered), np.int32)
    for _ in range(SWEEPS):
        for row in free:
            count, degree = 0, np.float32(0)
            for link in range(starts[row], starts[row + 1]):
                degree += weights[link]
                for place in range(types.shape[1]):
                    type_id = types[neighbours[link], place]
                    mass = weights[link] * masses[neighbours[link], place]
                    if mass == 0:
                        break
                    met[count] = type_id
                    count += gathered[type_id] == 0
                    gathered[type_id] += mass
            for no in range(first_no[row], first_no[row + 1]):
                if noes[no] < len(gathered):
                    gathered[noes[no]] = 0
            for place in range(types.shape[1]):
                strongest = 0  # no type has this id, so it gathers nothing
                for type_id in met[:count]:
                    if gathered[type_id] > gathered[strongest]:
                        strongest = type_id
                mass = gathered[strongest] / degree if strongest else 0
                types[row, place], masses[row, place] = strongest if mass else 0, mass
                gathered[strongest] = 0
            for type_id in met[:count]:
                gathered[type_id] = 0
