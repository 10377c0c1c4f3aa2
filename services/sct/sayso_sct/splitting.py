"""Kernels that choose a node's question by Gini impurity.

A no leaves the known structure as it was, so one table of candidate questions serves a whole chain
of noes: the sentences that answer yes are subtracted from it, and the rest is not counted again.
Weights are whole numbers, so the sums are exact and ties are real ties.
"""

from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from sayso_sct.coding import Coded, Ints
from sayso_sct.matching import ANYWHERE, FORMS, MAX_ELEMENTS, Index, Nodes, Scratch, answer

Doubles = NDArray[np.float64]

# Gains below this share of a node's weight are rounding errors.
NEGLIGIBLE = 1e-12


class Choosing(NamedTuple):
    """What may be asked, and what is preferred. Arrays have an entry for each term."""

    in_gap: NDArray[np.bool_]
    anywhere: NDArray[np.bool_]
    merit: Doubles  # breaks ties, and then the lower term and the higher place win
    bias: Doubles  # (terms, FORMS): multiplies the gain
    set_support: int  # a term joins a set only if it brings this many sentences,
    set_share: float  # and gains there this share of what it would as the next question


class Table(NamedTuple):
    """Every question to which some of a node's sentences answer yes.

    An entry is one (sentence, question) with the answer yes. A cell is one (question, class).
    """

    term: Ints  # (questions,)
    place: Ints  # (questions,): form * MAX_ELEMENTS + gap
    weight: Doubles  # (questions,): of the sentences still here that answer yes
    support: Ints  # (questions,): their number
    item_starts: Ints  # (questions + 1,), into `items`
    items: Ints  # (entries,): sentences, by question
    cell_starts: Ints  # (questions + 1,), into the cells
    cell_class: Ints
    cell_weight: Doubles
    entry_starts: Ints  # (sentences + 1,), into the entries
    entry_question: Ints
    entry_cell: Ints


@njit(cache=True, nogil=True)
def list_questions(
    coded: Coded, rows: Ints, nodes: Nodes, size: int, scratch: Scratch, choosing: Choosing
) -> tuple[Ints, Ints, Ints, Ints]:
    """A `Table`'s term, place, entry_starts and entry_question, for a structure of `size`."""
    starts, symbols, term_starts, terms, _ = coded
    answers, anywhere, in_gap = scratch.answers, choosing.anywhere, choosing.in_gap
    has_room = size + 2 <= MAX_ELEMENTS
    # The questions about one term are a linked list, which starts at `latest`.
    latest = np.full(coded.vocabulary, -1, np.int64)
    term_of, place_of, earlier, entries = [0][:0], [0][:0], [0][:0], [0][:0]
    entry_starts = np.zeros(len(rows) + 1, np.int64)
    for item, row in enumerate(rows):
        answer(coded, row, nodes, size, scratch)
        for at in range(starts[row], starts[row + 1]):
            for index in range(term_starts[symbols[at]], term_starts[symbols[at] + 1]):
                term = terms[index]
                for form in range(FORMS):
                    gaps, answers[term, form] = answers[term, form], 0
                    allowed = anywhere[term] if form == ANYWHERE else in_gap[term] and has_room
                    place = form * MAX_ELEMENTS
                    while allowed and gaps:
                        if gaps & 1:
                            question = latest[term]
                            while question >= 0 and place_of[question] != place:
                                question = earlier[question]
                            if question < 0:
                                earlier.append(latest[term])
                                question = latest[term] = len(term_of)
                                term_of.append(term)
                                place_of.append(place)
                            entries.append(question)
                        gaps, place = gaps >> 1, place + 1
        entry_starts[item + 1] = len(entries)
    return np.array(term_of), np.array(place_of), entry_starts, np.array(entries)


@njit(cache=True, nogil=True)
def tabulate(questions: tuple[Ints, Ints, Ints, Ints], classes: Ints, weights: Doubles) -> Table:
    """Count `list_questions` by class. The sentences must be in order of class."""
    term, place, entry_starts, entry_question = questions
    count, entries = len(term), len(entry_question)
    weight, support = np.zeros(count, np.float64), np.zeros(count, np.int64)
    cells, last_class = np.zeros(count, np.int64), np.full(count, -1, np.int64)
    entry_cell, items = np.zeros(entries, np.int64), np.zeros(entries, np.int64)
    for item in range(len(classes)):
        for entry in range(entry_starts[item], entry_starts[item + 1]):
            question = entry_question[entry]
            support[question] += 1
            weight[question] += weights[item]
            cells[question] += last_class[question] != classes[item]
            last_class[question], entry_cell[entry] = classes[item], cells[question] - 1
    item_starts, cell_starts = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    for question in range(count):
        item_starts[question + 1] = item_starts[question] + support[question]
        cell_starts[question + 1] = cell_starts[question] + cells[question]
    cell_class = np.zeros(cell_starts[count], np.int64)
    cell_weight, placed = np.zeros(cell_starts[count], np.float64), np.zeros(count, np.int64)
    for item in range(len(classes)):
        for entry in range(entry_starts[item], entry_starts[item + 1]):
            question = entry_question[entry]
            entry_cell[entry] += cell_starts[question]
            cell_class[entry_cell[entry]] = classes[item]
            cell_weight[entry_cell[entry]] += weights[item]
            items[item_starts[question] + placed[question]] = item
            placed[question] += 1
    by_question = (term, place, weight, support, item_starts, items, cell_starts)
    return Table(*by_question, cell_class, cell_weight, entry_starts, entry_question, entry_cell)


@njit(cache=True, nogil=True)
def best_question(
    table: Table, totals: Doubles, taken: Doubles, place: Index, choosing: Choosing
) -> int:
    """The question that most lowers impurity, or -1 if none does.

    `totals` is the weight by class of the sentences still here. With a `place` of 0 or more, the
    answer is the best further member of a set there, whose members so far have `taken` the rest.
    """
    term, places, weight, support, _, _, cell_starts, cell_class, cell_weight = table[:9]
    merit, bias = choosing.merit, choosing.bias
    total, squares, total_taken, squares_taken = 0.0, 0.0, 0.0, 0.0
    for label in range(len(totals)):
        total, squares = total + totals[label], squares + totals[label] ** 2
        total_taken, squares_taken = total_taken + taken[label], squares_taken + taken[label] ** 2
    best, best_key = -1, (NEGLIGIBLE * total, np.inf, 0, 0)
    for question in range(len(term)):
        size = weight[question]
        if size == 0 or size == total:
            continue
        if place >= 0 and (places[question] != place or support[question] < choosing.set_support):
            continue
        factor = bias[term[question], places[question] // MAX_ELEMENTS]
        if 2 * size * factor < best_key[0]:  # no gain is over twice the weight that moves
            continue
        own, shared, shared_taken = 0.0, 0.0, 0.0
        for cell in range(cell_starts[question], cell_starts[question + 1]):
            own += cell_weight[cell] ** 2
            shared += cell_weight[cell] * totals[cell_class[cell]]
            shared_taken += cell_weight[cell] * taken[cell_class[cell]]
        rest = (squares - 2 * shared + own) / (total - size) - squares / total
        gain = own / size + rest
        if place >= 0:
            joined = (squares_taken + 2 * shared_taken + own) / (total_taken + size)
            alone, gain = gain, joined - squares_taken / total_taken + rest
            if gain < choosing.set_share * alone:
                continue
        key = (gain * factor, merit[term[question]], -term[question], places[question])
        if key > best_key:
            best, best_key = question, key
    return best
