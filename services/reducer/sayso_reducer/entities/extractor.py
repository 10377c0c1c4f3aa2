"""Finds a text's entities: leftmost first, then longest, then the later grammar's.

Three tags let a grammar use context. Words before `{@start}` and after `{@end}` must be there but
are no part of it. A match through `{@ignore}` hides that grammar's matches that end in it.
"""

from bisect import bisect_left
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from itertools import accumulate
from typing import NamedTuple

from sayso_core.rules import Grammar
from sayso_reducer.entities import symbols
from sayso_reducer.entities.automaton import MAX_WORK_PER_TEXT, Automaton, Origin, State, Step
from sayso_reducer.entities.network import MAX_SYMBOLS, link
from sayso_reducer.entities.values import canonical_value
from sayso_reducer.memo import Memo

_WILDCARDS = frozenset({symbols.ANYTHING, symbols.WORD, symbols.EMAIL})


class Found(NamedTuple):
    """An entity that covers the words from `start` up to `end`."""

    start: int
    end: int
    grammar: int
    value: str


class _Word(NamedTuple):
    symbols: tuple[str, ...]
    head: str
    # A match can start at this word only if the next one's head is among these. None for any.
    followers: frozenset[str] | None


@dataclass(slots=True)
class _Scan:
    """What is known so far of one text."""

    words: Sequence[str]
    read: Sequence[_Word]
    hidden: set[tuple[int, int]]  # a grammar, and where no match of it may end
    work: int = 0


class Extractor:
    """All of a rule set's grammars, matched together in one pass."""

    def __init__(self, grammars: Sequence[Grammar], split: Callable[[str], list[str]]) -> None:
        network = link(grammars, split)
        self._formats = [grammar.value_format for grammar in grammars]
        self._vocabulary = network.vocabulary | symbols.DIGITS
        self._automaton = Automaton(network, [grammar.name for grammar in grammars])
        self._read = Memo(self._describe).__getitem__
        self._followers = Memo(self._followers_of)

    def find(self, words: Sequence[str]) -> list[Found]:
        """The entities among normalised `words`, in order and never overlapping. Linear time."""
        read = list(map(self._read, words))
        scan = _Scan(words, read, set())
        matches: list[Found] = []
        covered, last = 0, len(read) - 1
        for start, (_, _, followers) in enumerate(read):
            if followers is not None and (start == last or read[start + 1][1] not in followers):
                continue
            if start >= covered and (match := self._longest(scan, start)):
                matches.append(match)
                # A match that opens with context may yet lose to a longer one without.
                covered = match.end if match.start == start else covered
        chosen: list[Found] = []
        for match in sorted(matches, key=lambda m: (m.start, -m.end, -m.grammar)):
            is_free = not chosen or match.start >= chosen[-1].end
            if is_free and (match.grammar, match.end) not in scan.hidden:
                chosen.append(match)
        return chosen

    def _describe(self, word: str) -> _Word:
        # Symbols that no grammar names behave alike, so they share their steps.
        known = tuple(
            symbol
            if symbol.removeprefix(symbols.GLUED) in self._vocabulary
            else symbols.class_of(symbol)
            for symbol in symbols.symbols_of(word, self._vocabulary)
        )
        return _Word(known, known[0], self._followers[known[0]] if len(known) == 1 else None)

    def _followers_of(self, symbol: str) -> frozenset[str] | None:
        step, _ = self._automaton.add_step(self._automaton.start, symbol)
        if step is None:
            return frozenset()
        labels = frozenset().union(*(place[-1].edges for place, _ in step.state.word_readers))
        if symbols.DIGIT in labels:
            labels |= symbols.DIGITS
        return None if step.state.accepts or labels & _WILDCARDS else labels

    def _longest(self, scan: _Scan, start: int) -> Found | None:
        path, stops = self._walk(scan, start)
        for end, length, state in reversed(stops):
            for grammar, origin in state.accepts.items():
                if (grammar, end) in scan.hidden:
                    continue
                pieces, bounds = self._trace(path[:length], origin, grammar)
                first, after = start, end
                if bounds:
                    sizes = (len(word.symbols) for word in scan.read[start:end])
                    offsets = list(accumulate(sizes, initial=0))
                    first = start + bisect_left(offsets, bounds.get("@start", 0))
                    after = start + bisect_left(offsets, bounds.get("@end", length))
                if "@ignore" in bounds:
                    scan.hidden.update((grammar, at + 1) for at in range(first, after))
                elif first < after:
                    words = scan.words[first:after]
                    value = canonical_value(self._formats[grammar], pieces, words)
                    return Found(first, after, grammar, value)
        return None

    def _walk(self, scan: _Scan, start: int) -> tuple[list[Step], list[tuple[int, int, State]]]:
        """The steps from word `start` on, and the word, step and state where each match ends."""
        state = self._automaton.start
        path: list[Step] = []
        stops: list[tuple[int, int, State]] = []
        for index in range(start, len(scan.read)):
            word = scan.read[index].symbols
            if len(path) + len(word) > MAX_SYMBOLS:
                break
            for symbol in word:
                try:
                    step = state.steps[symbol]
                except KeyError:
                    step, work = self._automaton.add_step(state, symbol)
                    scan.work += work
                    if scan.work > MAX_WORK_PER_TEXT:
                        raise self._automaton.too_ambiguous(state.places) from None
                if step is None:
                    return path, stops
                path.append(step)
                state = step.state
            if state.accepts:
                stops.append((index + 1, len(path), state))
        return path, stops

    def _trace(
        self, path: list[Step], origin: Origin, grammar: int
    ) -> tuple[list[str], dict[str, int]]:
        """An entity's tags and digits in order, and how many symbols come before each @ tag."""
        numeric = self._formats[grammar] != "text"
        pieces: list[str] = []
        bounds: dict[str, int] = {}
        first = 0
        for position in range(len(path), -1, -1):
            for owner, text in reversed(origin.marks):
                if not text.startswith("@"):
                    if numeric or self._formats[owner] == "text":
                        pieces.append(text)
                elif owner == grammar or text == "@ignore":
                    bounds[text] = position
                    if text == "@end":
                        pieces.clear()
                    elif text == "@start":
                        first = len(pieces)
            if position:
                _, origins, digit = path[position - 1]
                if digit and numeric:
                    pieces.append(digit)
                origin = origins[origin.place]
        return (pieces[:first] if "@start" in bounds else pieces)[::-1], bounds
