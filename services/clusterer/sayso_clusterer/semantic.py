"""The default method: a tree of families by meaning, scaled so that one height suits any corpus.

Each family is linked to its nearest few by meaning and wording together. Averaging the vectors
over those links draws the phrasings of one intent together, and the tree is built along them. The
constants were chosen together on the training files of BANKING77, CLINC150 and MultiDoGO, the
DSTC11 banking turns, and samples of them with few, small or very uneven intents.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.granularity import natural_height
from sayso_clusterer.graph_link import graph_link
from sayso_clusterer.tree import Tree
from sayso_core import neighbours
from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors

DEFAULT_HEIGHT = 1.0

DIMENSIONS = 112  # as good as all 384, at under a third of the work
CANDIDATES = 40  # found by meaning alone, then ranked with wording; 60 are no better
WORDING_WEIGHT = 0.7  # of the TF-IDF cosine on words and pairs; leaving it out costs 1.5 points
MAX_LINKS = 14  # 8 to 20 score alike
LINKS_PER_ROOT = 0.4  # times the root of the number of families, up to MAX_LINKS
MAX_SMOOTHING = 4  # steps; 3 to 8 score alike


def semantic_tree(
    vectors: Vectors, terms: Sequence[Sequence[str]], counts: NDArray[np.integer]
) -> Tree:
    """The complete tree of families with these unit vectors, terms and numbers of utterances.

    Each family is a leaf. Heights are relative to `DEFAULT_HEIGHT`, the level at which this
    corpus falls most clearly into clusters. Time and memory grow about linearly.
    """
    n = len(vectors)
    if n < 2:
        return Tree(np.zeros(n, np.int32), np.empty((0, 2), np.int32), np.empty(0))
    # Repetition makes a family matter more, but "yes" must not outweigh a whole intent.
    sizes = (1 + np.log(counts)).astype(np.float32)
    points = neighbours.principal_components(vectors, DIMENSIONS)
    # A small corpus has small intents, which many links or steps would blur together.
    links = min(MAX_LINKS, math.ceil(math.sqrt(n) * LINKS_PER_ROOT))
    graph = neighbours.neighbour_graph(_closest(points, terms, links))
    smoothed = neighbours.smooth(points, graph, steps=min(MAX_SMOOTHING, links - 1))
    tree = graph_link(smoothed, graph, sizes)
    return tree._replace(heights=tree.heights / natural_height(tree, points, sizes))


def _closest(points: Vectors, terms: Sequence[Sequence[str]], k: int) -> NDArray[np.int32]:
    """Each family's k nearest by meaning and wording together, nearest first."""
    candidates = neighbours.nearest(points, CANDIDATES)
    wording = term_matrix(terms, ngrams=2, weighting="tfidf")
    return neighbours.rerank(candidates, wording, WORDING_WEIGHT).rows[:, :k]
