"""Which families of each cluster are read, for its name and its small-talk mark.

This is priority sampling. A family's priority is its utterances over a fixed random fraction, and a
cluster's sample is its families of the highest priority. Priorities do not depend on the cut, so
every cut picks mostly the same families, and a text that was read for one serves the next.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from sayso_clusterer import ragged
from sayso_clusterer.tree import OTHER
from sayso_core.neighbours import Rows

# A sample is a third of a cluster's families, within these bounds.
USUAL_SAMPLE = 24
MAX_SAMPLE = 64
CLOSE_SAMPLE = 256  # where the first one has left a doubt
# It stays inside the pool, the corpus's families of the highest priority, unless that leaves it
# under this size. With 5, the names of fine clusters are plainly worse.
MIN_SAMPLE = 10
POOL_SHARE = 1 / 8
MIN_POOL = 8192


class Sample(NamedTuple):
    """Families of a cut as parallel columns, by cluster and then from the highest priority."""

    rows: Rows
    clusters: Rows
    stands_for: NDArray[np.float64]  # utterances; their sum estimates a cluster's without bias


class Sampler:
    def __init__(self, counts: NDArray[np.integer]) -> None:
        """`counts` are the utterances in each family. Appending changes no earlier fraction."""
        self._counts = counts
        self._priorities = counts / (1 - np.random.default_rng(0).random(len(counts)))
        self._order = ragged.ranked(np.zeros(len(counts), np.intp), self._priorities)
        self.pool = self._order[: max(MIN_POOL, int(POOL_SHARE * len(counts)))]

    def sample(self, assignment: NDArray[np.int32], doubtful: ArrayLike = False) -> Sample:
        """From clusters 0, 1, ... and not from `OTHER`. `doubtful` marks those to read closely."""
        edges = ragged.bounds(assignment - OTHER)[1:]
        starts, families = edges[:-1], np.diff(edges)
        pooled = np.bincount(assignment[self.pool] - OTHER, minlength=len(edges))[1:]
        wanted = np.where(doubtful, CLOSE_SAMPLE, np.clip(families // 3, USUAL_SAMPLE, MAX_SAMPLE))
        sizes = np.minimum(np.clip(pooled, MIN_SAMPLE, wanted), families)

        queue = self._order[ragged.stable_order(assignment[self._order] - OTHER)]
        clusters = np.repeat(np.arange(len(sizes)), sizes)
        rows = queue[starts[clusters] + ragged.places(clusters)]
        # A family that needed luck stands for as many as the best priority that was left out.
        bar, partial = np.zeros(len(sizes)), sizes < families
        bar[partial] = self._priorities[queue[(starts + sizes)[partial]]]
        return Sample(rows, clusters, np.maximum(self._counts[rows], bar[clusters]))
