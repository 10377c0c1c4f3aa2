"""The kernels against a naive grower and pruner, which try every question on every sentence."""

import json
import random
import re
from collections import Counter
from functools import cache

import numpy as np
import pytest

from sayso_sct.coding import corpus_of
from sayso_sct.export import Titled, to_regexes
from sayso_sct.growing import LARGEST_SET, Sample, blank_nodes, choosing_for, grow
from sayso_sct.matching import ANYWHERE, MAX_ELEMENTS
from sayso_sct.patterns import Question, first_structure, places
from sayso_sct.pruning import deal, grow_and_prune_in_turn
from sayso_sct.sentence import marked, parse, terms_of
from sayso_sct.splitting import NEGLIGIBLE
from sayso_sct.tree import Router, Tree

WORDS = ["a", "b", "card", "cards", "*", "<", "a.b", "$", "[x]"]
VARIANTS = pytest.mark.parametrize(
    ("paper", "largest", "has_target"),
    [(p, size, t) for p in (True, False) for size in (1, LARGEST_SET) for t in (False, True)],
)


def random_symbols(rng, has_target):
    length = rng.randint(has_target, 6)
    tokens = [(rng.choice(WORDS), at, at + 1) for at in range(length)]
    entities = [
        (rng.choice(["city", "day"]), rng.choice(["x", "y z"]), at, at + 1)
        for at in range(length)
        if rng.random() < 0.2 or (has_target and at == length // 2)
    ]
    sentence = parse("-" * length, tokens, entities)
    if has_target:
        return marked(sentence, length // 2, rng.sample(["fare", "a b"], rng.randint(0, 2)))
    return sentence.symbols


def random_sample(seed, paper, has_target):
    rng = random.Random(seed)
    sentences = [random_symbols(rng, has_target) for _ in range(30)]
    classes = [(("a" in s) + ("b" in s[:2]) + (rng.random() < 0.25)) % 3 for s in sentences]
    corpus = corpus_of(sentences, paper=paper, has_target=has_target)
    weights = [rng.choice([1, 1, 3]) for _ in sentences]
    return sentences, Sample.of(corpus, range(30), classes, weights, range(30))


@cache
def fits(structure, symbols):
    if not structure or not symbols:
        return not structure and not symbols
    if structure[0]:
        return bool({*structure[0]} & {*terms_of(symbols[0])}) and fits(structure[1:], symbols[1:])
    return any(fits(structure[1:], symbols[size:]) for size in range(1, len(symbols) + 1))


def says_yes(question, known, symbols):
    if question.form == ANYWHERE:
        return any(term in terms_of(symbol) for term in question.terms for symbol in symbols)
    return fits(question.after_yes(known), symbols)


class Naive:
    """A tree is (label,) or (label, question, yes, no). An item is (symbols, class, weight)."""

    def __init__(self, sentences, sample, paper, largest):
        columns = (sample.rows.tolist(), sample.classes.tolist(), sample.weights.tolist())
        self.items = [(sentences[row], c, w) for row, c, w in zip(*columns, strict=True)]
        self.terms, self.largest = sample.corpus.terms, largest
        self.choosing = choosing_for(sample, paper=paper)

    def grow(self, items, known, tree=None):
        if not items:
            return tree
        totals = self.totals(items)
        label, *rest = tree or (max(sorted(totals), key=totals.get),)
        question, yes, no = rest or (self.question(items, known), None, None)
        if question is None:
            return (label,)
        taken, left = self.divide(items, question, known)
        return (
            label,
            question,
            self.grow(taken, question.after_yes(known), yes),
            self.grow(left, known, no),
        )

    def question(self, items, known):
        asked, taken = None, []
        slots = [(f, gap) for f in range(4) for gap, terms in enumerate(known) if not terms]
        slots.append((ANYWHERE, 0))
        while not asked or len(asked.terms) < self.largest:
            keys = [
                self.key(items, taken, known, t, *s) for t in range(len(self.terms)) for s in slots
            ]
            if not any(keys):
                break
            _, _, term, form, gap = max(filter(None, keys))
            asked = Question(form, gap, (*(asked.terms if asked else ()), self.terms[-term]))
            more, items = self.divide(items, asked, known)
            taken, slots = taken + more, [(form, gap)]
        return asked

    def key(self, items, taken, known, term, form, gap):
        rules = self.choosing
        if not (rules.anywhere if form == ANYWHERE else rules.in_gap)[term]:
            return None
        yes, no = self.divide(items, Question(form, gap, (self.terms[term],)), known)
        if not yes or not no or (taken and len(yes) < rules.set_support):
            return None
        rest = self.purity(no) - self.purity(items)
        gain = alone = self.purity(yes) + rest
        if taken:
            gain = self.purity(taken + yes) - self.purity(taken) + rest
        biased = gain * rules.bias[term, form]
        if gain < rules.set_share * alone or biased <= NEGLIGIBLE * self.totals(items).total():
            return None
        return biased, rules.merit[term], -term, form, gap

    def purity(self, items):
        """The weight, less the weight times Gini's impurity."""
        totals = self.totals(items)
        return sum(weight**2 for weight in totals.values()) / totals.total()

    def prune(self, tree, known):
        def pruned(tree, items, known):
            as_leaf = sum(weight for _, label, weight in items if label != tree[0])
            if len(tree) > 1:
                label, question, yes, no = tree
                taken, left = self.divide(items, question, known)
                yes, yes_errors = pruned(yes, taken, question.after_yes(known))
                no, no_errors = pruned(no, left, known)
                if yes_errors + no_errors < as_leaf:
                    return (label, question, yes, no), yes_errors + no_errors
            return tree[:1], as_leaf

        return pruned(tree, self.items, known)[0]

    @staticmethod
    def totals(items):
        return Counter(label for _, label, weight in items for _ in range(weight))

    @staticmethod
    def divide(items, question, known):
        yes = [item for item in items if says_yes(question, known, item[0])]
        return yes, [item for item in items if item not in yes]


def flat(tree):
    return [None] if len(tree) == 1 else [tree[1], *flat(tree[2]), *flat(tree[3])]


def questions_of(nodes, sample):
    return [n if isinstance(n, Question) else None for n in Tree.from_grown(nodes, sample, 3).nodes]


def full_tree(sample, paper, largest):
    return grow(sample, blank_nodes(1, largest), choosing_for(sample, paper=paper))


@VARIANTS
def test_growing_equals_the_naive_grower(paper, largest, has_target):
    sizes = set()
    for seed in range(8):
        sentences, sample = random_sample(seed, paper, has_target)
        naive = Naive(sentences, sample, paper, largest)
        expected = flat(naive.grow(naive.items, first_structure(has_target)))
        assert questions_of(full_tree(sample, paper, largest), sample) == expected
        sizes |= {len(question.terms) for question in expected if question}
    assert (max(sizes) > 1) == (largest > 1)


@pytest.mark.parametrize("largest", [1, LARGEST_SET])
@pytest.mark.parametrize("seed", range(10))
def test_growing_and_pruning_in_turn_equals_the_naive_method(seed, largest):
    sentences, sample = random_sample(seed, True, False)
    half, known = deal(sample, 2, seed), first_structure(False)
    sides = [sample.take(np.flatnonzero(half == side)) for side in (0, 1)]
    growing, pruning = (Naive(sentences, side, True, largest) for side in sides)
    tree = None
    while (pruned := pruning.prune(growing.grow(growing.items, known, tree), known)) != tree:
        tree, growing, pruning = pruned, pruning, growing
    found = grow_and_prune_in_turn(sample, half, blank_nodes(1, largest))
    assert questions_of(found, sample) == flat(tree)


@VARIANTS
def test_the_first_regex_to_match_is_the_leaf_that_a_sentence_reaches(paper, largest, has_target):
    for seed in range(15):
        sentences, sample = random_sample(seed, paper, has_target)
        tree = Tree.from_grown(full_tree(sample, paper, largest), sample, 3)
        rules = json.loads(to_regexes([Titled("", tree, "xyz")]))["trees"][0]["rules"]
        rng = random.Random(-seed - 1)
        sentences += [random_symbols(rng, has_target) for _ in range(100)]
        for symbols, leaf in zip(sentences, Router([tree]).leaves(sentences)[0], strict=True):
            line = "".join(symbol + " " for symbol in symbols)
            assert next(r["leaf"] for r in rules if re.match(r["regex"], line)) == leaf
            for step in tree.path(leaf):
                known = tree.shape.known[step.node]
                assert says_yes(tree.nodes[step.node], known, symbols) == step.answer


def test_a_repeated_word_matches_wherever_the_whole_pattern_fits():
    structure = ((), ("to",), ("pay",), ())
    assert places(structure, ["i", "want", "to", "go", "to", "pay", "to", "pay", "it"]) == [4, 5]
    assert places(((), ("to",)), ["to", "and", "to", "and", "to"]) == [4]


def test_a_full_structure_takes_no_more_questions_about_gaps():
    # Each sentence holds one more of the words than the last, and is a class of its own.
    words = [f"w{number}" for number in range(80)]
    sentences = [("x", *(w for word in words[:size] for w in (word, "x"))) for size in range(80)]
    weights = [int(1.25 ** (80 - size)) for size in range(80)]
    corpus = corpus_of(sentences, paper=True)
    sample = Sample.of(corpus, range(80), range(80), weights, range(80))
    tree = Tree.from_grown(full_tree(sample, True, 1), sample, 80)
    assert MAX_ELEMENTS - 2 < max(map(len, tree.shape.known)) <= MAX_ELEMENTS
    assert Router([tree]).leaves(sentences)[0][:20].tolist() == list(
        range(len(tree.nodes) - 1, len(tree.nodes) - 21, -1)
    )


def test_clones_are_dealt_together_and_classes_evenly():
    corpus = corpus_of([("a",)] * 40, paper=True)
    groups = np.arange(40) // 2
    sample = Sample.of(corpus, range(40), groups % 2, [1] * 40, groups * 7)
    half = deal(sample, 2, seed=3)
    assert (half[::2] == half[1::2]).all()
    assert np.bincount(half * 2 + sample.classes).tolist() == [10] * 4
    assert (half != deal(sample, 2, seed=4)).any()
