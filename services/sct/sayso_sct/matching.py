"""Kernels that answer a tree's questions for a sentence.

A known structure is a row of elements, each a gap or a set of terms. A sentence is run through it
forwards and backwards with one bit for each element, which answers every possible question about
every gap at once, in time linear in the sentence, however its words repeat.
"""

from typing import NamedTuple

import numpy as np
from numba import njit

from sayso_sct.coding import TARGET_TERM, Coded, Ints

# A question's form. Bit 1 keeps a gap before the term and bit 0 one after it: w, w+, +w, +w+.
GAP_AFTER, GAP_BEFORE, ANYWHERE = 1, 2, 4
FORMS = 5
# An element is one of these, or else the node whose question put its terms there.
GAP, MARK = -1, -2
# One bit each, in a signed word.
MAX_ELEMENTS = 62

# Numba compiles a function again for each literal that it is given, so kernels pass np.int64.
Index = int | np.int64


class Nodes(NamedTuple):
    """A tree as arrays. Children come after their parent, and -1 stands for none."""

    parent: Ints
    yes: Ints
    no: Ints
    form: Ints
    gap: Ints  # the place, among the known structure's elements, of the gap that is asked about
    terms: Ints  # (nodes, largest set)
    label: Ints  # the commonest class when the node was grown


class Scratch(NamedTuple):
    """Working memory for one thread."""

    structure: Ints  # (MAX_ELEMENTS,)
    elements: Ints  # (terms,): bits of the elements that hold the term; zero between calls
    answers: Ints  # (terms, FORMS): bits of the gaps for which the answer is yes
    fits: Ints  # (longest sentence,): bits of the elements that a symbol could stand for
    reached: Ints  # (longest sentence,): bits of the elements that could come just before it


@njit(cache=True, nogil=True)
def scratch_for(coded: Coded) -> Scratch:
    longest = 0
    for row in range(len(coded.starts) - 1):
        longest = max(longest, coded.starts[row + 1] - coded.starts[row])
    return Scratch(
        np.zeros(MAX_ELEMENTS, np.int64),
        np.zeros(coded.vocabulary, np.int64),
        np.zeros((coded.vocabulary, FORMS), np.int64),
        np.zeros(longest, np.int64),
        np.zeros(longest, np.int64),
    )


@njit(cache=True, nogil=True)
def start_structure(structure: Ints, has_target: bool) -> int:
    """Write `<+>`, or `<+ * +>` around a target, and return the number of elements."""
    structure[0], structure[1], structure[2] = GAP, MARK, GAP
    return 3 if has_target else 1


@njit(cache=True, nogil=True)
def extend_structure(structure: Ints, size: int, nodes: Nodes, node: Index) -> int:
    """Record a yes to `node`'s question about a gap, and return the new number of elements."""
    gap, before, after = nodes.gap[node], nodes.form[node] >> 1, nodes.form[node] & GAP_AFTER
    for element in range(size - 1, gap, -1):
        structure[element + before + after] = structure[element]
    structure[gap + before] = node
    if after:
        structure[gap + before + 1] = GAP
    return int(size + before + after)


@njit(cache=True, nogil=True)
def answer(coded: Coded, row: int, nodes: Nodes, size: int, scratch: Scratch) -> None:
    """Fill in `scratch.answers` for a sentence. Its terms' entries must have been zero."""
    starts, symbols, term_starts, terms, _ = coded
    structure, elements, answers, fits, reached = scratch
    gaps = _toggle_elements(structure, size, nodes.terms, elements)
    first, length = starts[row], starts[row + 1] - starts[row]
    before = 0
    for at in range(length):
        symbol, fit = symbols[first + at], gaps
        for entry in range(term_starts[symbol], term_starts[symbol + 1]):
            fit |= elements[terms[entry]]
        fits[at], reached[at] = fit, before
        before = ((before << 1) | (before & gaps) | (at == 0)) & fit
    after = 1 << size
    for at in range(length - 1, -1, -1):
        opens, goes_on = ((reached[at] << 1) | (at == 0)) & gaps, reached[at] & gaps
        closes, more = (after >> 1) & gaps, after & gaps
        symbol = symbols[first + at]
        for entry in range(term_starts[symbol], term_starts[symbol + 1]):
            term = terms[entry]
            answers[term, 0] |= opens & closes
            answers[term, GAP_AFTER] |= opens & more
            answers[term, GAP_BEFORE] |= goes_on & closes
            answers[term, GAP_BEFORE | GAP_AFTER] |= goes_on & more
            answers[term, ANYWHERE] = 1
        after = ((after >> 1) | more) & fits[at]
    _toggle_elements(structure, size, nodes.terms, elements)


@njit(cache=True, nogil=True)
def _toggle_elements(structure: Ints, size: int, terms: Ints, elements: Ints) -> int:
    """Flip each element's bit for its terms, and return the bits of the gaps."""
    gaps = 0
    for element in range(size):
        node = structure[element]
        if node == GAP:
            gaps |= 1 << element
        elif node == MARK:
            elements[TARGET_TERM] ^= 1 << element
        else:
            for member in range(terms.shape[1]):
                if terms[node, member] >= 0:
                    elements[terms[node, member]] ^= 1 << element
    return gaps


@njit(cache=True, nogil=True)
def find_leaves(coded: Coded, rows: Ints, nodes: Nodes, has_target: bool) -> Ints:
    """The leaf that each of `rows` reaches. Costs its depth, and its length for each yes."""
    starts, symbols, term_starts, terms, _ = coded
    _, yes, no, form, gap, members, _ = nodes
    scratch = scratch_for(coded)
    answers = scratch.answers
    leaves = np.zeros(len(rows), np.int64)
    for index, row in enumerate(rows):
        node, size = np.int64(0), start_structure(scratch.structure, has_target)
        while yes[node] >= 0:
            answer(coded, row, nodes, size, scratch)
            extended = False
            while yes[node] >= 0 and not extended:
                found = 0
                for member in range(members.shape[1]):
                    if members[node, member] < 0:
                        break
                    found |= (answers[members[node, member], form[node]] >> gap[node]) & 1
                if found and form[node] != ANYWHERE:
                    size, extended = extend_structure(scratch.structure, size, nodes, node), True
                node = yes[node] if found else no[node]
            for at in range(starts[row], starts[row + 1]):
                for entry in range(term_starts[symbols[at]], term_starts[symbols[at] + 1]):
                    for each in range(FORMS):
                        answers[terms[entry], each] = 0
        leaves[index] = node
    return leaves
