"""The parsed sentence that trees read, and the terms by which a question names its symbols.

A symbol is one string without white space: a word, or `<kind=value>` for a parsed phrase. Saved
trees hold terms as they are written here, so this notation never changes.
"""

import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from sayso_core.examples import Inputs

TARGET = "*"
SHORTEST_PREFIX, LONGEST_PREFIX = 3, 8

_NOTATION = re.compile(r"[\\*<>\[\]{}+|^$]")
_SPACE = re.compile(r"\s")


@dataclass(frozen=True, slots=True)
class Phrase:
    """A word or a parsed phrase, from code point `start` up to `end` of the original text."""

    kind: str | None  # the grammar's name; None for a word
    value: str  # the grammar's value, or the normalised word
    start: int
    end: int


@dataclass(frozen=True, slots=True)
class Sentence:
    """A text after local parsing, with one symbol for each of its phrases."""

    text: str
    phrases: tuple[Phrase, ...]
    symbols: tuple[str, ...]


def parse(
    text: str,
    tokens: Iterable[tuple[str, int, int]],
    entities: Iterable[tuple[str, str, int, int]] = (),
) -> Sentence:
    """From the reducer's (word, start, end) and (kind, value, start, end), each in order."""
    pending = [Phrase(*entity) for entity in entities][::-1]
    phrases: list[Phrase] = []
    covered = 0
    for word, start, end in tokens:
        while pending and pending[-1].start <= start:
            phrases.append(pending.pop())
            covered = phrases[-1].end
        if word and start >= covered:
            phrases.append(Phrase(None, word, start, end))
    phrases += reversed(pending)
    return Sentence(text, tuple(phrases), tuple(map(_symbol, phrases)))


def inputs_of(sentences: Sequence[Sentence]) -> Inputs:
    """Sentences as a tree model trains on them and scores them. Trees need no vectors."""
    vectors = np.empty((len(sentences), 0), np.float32)
    return Inputs([s.text for s in sentences], [s.symbols for s in sentences], vectors)


def marked(sentence: Sentence, target: int, attributes: Iterable[str]) -> tuple[str, ...]:
    """What a role tree reads: `^ from *<city=oslo> to <city=rome> $ [fare]`.

    The marks for the two ends ensure that there is a gap on each side of the target.
    """
    symbols = sentence.symbols
    displayed = (f"[{_escaped(name)}]" for name in sorted(attributes))
    before, after = symbols[:target], symbols[target + 1 :]
    return ("^", *before, TARGET + symbols[target], *after, "$", *displayed)


def terms_of(symbol: str) -> list[str]:
    """Every term that matches a symbol. The first is the one that the paper's method knows.

    `cards` has `cards`, `car*`, `card*` and `cards*`; `<city=oslo>` has `<city>` and itself; the
    target `*<city=oslo>` has `*<city>`, itself and `*`.
    """
    if symbol.startswith(("<", "*<")):
        kind = symbol.partition("=")[0] + ">"
        return [kind, symbol, TARGET] if symbol.startswith(TARGET) else [kind, symbol]
    if symbol.startswith(TARGET):
        return [symbol, TARGET]
    stems = (symbol[:size] for size in range(SHORTEST_PREFIX, min(len(symbol), LONGEST_PREFIX) + 1))
    return [symbol, *(stem + "*" for stem in stems if stem.isalpha())]


def is_prefix(term: str) -> bool:
    return term.endswith("*") and term[:-1].isalpha()


def is_attribute(term: str) -> bool:
    return term.startswith("[")


def term_regex(term: str) -> str:
    """A regular expression for the symbols that have `term` among their `terms_of`."""
    if term == TARGET:
        return r"\*\S+"
    if is_prefix(term):
        return term[:-1] + r"\S*"
    if term.startswith(("<", "*<")) and "=" not in term:
        return re.escape(term[:-1]) + r"=\S+"
    return re.escape(term)


def _symbol(phrase: Phrase) -> str:
    value = _escaped(phrase.value)
    return value if phrase.kind is None else f"<{phrase.kind}={value}>"


def _escaped(text: str) -> str:
    return text if text.isalnum() else _SPACE.sub("_", _NOTATION.sub(r"\\\g<0>", text))
