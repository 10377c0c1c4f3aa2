"""The default method: a tree of families by meaning, scaled so that one height suits any corpus.

Near-duplicate families count as one phrasing, and each phrasing is linked to its nearest few by
meaning and wording together. Averaging the vectors over those links draws the phrasings of one
intent together, and the tree is built along them. The constants were chosen together on the
training files of BANKING77, CLINC150 and MultiDoGO, the DSTC11 banking turns, samples of them with
few, small or very uneven intents, and copies with greetings, fillers and typos added.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.granularity import natural_height
from sayso_clusterer.graph_link import graph_link
from sayso_clusterer.near_duplicates import Phrasings, phrasings
from sayso_clusterer.tree import Tree, balanced, branch_sizes
from sayso_core import neighbours
from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors

DEFAULT_HEIGHT = 1.0
PHRASING_HEIGHT = 0.01  # only a cut below this parts near-duplicates

DIMENSIONS = 112  # as good as all 384, at under a third of the work
CANDIDATES = 40  # found by meaning alone, then ranked with wording; 60 are no better
WORDING_WEIGHT = 0.7  # of the TF-IDF cosine on words and pairs; leaving it out costs 1.5 points
MAX_LINKS = 14  # 8 to 20 score alike
LINKS_PER_ROOT = 0.4  # times the root of the number of phrasings, up to MAX_LINKS
MAX_SMOOTHING = 4  # steps; 3 to 8 score alike


def semantic_tree(
    vectors: Vectors, terms: Sequence[Sequence[str]], counts: NDArray[np.integer]
) -> Tree:
    """The complete tree of families with these unit vectors, terms and numbers of utterances.

    Each family is a leaf. Heights are relative to `DEFAULT_HEIGHT`, the level at which this
    corpus falls most clearly into clusters. Time and memory grow about linearly.
    """
    leaves = np.arange(len(vectors), dtype=np.int32)
    if len(leaves) < 2:
        return Tree(leaves, np.empty((0, 2), np.int32), np.empty(0))
    found = phrasings(
        neighbours.principal_components(vectors, DIMENSIONS),
        term_matrix(terms, ngrams=2, weighting="tfidf"),
        counts,
    )
    merges, heights = found.merges, np.linspace(0, PHRASING_HEIGHT, len(found.merges))
    if len(found.first) > 1:
        upper = _link_phrasings(found, np.bincount(found.phrasing_of, counts).astype(np.int64))
        merges = np.concatenate([merges, found.first[upper.merges]])
        heights = np.concatenate([heights, PHRASING_HEIGHT + (1 - PHRASING_HEIGHT) * upper.heights])
    return Tree(leaves, merges, heights)


def _link_phrasings(found: Phrasings, utterances: NDArray[np.int64]) -> Tree:
    """The tree whose leaves are two or more phrasings, with its natural height at 1."""
    points = found.points
    # Repetition makes a phrasing matter more, but "yes" must not outweigh a whole intent.
    sizes = (1 + np.log(utterances)).astype(np.float32)
    # A small corpus has small intents, which many links or steps would blur together.
    links = min(MAX_LINKS, math.ceil(math.sqrt(len(points)) * LINKS_PER_ROOT))
    candidates = neighbours.nearest(points, CANDIDATES)
    closest = neighbours.rerank(candidates, found.wording, WORDING_WEIGHT).rows[:, :links]
    graph = neighbours.neighbour_graph(closest)
    smoothed = neighbours.smooth(points, graph, steps=min(MAX_SMOOTHING, links - 1))
    tree = graph_link(smoothed, graph, sizes)
    tree = tree._replace(heights=tree.heights / natural_height(tree, points, graph, sizes))
    natural = branch_sizes(tree.merges[tree.heights <= DEFAULT_HEIGHT], utterances)
    return balanced(tree, utterances, natural)
