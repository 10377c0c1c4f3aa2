"""Grows a tree until its leaves are pure or no question helps."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import ArrayLike
from scipy import sparse

from sayso_sct.coding import Coded, Corpus, Ints
from sayso_sct.matching import (
    ANYWHERE,
    FORMS,
    MAX_ELEMENTS,
    Nodes,
    extend_structure,
    find_leaves,
    scratch_for,
    start_structure,
)
from sayso_sct.splitting import Choosing, Doubles, Table, best_question, list_questions, tabulate

# The figures below are from cross-validation on the training files of BANKING77, CLINC150 and ATIS.
LARGEST_SET = 16
# A term joins a set if that gains this share of what asking for it next would: so its sentences are
# like the set's. Lower shares give smaller trees, and below 0.5 they cost a point.
SET_SHARE = 0.65
# The sentences that it must bring. With the default's many terms, one alone is too often chance.
SET_SUPPORT, PAPER_SET_SUPPORT = 2, 1
# Weighing gains by merit adds 2 to 3 points where types are many. Powers of 0.3 to 0.5 are alike.
MERIT_POWER = 0.4
# Sentences that are taken to say nothing, so that a word seen once has little merit.
MERIT_PRIOR = 2.0
# For w, w+, +w, +w+ and anywhere. A type depends on which words there are more than on where.
TYPE_FORM_BIAS = (0.8, 0.8, 0.8, 0.8, 1.0)
# A role depends on the words beside the target. This adds 0.3 to 3 points, with fewer nodes.
ROLE_FORM_BIAS = (1.0, 1.0, 1.0, 0.5, 0.3)


@dataclass(frozen=True)
class Sample:
    """Sentences of a corpus, each with a class and a weight. A sentence may occur twice."""

    corpus: Corpus
    rows: Ints
    classes: Ints
    weights: Ints  # at least 1
    groups: Ints  # clone families

    @classmethod
    def of(
        cls,
        corpus: Corpus,
        rows: ArrayLike,
        classes: ArrayLike,
        weights: ArrayLike,
        groups: ArrayLike,
    ) -> "Sample":
        """With every array in the one type that the kernels are compiled for."""
        return cls(corpus, *(np.array(a, np.int64) for a in (rows, classes, weights, groups)))

    def take(self, items: Ints) -> "Sample":
        rows, classes, weights = self.rows[items], self.classes[items], self.weights[items]
        return Sample(self.corpus, rows, classes, weights, self.groups[items])

    def leaves(self, nodes: Nodes) -> Ints:
        return find_leaves(self.corpus.coded, self.rows, nodes, self.corpus.has_target)


def blank_nodes(count: int, largest_set: int) -> Nodes:
    parent, yes, no, form, gap, label = np.full((6, count), -1, np.int64)
    return Nodes(parent, yes, no, form, gap, np.full((count, largest_set), -1, np.int64), label)


def choosing_for(sample: Sample, *, paper: bool) -> Choosing:
    """A term's merit is how well it predicts the class over the whole sample.

    Deep in a tree many terms split the few sentences there equally well, most of them by chance.
    The paper's method uses merit only to break ties, and the default also weighs gains by it.
    """
    corpus = sample.corpus
    shape = (sample.classes.max() + 1, corpus.presence.shape[0])
    members = sparse.csr_array((np.ones(len(sample.rows)), (sample.classes, sample.rows)), shape)
    counts = members @ corpus.presence
    sizes = np.maximum(members.sum(axis=1), 1)
    # Each class counts alike, or every common word would seem to predict the commonest class.
    rates = sparse.diags_array(1 / sizes) @ counts
    found, purity = counts.sum(axis=0), rates.power(2).sum(axis=0)
    purity /= np.maximum(rates.sum(axis=0) ** 2, np.finfo(float).tiny)
    merit = purity * found / (found + MERIT_PRIOR)
    if paper:
        bias = np.ones((len(merit), FORMS))
    elif corpus.has_target:
        bias = np.where(corpus.in_gap[:, None], ROLE_FORM_BIAS, 1.0)
    else:
        bias = np.outer(merit**MERIT_POWER, TYPE_FORM_BIAS)
    support = PAPER_SET_SUPPORT if paper else SET_SUPPORT
    return Choosing(corpus.in_gap, corpus.anywhere, merit, bias, support, SET_SHARE)


def grow(sample: Sample, stump: Nodes, choosing: Choosing) -> Nodes:
    """`stump`, with its leaves grown out on `sample`. Its questions and labels stay as they are."""
    count = len(stump.parent)
    nodes = blank_nodes(count + 2 * len(sample.rows), stump.terms.shape[1])
    for array, known in zip(nodes, stump, strict=True):
        array[:count] = known
    leaves = sample.leaves(stump)
    order = np.lexsort((sample.classes, leaves))
    bounds = np.searchsorted(leaves[order], np.arange(count + 1))
    items = np.stack([sample.rows, sample.classes, sample.weights], axis=1)[order]
    corpus = sample.corpus
    count = _grow(corpus.coded, items, bounds, nodes, corpus.has_target, choosing)
    return Nodes(*(array[:count] for array in nodes))


@njit(cache=True, nogil=True)
def _grow(
    coded: Coded, items: Ints, bounds: Ints, nodes: Nodes, has_target: bool, choosing: Choosing
) -> int:
    """Grow each node on its `bounds` of the (row, class, weight) items, and count the nodes."""
    count, scratch = len(bounds) - 1, scratch_for(coded)
    class_count = items[:, 1].max() + 1
    pending = [(node, bounds[node], bounds[node + 1]) for node in range(count)]
    while pending:
        node, start, end = pending.pop()
        if start == end:
            continue
        rows, classes = np.zeros(end - start, np.int64), np.zeros(end - start, np.int64)
        weights, totals = np.zeros(end - start, np.float64), np.zeros(class_count, np.float64)
        for item in range(end - start):
            rows[item], classes[item] = items[start + item, 0], items[start + item, 1]
            weights[item] = items[start + item, 2]
            totals[classes[item]] += weights[item]
        if nodes.label[node] < 0:
            nodes.label[node] = totals.argmax()
        if classes[0] == classes[-1]:
            continue
        size = _structure_at(nodes, node, has_target, scratch.structure)
        questions = list_questions(coded, rows, nodes, size, scratch, choosing)
        table = tabulate(questions, classes, weights)
        goes_to, grown = _grow_chain(table, classes, weights, totals, nodes, node, count, choosing)
        # A counting sort by child, which keeps each child's items in order of class.
        places = np.zeros(grown - count + 1, np.int64)
        for child in goes_to:
            if child >= 0:
                places[child - count] += 1
        for child in range(count, grown):
            pending.append((child, start, start + places[child - count]))
            places[child - count], start = start, start + places[child - count]
        for item, child in enumerate(goes_to):
            if child >= 0:
                at = places[child - count]
                items[at, 0], items[at, 1], items[at, 2] = rows[item], classes[item], weights[item]
                places[child - count] += 1
        count = grown
    return count


@njit(cache=True, nogil=True)
def _structure_at(nodes: Nodes, node: int, has_target: bool, structure: Ints) -> int:
    """Write the structure that is known at `node`, and return the number of its elements."""
    affirmed = [0][:0]
    while nodes.parent[node] >= 0:
        child, node = node, nodes.parent[node]
        if nodes.yes[node] == child and nodes.form[node] != ANYWHERE:
            affirmed.append(node)
    size = start_structure(structure, has_target)
    while affirmed:
        size = extend_structure(structure, size, nodes, affirmed.pop())
    return size


@njit(cache=True, nogil=True)
def _grow_chain(
    table: Table,
    classes: Ints,
    weights: Doubles,
    totals: Doubles,
    nodes: Nodes,
    node: int,
    count: int,
    choosing: Choosing,
) -> tuple[Ints, int]:
    """Split `node`, then its no child, and so on.

    Returns the yes child that each item went to, or -1, and the new number of nodes.
    """
    goes_to = np.full(len(classes), -1, np.int64)
    while True:
        taken, place = np.zeros(len(totals), np.float64), np.int64(-1)
        for member in range(nodes.terms.shape[1]):
            question = best_question(table, totals, taken, place, choosing)
            if question < 0:
                break
            place, nodes.terms[node, member] = table.place[question], table.term[question]
            for at in range(table.item_starts[question], table.item_starts[question + 1]):
                item = table.items[at]
                if goes_to[item] >= 0:
                    continue
                goes_to[item] = count
                totals[classes[item]] -= weights[item]
                taken[classes[item]] += weights[item]
                for entry in range(table.entry_starts[item], table.entry_starts[item + 1]):
                    table.cell_weight[table.entry_cell[entry]] -= weights[item]
                    table.weight[table.entry_question[entry]] -= weights[item]
                    table.support[table.entry_question[entry]] -= 1
        if place < 0:
            return goes_to, count
        nodes.form[node], nodes.gap[node] = place // MAX_ELEMENTS, place % MAX_ELEMENTS
        nodes.yes[node], nodes.no[node] = count, count + 1
        nodes.parent[count] = nodes.parent[count + 1] = node
        nodes.label[count + 1] = totals.argmax()
        node, count = count + 1, count + 2
