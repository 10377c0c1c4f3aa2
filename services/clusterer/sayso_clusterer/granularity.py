"""The height at which a semantic tree is cut when the number of clusters is not given.

No fixed height suits both intents of twenty families and intents of thousands. The silhouette
finds the level in most corpora, but is nearly flat where intents shade into each other, so it is
weighed against the height that is usual for a corpus of the size. Over 24 development sets this
comes within about 3 points of purity of the best height for each. The usual height is set a little
below the best, since pure clusters are easier to merge than mixed ones are to split.
"""

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.tree import Tree, components
from sayso_core.neighbours import Rows, Vectors, group_sums, serial_blas

USUAL_HEIGHT = 3.6  # a cost of `graph_link`, at USUAL_FAMILIES
USUAL_FAMILIES = 5000
GROWTH = 0.15  # the usual height grows as this power of the number of families
SPREAD = 0.5  # the standard deviation of the logarithm of the height
TOLERANCE = 0.04  # a silhouette this share below the best makes a height e times less likely
# The heights tried, as multiples of the usual one. Much higher ones would let two very distinct
# halves of a corpus, such as two languages, pass for its intents.
FACTORS = 2.0 ** np.arange(-5, 2, 0.5)
MIN_SILHOUETTE = 0.05  # differences among silhouettes below this are noise
ALONE = 0.3  # the silhouette of a much repeated family on its own: that of an ordinary cluster
SAMPLE = 2000
MAX_CLUSTERS = 2500  # finer cuts are not tried: they are slow to score and too long to read


@serial_blas()
def natural_height(tree: Tree, points: Vectors, sizes: NDArray[np.float32]) -> float:
    """The level at which unit `points`, one a leaf of a `graph_link` tree, cluster most clearly."""
    n = len(points)
    sample = np.random.default_rng(0).permutation(n)[:SAMPLE]
    usual = USUAL_HEIGHT * (n / USUAL_FAMILIES) ** GROWTH
    merged = np.searchsorted(tree.heights, usual * FACTORS, side="right")
    tried = n - merged <= MAX_CLUSTERS
    if not tried.any():
        return float(tree.heights[-MAX_CLUSTERS])
    cuts = (components(tree.merges[:count], n) for count in merged[tried])
    scores = np.array([max(silhouette(points, sizes, cut, sample), 0) for cut in cuts])
    offsets = np.log(FACTORS[tried])
    support = scores / (TOLERANCE * max(scores.max(), MIN_SILHOUETTE)) - (offsets / SPREAD) ** 2 / 2
    return float(usual * np.exp(np.average(offsets, weights=np.exp(support - support.max()))))


def silhouette(
    points: Vectors, sizes: NDArray[np.float32], cluster_of: NDArray[np.int32], sample: Rows
) -> float:
    """The mean silhouette by cosine distance of the `sample` of unit `points`.

    Rows weigh by `sizes`, but a row's copies are no evidence for its cluster, or repetition would
    make every family a cluster. With one cluster the silhouette is 0.
    """
    totals = group_sums(sizes, cluster_of)
    if len(totals) < 2:
        return 0.0
    means = group_sums(points, cluster_of, sizes) / totals[:, None]
    similarity = points[sample] @ means.T
    own = np.arange(len(sample)), cluster_of[sample]
    size, total = sizes[sample], totals[cluster_of[sample]]
    alone = total <= size
    within = (1 - similarity[own]) * total / np.where(alone, 1, total - size)
    similarity[own] = -np.inf
    beyond = 1 - similarity.max(axis=1)
    scores = (beyond - within) / np.maximum(np.maximum(within, beyond), 1e-6)
    return float(np.average(np.where(alone, ALONE * (1 - 1 / size), scores), weights=size))
