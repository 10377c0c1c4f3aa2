"""The default method: a tree of families by meaning, scaled so that one height suits any corpus.

Near-duplicate families count as one phrasing, and each phrasing is linked to its nearest few by
meaning and wording together. Averaging the vectors over those links draws the phrasings of one
intent together. A first, rough round of this shows what the corpus's words mean, and the tree is
built along the links of a second. The constants were chosen together on the training files of
BANKING77, CLINC150, MultiDoGO and ATIS, the DSTC11 banking turns, and samples of them with few,
small or very uneven intents.
"""

import math
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_clusterer.granularity import natural_height
from sayso_clusterer.graph_link import graph_link
from sayso_clusterer.near_duplicates import Phrasings, phrasings
from sayso_clusterer.term_meanings import term_meanings
from sayso_clusterer.tree import Tree, balanced, branch_sizes
from sayso_core import neighbours
from sayso_core.features import term_matrix
from sayso_core.neighbours import Vectors

DEFAULT_HEIGHT = 1.0
PHRASING_HEIGHT = 0.01  # only a cut below this parts near-duplicates

DIMENSIONS = 112  # as good as all 384, at under a third of the work
CANDIDATES = 24  # found by vector alone, then ranked with wording; 40 are no better
ROUGH_SEARCH = 512  # rows compared with each in the first round; 1,024 are no better
MEANINGS_WEIGHT = 0.4  # the mean length of what words add to a unit vector; 0.3 to 0.5 score alike
ENOUGH_PHRASINGS = 1000  # in fewer, a word is met too seldom, and that weight falls in proportion
WORDING_WEIGHT = 0.3  # of the TF-IDF cosine on words and pairs; 0.25 to 0.5 score alike
MAX_LINKS = 14  # 10 to 20 score alike
LINKS_POWER = 0.3  # the number of phrasings to this power is that of links, up to MAX_LINKS
MAX_SMOOTHING = 3  # steps; 2 to 4 score alike


def semantic_tree(
    vectors: Vectors,
    terms: Sequence[Sequence[str]],
    counts: NDArray[np.integer],
    emphasis: Vectors | None = None,
) -> Tree:
    """The complete tree of families with these unit vectors, terms and numbers of utterances.

    Each family is a leaf. Heights are relative to `DEFAULT_HEIGHT`, the level at which this
    corpus falls most clearly into clusters. Time and memory grow about linearly. `emphasis`
    is the encoder's matrix from `emphasis.py`; without it, the vectors are taken as they are.
    """
    leaves = np.arange(len(vectors), dtype=np.int32)
    if len(leaves) < 2:
        return Tree(leaves, np.empty((0, 2), np.int32), np.empty(0))
    found = phrasings(
        neighbours.Axes.of(vectors, DIMENSIONS, emphasis).components(vectors),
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
    """The tree whose leaves are two or more phrasings, with its natural height at 1.

    Changes their points.
    """
    points, wording = found.points, found.wording
    # Repetition makes a phrasing matter more, but "yes" must not outweigh a whole intent.
    sizes = (1 + np.log(utterances)).astype(np.float32)
    _add_term_meanings(points, wording)
    graph, smoothed = _linked(points, wording, neighbours.SEARCHED)
    tree = graph_link(smoothed, graph, sizes)
    tree = tree._replace(heights=tree.heights / natural_height(tree, points, graph, sizes))
    natural = branch_sizes(tree.merges[tree.heights <= DEFAULT_HEIGHT], utterances)
    return balanced(tree, utterances, natural)


def _add_term_meanings(points: Vectors, wording: sparse.csr_array) -> None:
    """Move each unit row, in place, towards what its words mean elsewhere in the corpus."""
    meanings = term_meanings(wording, _linked(points, wording, ROUGH_SEARCH)[1])
    if length := np.sqrt(np.einsum("ij,ij->i", meanings, meanings)).mean():
        meanings *= MEANINGS_WEIGHT * min(1, len(points) / ENOUGH_PHRASINGS) / length
        points += meanings
        neighbours.unit_rows(points)


def _linked(
    points: Vectors, wording: sparse.csr_array, searched: int
) -> tuple[sparse.csr_array, Vectors]:
    """The graph of nearest rows by meaning and wording, and the points averaged over it."""
    # A small corpus has small intents, which many links or steps would blur together.
    links = min(MAX_LINKS, math.ceil(len(points) ** LINKS_POWER))
    candidates = neighbours.nearest(points, CANDIDATES, searched=searched)
    closest = neighbours.rerank(candidates, wording, WORDING_WEIGHT).rows[:, :links]
    graph = neighbours.neighbour_graph(closest)
    return graph, neighbours.smooth(points, graph, steps=min(MAX_SMOOTHING, links - 1))
