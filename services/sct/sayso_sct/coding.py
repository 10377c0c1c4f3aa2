"""Sentences as the arrays of numbers that the kernels read."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from sayso_sct.sentence import TARGET, is_attribute, is_prefix, terms_of

Ints = NDArray[np.int64]
Symbols = Sequence[str]

TARGET_TERM = 0


class Coded(NamedTuple):
    """Each sentence's symbols, and each distinct symbol's terms, as ragged arrays."""

    starts: Ints  # (sentences + 1,), into `symbols`
    symbols: Ints
    term_starts: Ints  # (distinct symbols + 1,), into `terms`
    terms: Ints
    vocabulary: int  # terms are numbered below this


@dataclass(frozen=True)
class Corpus:
    """Training sentences, and the terms that questions about them may use."""

    coded: Coded
    terms: Sequence[str]
    in_gap: NDArray[np.bool_]  # (terms,): may be asked for in a gap
    anywhere: NDArray[np.bool_]  # (terms,): may be asked for anywhere in the sentence
    presence: sparse.csr_array  # bool, (sentences, terms)
    has_target: bool


def encode(sentences: Sequence[Symbols], numbers: Mapping[str, int]) -> Coded:
    """Linear in the text. Terms that `numbers` lacks are left out."""
    distinct = {s: n for n, s in enumerate(dict.fromkeys(chain.from_iterable(sentences)))}
    terms = [[numbers[t] for t in terms_of(symbol) if t in numbers] for symbol in distinct]
    return Coded(
        np.cumsum([0, *map(len, sentences)], dtype=np.int64),
        np.fromiter(map(distinct.__getitem__, chain.from_iterable(sentences)), np.int64),
        np.cumsum([0, *map(len, terms)], dtype=np.int64),
        np.fromiter(chain.from_iterable(terms), np.int64),
        len(numbers),
    )


def corpus_of(sentences: Sequence[Symbols], *, paper: bool, has_target: bool = False) -> Corpus:
    """The paper asks only for whole words and kinds, in gaps, and for a target's two facts."""
    symbols = set(chain.from_iterable(sentences))
    askable = {terms_of(symbol)[0] for symbol in symbols} if paper else _useful_terms(symbols)
    terms = [TARGET, *sorted(askable - {TARGET})]
    coded = encode(sentences, {term: number for number, term in enumerate(terms)})
    is_fact = np.array([is_attribute(term) or term.startswith(TARGET) for term in terms])
    by_symbol = _ragged(coded.starts, coded.symbols, len(symbols))
    presence = by_symbol @ _ragged(coded.term_starts, coded.terms, len(terms))
    return Corpus(coded, terms, ~is_fact, is_fact | (not paper), presence, has_target)


def _useful_terms(symbols: set[str]) -> set[str]:
    """All terms but prefixes that say no more than a word or a longer prefix does."""
    matched: defaultdict[str, list[str]] = defaultdict(list)
    for symbol in symbols:
        for term in terms_of(symbol):
            matched[term].append(symbol)
    prefixes = sorted((t for t in matched if is_prefix(t) and len(matched[t]) > 1), key=len)
    longest = {frozenset(matched[prefix]): prefix for prefix in prefixes}
    return {term for term in matched if not is_prefix(term)} | set(longest.values())


def _ragged(starts: Ints, columns: Ints, width: int) -> sparse.csr_array:
    ones = np.ones(len(columns), bool)
    return sparse.csr_array((ones, columns, starts), shape=(len(starts) - 1, width))
