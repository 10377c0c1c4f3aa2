"""The height at which a semantic tree is cut when the number of clusters is not given.

No fixed height suits both intents of twenty families and intents of thousands. The silhouette
finds the level in most corpora, but is nearly flat where intents shade into each other, so it is
weighed against the height that is usual for a corpus of the size. Over 24 development sets this
comes within 3 points of purity of the best height for each.
"""

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.tree import Tree, components
from sayso_core.neighbours import Rows, Vectors, group_sums, serial_blas

HEIGHTS = np.geomspace(0.1, 25.6, 17)  # the costs of `graph_link` that are tried
USUAL_HEIGHT = 5.5  # at USUAL_FAMILIES
USUAL_FAMILIES = 5000
GROWTH = 0.15  # the usual height grows as this power of the number of families
SPREAD = 0.5  # the standard deviation of the logarithm of the height
TOLERANCE = 0.02  # a silhouette this share below the best makes a height e times less likely
MIN_SILHOUETTE = 0.05  # differences among silhouettes below this are noise
SAMPLE = 2000
MAX_CLUSTERS = 2500  # finer cuts are not tried: they are slow to score and too long to read


@serial_blas()
def natural_height(tree: Tree, points: Vectors, sizes: NDArray[np.float32]) -> float:
    """The level at which unit `points`, one a leaf of a `graph_link` tree, cluster most clearly."""
    n = len(points)
    sample = np.random.default_rng(0).permutation(n)[:SAMPLE]
    merged = np.searchsorted(tree.heights, HEIGHTS, side="right")
    tried = n - merged <= MAX_CLUSTERS
    if not tried.any():
        return float(tree.heights[-MAX_CLUSTERS])
    scores = np.array(
        [silhouette(points, sizes, components(tree.merges[:m], n), sample) for m in merged[tried]]
    )
    levels = np.log(HEIGHTS[tried])
    usual = np.log(USUAL_HEIGHT * (n / USUAL_FAMILIES) ** GROWTH)
    support = scores / (TOLERANCE * max(scores.max(), MIN_SILHOUETTE))
    support -= ((levels - usual) / SPREAD) ** 2 / 2
    return float(np.exp(np.average(levels, weights=np.exp(support - support.max()))))


def silhouette(
    points: Vectors, sizes: NDArray[np.float32], cluster_of: NDArray[np.int32], sample: Rows
) -> float:
    """The mean silhouette by cosine distance of the `sample` of unit `points`.

    A row counts as `sizes` copies of itself. One that is alone in its cluster scores 0, as does
    a clustering with one cluster.
    """
    totals = group_sums(sizes, cluster_of)
    if len(totals) < 2:
        return 0.0
    means = group_sums(points, cluster_of, sizes) / totals[:, None]
    similarity = points[sample] @ means.T
    own = np.arange(len(sample)), cluster_of[sample]
    company = totals[own[1]] - 1
    within = (1 - similarity[own]) * totals[own[1]] / np.maximum(company, 1e-6)
    similarity[own] = -np.inf
    beyond = 1 - similarity.max(axis=1)
    scores = (beyond - within) / np.maximum(np.maximum(within, beyond), 1e-6)
    return float(np.average(scores * (company > 0), weights=sizes[sample]))
