"""Which families of some traffic a model does not cover, in groups.

A model declines only a fifth to a half of an intent that it never learned, and routes the rest to
types that sound alike. So all of the traffic is clustered, and each small cluster is judged as a
whole. It is new if its families are nearer to each other than to anything that the model learned
from, and the model is unsure of them. Averaged over a cluster, either sign is far clearer than it
is for one utterance, and the first holds even for a model that is sure of everything.

The constants were chosen together, with intents withheld from each kind of model, on CLINC150's
validation file and on splits of the training files of BANKING77, CLINC150 and MultiDoGO and of the
DSTC11 banking turns.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.cluster.hierarchy import fcluster, linkage

from sayso_clusterer.tree import OTHER, Tree, cut, members_of
from sayso_core.examples import BLOCK_CELLS, Floats, Mask
from sayso_core.neighbours import Rows, Vectors, group_sums, serial_blas, unit_rows

# Heights in a semantic tree. Clusters are judged where they are too small to mix a new intent with
# a known one, and joined somewhat below the height of whole intents, to keep the groups pure.
JUDGED_HEIGHT = 0.1
JOINED_HEIGHT = 0.8
# Those heights are relative to the traffic, and would divide a few sentences on a single subject.
# So few are linked by their mean cosine distance instead.
FEW_FAMILIES = 40
FEW_DISTANCES = (0.5, 0.7)
MIN_FAMILIES = 3  # of a cluster, to be judged as a whole
MIN_UTTERANCES = 3  # of a group
NEAREST = 3  # learned rows, whose mean cosine says how near a cluster is to what is known
CANDIDATES = 30  # learned rows near a cluster's centre, with which its families are compared
MAX_MARGIN = 0.3  # more confidence than this is no further evidence: a tree has it for anything
MIN_NOVELTY = -0.2  # -0.15 does as well for hybrid models, and finds fewer intents for the others


@serial_blas()
def uncovered_groups(
    tree: Tree,
    vectors: Vectors,
    counts: NDArray[np.integer],
    margins: Floats,
    declined: Mask,
    learned: Vectors,
) -> NDArray[np.int32]:
    """Each family's group, where 0 has the most utterances, or `OTHER`.

    `tree` is the families' semantic tree, and `margins` are the model's confidences less its
    threshold. `learned` has the unit vectors of training rows. The declined families of a known
    intent make a group of their own, apart from any new intent beside them.
    """
    fine, joined = _levels(tree, vectors, counts)
    # Clusters too small to judge are pooled with their neighbours.
    pooled = np.where(np.bincount(fine)[fine] < MIN_FAMILIES, -1 - joined, fine)
    clusters = np.unique_inverse(pooled).inverse_indices.astype(np.int32)
    new = _new_families(clusters, vectors, margins, declined, learned)
    rows = np.flatnonzero(new | declined)
    group_of = np.unique_inverse(2 * joined[rows] + new[rows]).inverse_indices
    sizes = np.bincount(group_of, counts[rows])
    ranks = np.argsort(np.argsort(-sizes, kind="stable"))
    groups = np.full(len(vectors), OTHER, np.int32)
    groups[rows] = np.where(sizes >= MIN_UTTERANCES, ranks, OTHER)[group_of]
    return groups


def _levels(tree: Tree, vectors: Vectors, counts: NDArray[np.integer]) -> list[NDArray[np.int32]]:
    """Each family's cluster where clusters are judged, and where they are joined."""
    if 1 < len(vectors) < FEW_FAMILIES:
        merges = linkage(vectors, "average", "cosine")
        return [fcluster(merges, distance, "distance") - 1 for distance in FEW_DISTANCES]
    return [cut(tree, counts, height=each, min_size=1) for each in (JUDGED_HEIGHT, JOINED_HEIGHT)]


def _new_families(
    clusters: NDArray[np.int32], vectors: Vectors, margins: Floats, declined: Mask, learned: Vectors
) -> Mask:
    """The families of new clusters, less the routed ones that a learned row explains better."""
    new = np.zeros(len(vectors), bool)
    if not len(learned):
        return new
    members = members_of(clusters)
    sums = group_sums(vectors, clusters)
    judged = np.flatnonzero(np.bincount(clusters) >= MIN_FAMILIES)
    nearest, cosines = _nearest_learned(unit_rows(sums[judged]), learned)
    for cluster, candidates, closeness in zip(judged, nearest, cosines, strict=True):
        rows = members[cluster]
        points = vectors[rows]
        cohesion = np.einsum("ij,ij->i", points, unit_rows(sums[cluster] - points))
        apartness = cohesion.mean() - closeness[:NEAREST].mean()
        if apartness - np.minimum(margins[rows], MAX_MARGIN).mean() > MIN_NOVELTY:
            new[rows] = declined[rows] | (cohesion > (points @ learned[candidates].T).max(axis=1))
    return new


def _nearest_learned(centres: Vectors, learned: Vectors) -> tuple[Rows, Floats]:
    """For each centre, up to CANDIDATES learned rows and their cosines, nearest first."""
    k = min(CANDIDATES, len(learned))
    rows, cosines = np.empty((len(centres), k), np.intp), np.empty((len(centres), k), np.float32)
    step = max(1, BLOCK_CELLS // len(learned))
    for start in range(0, len(centres), step):
        block = slice(start, start + step)
        products = centres[block] @ learned.T
        rows[block] = np.argpartition(products, -k, axis=1)[:, -k:]
        cosines[block] = np.take_along_axis(products, rows[block], axis=1)
    order = np.argsort(-cosines, axis=1)
    return np.take_along_axis(rows, order, axis=1), np.take_along_axis(cosines, order, axis=1)
