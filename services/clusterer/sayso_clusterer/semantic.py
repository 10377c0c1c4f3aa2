"""The default method: a tree of families by meaning."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.average_link import average_link
from sayso_clusterer.tree import Tree
from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors, nearest, neighbour_graph, rerank, smooth, unit_rows

DEFAULT_HEIGHT = 0.2


def semantic_tree(
    vectors: Vectors, terms: Sequence[Sequence[str]], counts: NDArray[np.integer]
) -> Tree:
    """Build the tree of families with these unit vectors, terms and numbers of utterances."""
    n = len(vectors)
    if n < 2:
        return Tree(np.zeros(n, np.int32), np.empty((0, 2), np.int32), np.empty(0))
    centred = vectors - vectors.mean(axis=0)
    points = unit_rows(centred @ np.linalg.eigh(centred.T @ centred).eigenvectors[:, -96:])
    features = term_matrix(terms, ngrams=2, weighting="tfidf")
    links = rerank(nearest(points, 60), features, 0.5).rows[:, : min(20, 1 + n // 20)]
    return average_link(smooth(points, neighbour_graph(links), 8), links)
