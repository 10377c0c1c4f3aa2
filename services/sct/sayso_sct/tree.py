"""A grown tree as a value: its questions, its leaves, and the answers that it gives."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from sayso_core.bounds import check_fit
from sayso_core.examples import Floats
from sayso_sct.coding import Ints, Symbols, encode
from sayso_sct.growing import Sample, blank_nodes
from sayso_sct.matching import ANYWHERE, MAX_ELEMENTS, Nodes, find_leaves
from sayso_sct.patterns import Question, Structure, Terms, first_structure, places
from sayso_sct.sentence import TARGET, terms_of


@dataclass(frozen=True, slots=True)
class Leaf:
    """The classes of the training sentences that ended here, and how many there were of each."""

    classes: tuple[int, ...]
    counts: tuple[int, ...]


@dataclass(frozen=True, slots=True)
class Step:
    node: int
    question: str
    answer: bool


class Shape(NamedTuple):
    """For each node: its parent or -1, where its subtree ends, and the structure known there."""

    parent: list[int]
    end: list[int]
    known: list[Structure]


@dataclass(frozen=True)
class Tree:
    """Nodes in one flat list: a question, then its yes subtree, then its no subtree."""

    nodes: tuple[Question | Leaf, ...]
    classes: int
    has_target: bool
    doubt: float = 0.0  # imagined sentences at each leaf, spread evenly over the classes

    @classmethod
    def from_grown(cls, grown: Nodes, sample: Sample, classes: int) -> Self:
        """With leaves counted on the whole of `sample`."""
        pairs, pair_of = np.unique_inverse(sample.leaves(grown) * classes + sample.classes)
        counts = np.bincount(pair_of, sample.weights).astype(int).tolist()
        labels = (pairs % classes).tolist()
        bounds = np.searchsorted(pairs // classes, np.arange(len(grown.parent) + 1)).tolist()
        _, yes, no, form, gap, members, _ = (array.tolist() for array in grown)
        nodes: list[Question | Leaf] = []
        pending = [0]
        while pending:
            node = pending.pop()
            if yes[node] < 0:
                own = slice(bounds[node], bounds[node + 1])
                nodes.append(Leaf(tuple(labels[own]), tuple(counts[own])))
            else:
                terms = tuple(sample.corpus.terms[term] for term in members[node] if term >= 0)
                nodes.append(Question(form[node], gap[node], terms))
                pending += no[node], yes[node]
        return cls(tuple(nodes), classes, sample.corpus.has_target)

    @cached_property
    def shape(self) -> Shape:
        parent, known = [], []
        pending = [(-1, first_structure(self.has_target))]
        for number, node in enumerate(self.nodes):
            check_fit(bool(pending))
            above, structure = pending.pop()
            parent.append(above)
            known.append(structure)
            if isinstance(node, Question):
                after = node.after_yes(structure)
                check_fit(_can_ask(node, structure) and len(after) <= MAX_ELEMENTS)
                pending += (number, structure), (number, after)
        check_fit(not pending)
        end = list(range(1, len(self.nodes) + 1))
        for number in range(len(self.nodes) - 1, 0, -1):
            end[parent[number]] = max(end[parent[number]], end[number])
        return Shape(parent, end, known)

    @cached_property
    def steps(self) -> dict[int, Step]:
        """For each node but the root, the question and answer that lead to it."""
        steps = {}
        for number, node in enumerate(self.nodes):
            if isinstance(node, Question):
                wording = node.wording(self.shape.known[number])
                steps[number + 1] = Step(number, wording, True)
                steps[self.no_child(number)] = Step(number, wording, False)
        return steps

    def no_child(self, node: int) -> int:
        return self.shape.end[node + 1]

    def path(self, leaf: int) -> tuple[Step, ...]:
        steps = []
        while leaf:
            steps.append(self.steps[leaf])
            leaf = steps[-1].node
        return tuple(reversed(steps))

    def found_anywhere(self, leaf: int) -> list[Terms]:
        """What a sentence at `leaf` is known to hold, beside its structure."""
        affirmed = (self.nodes[step.node] for step in self.path(leaf) if step.answer)
        return [q.terms for q in affirmed if isinstance(q, Question) and q.form == ANYWHERE]

    def matched(self, leaf: int, symbols: Symbols) -> list[int]:
        """The places of the symbols that gave a yes, in a sentence that reaches `leaf`."""
        found = set(places(self.shape.known[leaf], symbols))
        wanted = {term for terms in self.found_anywhere(leaf) for term in terms}
        found.update(at for at, s in enumerate(symbols) if not wanted.isdisjoint(terms_of(s)))
        return sorted(found)

    def probabilities(self, leaves: Ints) -> Floats:
        """(leaves, classes): a leaf's counts, the doubt, and one sentence like its parent's.

        So a small leaf is less sure, its majority still wins, and related classes come next.
        """
        distinct, inverse = np.unique_inverse(leaves)
        table = np.empty((len(distinct), self.classes), np.float32)
        for row, leaf in enumerate(distinct.tolist()):
            own, around = self._counts(leaf), self._counts(max(self.shape.parent[leaf], 0))
            imagined = around / max(around.sum(), 1) + self.doubt / self.classes
            table[row] = (own + imagined) / (own.sum() + 1 + self.doubt)
        return table[inverse]

    def as_arrays(self, numbers: Mapping[str, int]) -> Nodes:
        questions = {n: q for n, q in enumerate(self.nodes) if isinstance(q, Question)}
        largest = max((len(question.terms) for question in questions.values()), default=1)
        nodes = blank_nodes(len(self.nodes), largest)
        nodes.parent[:] = self.shape.parent
        for number, question in questions.items():
            nodes.yes[number], nodes.no[number] = number + 1, self.no_child(number)
            nodes.form[number], nodes.gap[number] = question.form, question.gap
            nodes.terms[number, : len(question.terms)] = [numbers[t] for t in question.terms]
        return nodes

    def _counts(self, node: int) -> Ints:
        starts, classes, counts = self._leaf_counts
        below = slice(starts[node], starts[self.shape.end[node]])
        return np.bincount(classes[below], counts[below], self.classes)

    @cached_property
    def _leaf_counts(self) -> tuple[Ints, Ints, Ints]:
        leaves = [node if isinstance(node, Leaf) else Leaf((), ()) for node in self.nodes]
        return (
            np.cumsum([0, *(len(leaf.classes) for leaf in leaves)]),
            np.array([label for leaf in leaves for label in leaf.classes], np.int64),
            np.array([count for leaf in leaves for count in leaf.counts], np.int64),
        )


def _can_ask(question: Question, known: Structure) -> bool:
    is_gap = 0 <= question.gap < len(known) and not known[question.gap]
    is_placed = question.form == ANYWHERE or (0 <= question.form < ANYWHERE and is_gap)
    return is_placed and bool(question.terms)


class Router:
    """Finds sentences' leaves in several trees, reading each once. Threads may share it."""

    def __init__(self, trees: Sequence[Tree]) -> None:
        questions = (node for tree in trees for node in tree.nodes if isinstance(node, Question))
        terms = dict.fromkeys([TARGET, *(term for q in questions for term in q.terms)])
        self._numbers = {term: number for number, term in enumerate(terms)}
        self._trees = [(tree.as_arrays(self._numbers), tree.has_target) for tree in trees]

    def leaves(self, sentences: Sequence[Symbols]) -> list[Ints]:
        """For each tree, the leaf of each sentence."""
        coded, rows = encode(sentences, self._numbers), np.arange(len(sentences))
        return [find_leaves(coded, rows, nodes, has_target) for nodes, has_target in self._trees]

    def leaves_in(self, tree: int, sentences: Sequence[Symbols]) -> Ints:
        """The leaf of each sentence in one of the trees."""
        nodes, has_target = self._trees[tree]
        coded, rows = encode(sentences, self._numbers), np.arange(len(sentences))
        return find_leaves(coded, rows, nodes, has_target)
