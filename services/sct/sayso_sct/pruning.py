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
PENALTIES = (0.0, 0.4, 0.6, 0.8, 1.0, 1.5, 2.0, 3.0, 5.0, 8.0, 16.0, 32.0)
TOLERANCE = 0.25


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
        pruned = _subtree(grown, _worth_asking(grown, _errors(grown, pruning), 0.0))
        if rounds and len(pruned.parent) <= len(nodes.parent):
            return nodes
        nodes, rounds = pruned, rounds + 1


def grow_and_prune_by_cost(sample: Sample, fold: Ints, stump: Nodes) -> Nodes:
    """Breiman's pruning, at the highest penalty that cross-validates about as well as the best."""
    unit = float(np.median(sample.weights))
    missed = np.zeros(len(PENALTIES))
    folds = np.unique(fold)
    for number in folds if len(folds) > 1 else ():
        training, held_out = (
            sample.take(np.flatnonzero(m)) for m in (fold != number, fold == number)
        )
        grown = grow(training, stump, choosing_for(training, paper=False))
        errors, tested = _errors(grown, training), _errors(grown, held_out)
        for index, penalty in enumerate(PENALTIES):
            asks = _worth_asking(grown, errors, penalty * unit)
            missed[index] += tested[_reached(grown, asks) & ~asks].sum() / unit
    # Where no question ever helped, each fold's tree was blind to its rare classes. That is no
    # evidence against the questions that the whole sample supports.
    close = missed <= missed.min() + TOLERANCE * np.sqrt(missed.min())
    penalty = 0.0 if close.all() else PENALTIES[np.flatnonzero(close)[-1]]
    grown = grow(sample, stump, choosing_for(sample, paper=False))
    return _subtree(grown, _worth_asking(grown, _errors(grown, sample), penalty * unit))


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
def _worth_asking(nodes: Nodes, errors: Doubles, penalty: float) -> NDArray[np.bool_]:
    """Which nodes ask, in the smallest tree of least errors + penalty * questions."""
    cost, asks = errors.copy(), np.zeros(len(errors), np.bool_)
    for node in range(len(errors) - 1, -1, -1):
        if nodes.yes[node] >= 0:
            below = cost[nodes.yes[node]] + cost[nodes.no[node]] + penalty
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
