"""Placing appended families beside a frozen tree, each with the old family most like it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from sayso_clusterer.describe import NamedCluster
from sayso_clusterer.tree import Tree
from sayso_clusterer.typicality import EXAMPLES, CompactVectors
from sayso_core.neighbours import Rows

# A smaller tree is built again in a few seconds. Past the share, a new intent could be large
# enough to deserve a cluster, which placing never makes.
MIN_FAMILIES = 20_000
MAX_PLACED_SHARE = 0.05
# On 8,000 training rows of BANKING77 and of CLINC150, this places 99.6% and 92% of the families
# of known intents, and leaves out 2% and 76% of those of withheld ones.
MIN_COSINE = 0.6
NO_HOST = -1
ROWS_A_BLOCK = 2048


def is_worth_keeping(built_on: int, families: int) -> bool:
    return built_on >= MIN_FAMILIES and families - built_on <= MAX_PLACED_SHARE * built_on


def hosts_of(vectors: CompactVectors, old: int) -> Rows:
    """For each row after the `old` ones the nearest of those, or `NO_HOST` if none is near."""
    new = vectors[old:]
    hosts, best = np.full(len(new), NO_HOST), np.full(len(new), MIN_COSINE, np.float32)
    for start in range(0, old, ROWS_A_BLOCK):
        cosines = new @ vectors[start : min(start + ROWS_A_BLOCK, old)].T
        nearer = np.flatnonzero(cosines.max(axis=1) > best)
        nearest = cosines[nearer].argmax(axis=1)
        hosts[nearer], best[nearer] = start + nearest, cosines[nearer, nearest]
    return hosts


def extended_tree(tree: Tree, hosts: Rows) -> Tree:
    """A new family shares its host's leaf. One without a host is a leaf that is never merged."""
    own_leaves = tree.leaf_of.max() + np.cumsum(hosts == NO_HOST)
    leaves = np.where(hosts == NO_HOST, own_leaves, tree.leaf_of[hosts])
    return tree._replace(leaf_of=np.concatenate([tree.leaf_of, leaves]).astype(np.int32))


def extended_cut(
    clusters: Sequence[NamedCluster], hosts: Rows, ids: NDArray[np.int32], sizes: NDArray[np.int64]
) -> list[NamedCluster]:
    """The same clusters, names and marks, with the new families, which are the last of `ids`."""
    if not clusters[-1].other:
        clusters = [*clusters, NamedCluster("other", True, False, 0, ids[:0], ids[:0])]
    old = len(ids) - len(hosts)
    place = np.full(ids[-1] + 1, len(clusters) - 1)
    for number, cluster in enumerate(clusters):
        place[cluster.family_ids] = number
    place[ids[old:][hosts != NO_HOST]] = place[ids[hosts[hosts != NO_HOST]]]
    totals, joined = np.bincount(place[ids], sizes, len(clusters)), place[ids[old:]]
    grown = []
    for number, cluster in enumerate(clusters):
        members = np.append(cluster.family_ids, ids[old:][joined == number])
        examples = cluster.example_ids if len(cluster.example_ids) else members[:EXAMPLES]
        grown.append(
            cluster._replace(
                utterances=int(totals[number]), family_ids=members, example_ids=examples
            )
        )
    return sorted((c for c in grown if c.utterances), key=lambda c: (c.other, -c.utterances))
