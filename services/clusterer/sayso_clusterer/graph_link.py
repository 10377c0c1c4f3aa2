"""Agglomeration along the links of a neighbour graph, cheapest merge first.

Merging linked groups A and B costs

    mean cosine distance(A, B) x size(A, B) ** SIZE_POWER / bond(A, B) ** BOND_POWER

where size is the harmonic mean of their sizes, and bond is the share of the less linked group's
links that lead to the other. Distance alone would be average link, which leaves strays unattached
and joins intents that are alike but have nothing between them, such as changing an address and
changing an email. A mean cosine is the dot product of two mean vectors, so time and memory grow
with the links and not with the pairs of rows.
"""

import heapq
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray
from scipy import sparse

from sayso_clusterer.tree import Tree, components, root
from sayso_core.neighbours import Vectors, group_sums, nearest, neighbour_graph

# Against average link, these gain 1 point of purity and 2 of accuracy on the development corpora.
SIZE_POWER = 0.3
BOND_POWER = 0.5
MIN_DISTANCE = 1e-6
# A group with more neighbours than this looks for a partner again only when costs have risen by
# HUB_PATIENCE, or a hub that absorbs rows one by one would take quadratic time. Its smaller
# neighbours still find it meanwhile.
HUB_LINKS = 500
HUB_PATIENCE = 1.03
BRIDGES = 8
BRIDGE_WEIGHT = 1e-3
END = -1


class _Groups(NamedTuple):
    """A union-find forest. The other arrays hold for its roots."""

    parent: NDArray[np.int32]
    sums: Vectors  # of the members' vectors times their sizes
    sizes: NDArray[np.float32]
    volumes: NDArray[np.float32]  # the weight of all the members' links


class _Links(NamedTuple):
    """Each group's links as a linked list, so that a merge joins two lists at no cost."""

    first: NDArray[np.int32]  # (groups,)
    last: NDArray[np.int32]  # (groups,)
    following: NDArray[np.int32]  # (links,)
    targets: NDArray[np.int32]  # (links,), any member of the other group
    weights: NDArray[np.float32]  # (links,)
    link_to: NDArray[np.int32]  # (groups,), scratch space that is all END between scans


def graph_link(vectors: Vectors, graph: sparse.csr_array, sizes: NDArray[np.float32]) -> Tree:
    """The complete tree over unit `vectors` of these `sizes`, one leaf a row.

    `graph` is symmetric and gives each row a link. A height is the highest cost so far. Islands
    of the graph are merged last, along weak links to the islands most like them.
    """
    leaves = members = np.arange(len(vectors), dtype=np.int32)
    sums, volumes = vectors * sizes[:, None], graph.sum(axis=1)
    merges, costs = [np.empty((0, 2), np.int32)], [np.empty(0)]
    while len(members) > 1:
        groups = _Groups(leaves[: len(members)].copy(), sums.copy(), sizes.copy(), volumes.copy())
        pairs, cost = _agglomerate(groups, _linked_lists(graph))
        merges.append(members[pairs])
        costs.append(cost)

        island_of = components(pairs, len(members))
        members = members[np.unique(island_of, return_index=True)[1]]
        sums, sizes, volumes = (group_sums(part, island_of) for part in (sums, sizes, volumes))
        graph = BRIDGE_WEIGHT * neighbour_graph(nearest(sums / sizes[:, None], BRIDGES).rows)
    return Tree(leaves, np.concatenate(merges), np.maximum.accumulate(np.concatenate(costs)))


def _linked_lists(graph: sparse.csr_array) -> _Links:
    starts = graph.indptr.astype(np.int32)
    following = np.arange(1, graph.nnz + 1, dtype=np.int32)
    following[starts[1:] - 1] = END
    return _Links(
        starts[:-1],
        starts[1:] - 1,
        following,
        graph.indices.astype(np.int32),
        graph.data.astype(np.float32),
        np.full(graph.shape[0], END, np.int32),
    )


@njit(cache=True, nogil=True)
def _agglomerate(groups: _Groups, links: _Links) -> tuple[NDArray[np.int32], NDArray[np.float64]]:
    """Merge until no link is left, consuming both arguments. Returns the pairs and their costs.

    A group waits in the queue at the cost that it last saw. A link's cost changes only when one
    of its ends merges, and that end then looks again, so no cheaper link is overlooked.
    """
    count = len(groups.sizes)
    pairs = np.empty((count, 2), np.int32)
    costs = np.empty(count)
    due = np.zeros(count)  # an entry of the queue that disagrees with this is out of date
    neighbours = np.zeros(count, np.int32)  # when each group last looked
    queue = [(0.0, a) for a in range(count)]
    done, level = 0, 0.0
    while queue:
        waited, a = heapq.heappop(queue)
        if groups.parent[a] != a or waited != due[a]:
            continue
        b, cost, neighbours[a] = _cheapest_partner(groups, links, a)
        if b == END:
            continue
        if queue and cost > queue[0][0]:
            due[a] = cost
        else:
            pairs[done, 0], pairs[done, 1], costs[done] = a, b, cost
            done += 1
            level = max(level, cost)
            a, b = (a, b) if neighbours[a] >= neighbours[b] else (b, a)
            _absorb(groups, links, a, b)
            due[a] = 0.0
        if neighbours[a] > HUB_LINKS:
            due[a] = max(due[a], level * HUB_PATIENCE)
        heapq.heappush(queue, (due[a], a))
    return pairs[:done], costs[:done]


@njit(cache=True, nogil=True)
def _absorb(groups: _Groups, links: _Links, a: int, b: int) -> None:
    groups.parent[b] = a
    groups.sizes[a] += groups.sizes[b]
    groups.volumes[a] += groups.volumes[b]
    for d in range(groups.sums.shape[1]):
        groups.sums[a, d] += groups.sums[b, d]
    links.following[links.last[a]] = links.first[b]
    links.last[a] = links.last[b]


@njit(cache=True, nogil=True, fastmath={"reassoc", "contract"})
def _cheapest_partner(groups: _Groups, links: _Links, a: int) -> tuple[int, float, int]:
    """The partner (or END), its cost and the number of neighbours. Leaves one link to each."""
    parent, sums, sizes, volumes = groups
    first, last, following, targets, weights, link_to = links
    link, kept, neighbours = first[a], END, 0
    first[a] = END
    while link != END:
        b = root(parent, targets[link])
        if link_to[b] != END:
            weights[link_to[b]] += weights[link]
        elif b != a:
            if kept == END:
                first[a] = link
            else:
                following[kept] = link
            targets[link], link_to[b], kept = b, link, link
            neighbours += 1
        link = following[link]
    if kept != END:
        following[kept], last[a] = END, kept

    partner, cheapest = END, np.inf
    link = first[a]
    while link != END:
        b = targets[link]
        link_to[b] = END
        product = np.float32(0)
        for d in range(sums.shape[1]):
            product += sums[a, d] * sums[b, d]
        distance = max(1 - product / (sizes[a] * sizes[b]), MIN_DISTANCE)
        size = 2 * sizes[a] * sizes[b] / (sizes[a] + sizes[b])
        bond = weights[link] / min(volumes[a], volumes[b])
        cost = distance * size**SIZE_POWER / bond**BOND_POWER
        if cost < cheapest:
            partner, cheapest = b, cost
        link = following[link]
    return partner, cheapest, neighbours
