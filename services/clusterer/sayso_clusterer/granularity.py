"""The height at which a semantic tree is cut when the number of clusters is not given.

No fixed height suits both intents of twenty families and intents of thousands. The silhouette
finds the level in most corpora, but favours tight groups of like wording; the modularity of the
neighbour graph errs the other way. Their sum is nearly flat where intents shade into each other,
so it is weighed against the usual height. That is set a little below the best, since pure clusters
are easier to merge than mixed ones are to split.
"""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_clusterer.tree import Tree, components
from sayso_core.neighbours import Rows, Vectors, group_sums, serial_blas

USUAL_HEIGHT = 2.5  # a cost of `graph_link`
SPREAD = 0.7  # the standard deviation of the logarithm of the height
MODULARITY_WEIGHT = 0.3
TOLERANCE = 0.006  # a score this far below the best makes a height e times less likely
# The heights tried, as multiples of the usual one. Much higher ones would let two very distinct
# halves of a corpus, such as two languages, pass for its intents.
FACTORS = 2.0 ** np.arange(-5, 2, 0.5)
ALONE = 0.3  # the silhouette of a much repeated family on its own: that of an ordinary cluster
SAMPLE = 2000
MAX_CLUSTERS = 2500  # finer cuts are not tried: they are slow to score and too long to read


@serial_blas()
def natural_height(
    tree: Tree, points: Vectors, graph: sparse.csr_array, sizes: NDArray[np.float32]
) -> float:
    """The level at which unit `points`, the leaves of a `graph_link` tree, cluster most clearly."""
    n = len(points)
    sample = np.random.default_rng(0).permutation(n)[:SAMPLE]
    merged = np.searchsorted(tree.heights, USUAL_HEIGHT * FACTORS, side="right")
    tried = n - merged <= MAX_CLUSTERS
    if not tried.any():
        return float(tree.heights[-MAX_CLUSTERS])
    cuts = (components(tree.merges[:count], n) for count in merged[tried])
    links = sparse.triu(graph, format="coo")
    scores = [
        silhouette(points, sizes, cut, sample) + MODULARITY_WEIGHT * modularity(links, cut)
        for cut in cuts
    ]
    offsets = np.log(FACTORS[tried])
    support = np.array(scores) / TOLERANCE - (offsets / SPREAD) ** 2 / 2
    offset = np.average(offsets, weights=np.exp(support - support.max()))
    return float(USUAL_HEIGHT * np.exp(offset))


def modularity(links: sparse.coo_array, cluster_of: NDArray[np.int32]) -> float:
    """The share of the links' weight that is inside clusters, less what chance would put there."""
    one, other = cluster_of[links.row], cluster_of[links.col]
    shares = links.data / links.data.sum(dtype=np.float64)
    ends = sum(np.bincount(end, shares / 2, len(cluster_of)) for end in (one, other))
    return float(shares @ (one == other) - np.square(ends).sum())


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
