"""The two ways to a tree of the right size: the paper's, and cost-complexity pruning."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_sct.coding import Ints
from sayso_sct.growing import Sample, choosing_for, grow
from sayso_sct.matching import Nodes
from sayso_sct.splitting import Doubles

PENALTY_FOLDS = 4
# The training errors that a question must save, in sentences of typical weight.
PENALTIES = (0.0, 0.3, *np.geomspace(0.5, 2, 16), 3.0, 5.0, 8.0, 16.0, 32.0, np.inf)
# A smaller tree may cross-validate this much worse than the best. On ATIS that halves the tree for
# 0.3 points. The second bound protects a rare type, whose few errors all look like noise.
STANDARD_ERRORS = 1.5
SAVING_GIVEN_UP = 0.1


def deal(sample: Sample, parts: int, seed: int) -> Ints:
    """A part for each item. Families stay whole, and those of each class go round in turn."""
    _, first, family, _ = np.unique_all(sample.groups)
    order = np.lexsort((np.random.default_rng(seed).permutation(len(first)), sample.classes[first]))
    return (np.argsort(order) % parts)[family]


def grow_and_prune_in_turn(sample: Sample, half: Ints, stump: Nodes) -> Nodes:
    """Gelfand, Ravishankar and Delp: grow on one half, prune on the other, swap, until stable.

    `half` is 0 or 1 for each item. Each round grows from the last one's leaves.
    """
    halves = [sample.take(np.flatnonzero(half == side)) for side in (0, 1)]
    if not all(len(side.rows) for side in halves):
        return stump
    turns = [(a, b, choosing_for(a, paper=True)) for a, b in (halves, halves[::-1])]
    nodes, rounds = stump, 0
    while True:
        growing, pruning, choosing = turns[rounds % 2]
        grown = grow(growing, nodes, choosing)
        free = np.zeros(len(grown.parent))
        pruned = _subtree(grown, _worth_asking(grown, _errors(grown, pruning), free))
        if rounds and len(pruned.parent) <= len(nodes.parent):
            return nodes
        nodes, rounds = pruned, rounds + 1


def grow_and_prune_by_cost(sample: Sample, fold: Ints, stump: Nodes) -> tuple[Nodes, float]:
    """Breiman's pruning, at the highest penalty that cross-validates about as well as the best.

    Returns the tree, and the share of the sample that the folds got wrong at that penalty.
    """
    unit = float(np.median(sample.weights))
    missed = np.zeros(len(PENALTIES))
    folds = np.unique(fold)
    for number in folds if len(folds) > 1 else ():
        grown, errors, prices = _priced_tree(sample.take(np.flatnonzero(fold != number)), stump)
        tested = _errors(grown, sample.take(np.flatnonzero(fold == number)))
        for index, penalty in enumerate(PENALTIES):
            asks = _worth_asking(grown, errors, penalty * unit * prices)
            missed[index] += tested[_reached(grown, asks) & ~asks].sum() / unit
    grown, errors, prices = _priced_tree(sample, stump)
    chosen = _chosen_penalty(missed)
    pruned = _subtree(grown, _worth_asking(grown, errors, PENALTIES[chosen] * unit * prices))
    return pruned, missed[chosen] * unit / sample.weights.sum()


def _priced_tree(sample: Sample, stump: Nodes) -> tuple[Nodes, Doubles, Doubles]:
    """A full tree, each node's training errors, and what its question costs at a penalty of 1.

    At equal prices, all the questions that save one error would go together: half of the tree.
    Priced by merit they go gradually, the likeliest accidents first.
    """
    choosing = choosing_for(sample, paper=False)
    grown = grow(sample, stump, choosing)
    return grown, _errors(grown, sample), 1.5 - choosing.merit[grown.terms[:, 0]]


def _chosen_penalty(missed: Doubles) -> int:
    """Its place in PENALTIES, from the held-out errors at each."""
    least, saved = missed.min(), missed[-1] - missed.min()
    if missed[0] == missed[-1] == least:
        # The folds cannot tell, as when types have one example each. Keep what was taught.
        return 0
    slack = min(STANDARD_ERRORS * np.sqrt(least), SAVING_GIVEN_UP * saved)
    return int(np.flatnonzero(missed <= least + slack)[-1])


def _errors(nodes: Nodes, sample: Sample) -> Doubles:
    """For each node, the weight of the sample that it would get wrong as a leaf."""
    return _count_errors(nodes, sample.leaves(nodes), sample.classes, sample.weights)


def _subtree(nodes: Nodes, asks: NDArray[np.bool_]) -> Nodes:
    kept = _reached(nodes, asks)
    number = np.append(np.cumsum(kept) - 1, -1)
    yes, no = (number[np.where(asks, child, -1)[kept]] for child in (nodes.yes, nodes.no))
    terms = np.where(asks[kept, None], nodes.terms[kept], -1)
    parent = number[nodes.parent[kept]]
    return Nodes(parent, yes, no, nodes.form[kept], nodes.gap[kept], terms, nodes.label[kept])


@njit(cache=True, nogil=True)
def _count_errors(nodes: Nodes, leaves: Ints, classes: Ints, weights: Ints) -> Doubles:
    errors = np.zeros(len(nodes.parent), np.float64)
    for item, node in enumerate(leaves):
        while node >= 0:
            if nodes.label[node] != classes[item]:
                errors[node] += weights[item]
            node = nodes.parent[node]
    return errors


@njit(cache=True, nogil=True)
def _worth_asking(nodes: Nodes, errors: Doubles, prices: Doubles) -> NDArray[np.bool_]:
    """Which nodes ask, in the smallest tree whose errors and prices add up to least."""
    cost, asks = errors.copy(), np.zeros(len(errors), np.bool_)
    for node in range(len(errors) - 1, -1, -1):
        if nodes.yes[node] >= 0:
            below = cost[nodes.yes[node]] + cost[nodes.no[node]] + prices[node]
            if below < cost[node] - 1e-9:
                cost[node], asks[node] = below, True
    return asks


@njit(cache=True, nogil=True)
def _reached(nodes: Nodes, asks: NDArray[np.bool_]) -> NDArray[np.bool_]:
    reached = asks.copy()
    reached[0] = True
    for node in range(1, len(asks)):
        reached[node] = reached[nodes.parent[node]] and asks[nodes.parent[node]]
    return reached
