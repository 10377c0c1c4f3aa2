"""Runs a transition network as a deterministic automaton, built only as far as texts need it.

A state is the set of places that a match may have reached, each with its stack of unfinished
rules. Every step remembers where each place came from, so a match's tags are read by walking back.
Once its states exist, matching costs one dictionary look-up for each symbol. Threads may race to
build a state: both results are equal, so either serves.
"""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso_core.errors import InvalidInputError
from sayso_reducer.entities import symbols
from sayso_reducer.entities.network import Mark, Network, Node

# Work is counted in nodes visited. The built-in library needs under 500,000 for 40,000 texts.
_MAX_WORK_PER_STATE = 200_000
MAX_WORK_PER_TEXT = 3_000_000
_MAX_WORK_KEPT = 5_000_000

Place = tuple[Node, ...]  # the nodes to return to, then the current one


class Origin(NamedTuple):
    """Which of a state's places a path left from, and the tags that it has passed since."""

    place: int
    marks: tuple[Mark, ...]


@dataclass(slots=True, eq=False)
class State:
    places: tuple[Place, ...]
    readers: list[tuple[Place, Origin]]  # the places in reach that can read a symbol
    word_readers: list[tuple[Place, Origin]]  # the same, if that symbol is a word
    accepts: dict[int, Origin]  # by grammar, the last first
    steps: dict[str, "Step | None"] = field(default_factory=dict)


class Step(NamedTuple):
    state: State
    origins: tuple[Origin, ...]  # one for each of the state's places
    digit: str  # the digit that was read, if it was one


class Automaton:
    """The states of one network. `names` gives each grammar's name, for errors."""

    def __init__(self, network: Network, names: Sequence[str]) -> None:
        self._names = names
        self._states: dict[tuple[tuple[Place, ...], bool], State] = {}
        self._work_kept = 0
        self.start = self._state(tuple((root,) for root in network.roots), after_word=False)

    def add_step(self, state: State, symbol: str) -> tuple[Step | None, int]:
        """Work out and keep `state.steps[symbol]`. Also returns the work that this took."""
        if self._work_kept > _MAX_WORK_KEPT:
            self._forget()
        is_word = symbols.class_of(symbol) == symbols.WORD
        readers = state.word_readers if is_word else state.readers
        reached: dict[Place, Origin] = {}
        for label in symbols.labels_for(symbol):
            for place, origin in readers:
                for target in place[-1].edges.get(label, ()):
                    reached.setdefault((*place[:-1], target), origin)
        step, work = None, len(readers)
        if reached:
            following = self._state(tuple(reached), after_word=is_word)
            digit = symbol[-1] if symbols.class_of(symbol) == symbols.DIGIT else ""
            step = Step(following, tuple(reached.values()), digit)
            work += sum(map(len, reached)) + sum(len(place) for place, _ in following.readers)
        state.steps[symbol] = step
        self._work_kept += work
        return step, work

    def too_ambiguous(self, places: Iterable[Place]) -> InvalidInputError:
        """An error that blames the grammar with the most of `places`."""
        [(grammar, _)] = Counter(place[0].grammar for place in places).most_common(1)
        return InvalidInputError(
            f"Grammar {self._names[grammar]!r} can match the same words in too many ways. Look "
            "for repeats of optional items, recursion, or $GARBAGE used more than once."
        )

    def _forget(self) -> None:
        states, self._states, self._work_kept = self._states, {}, 0
        for state in (self.start, *states.copy().values()):
            state.steps = {}

    def _state(self, places: tuple[Place, ...], *, after_word: bool) -> State:
        state = self._states.get((places, after_word))
        if state is None:
            readers, accepts = self._reach(places, beside_word=after_word)
            word_readers = readers if after_word else self._reach(places, beside_word=True)[0]
            state = State(places, readers, word_readers, accepts)
            self._states[places, after_word] = state
        return state

    def _reach(
        self, places: Sequence[Place], *, beside_word: bool
    ) -> tuple[list[tuple[Place, Origin]], dict[int, Origin]]:
        """Follow every move that reads nothing, to the places that read and the finished roots."""
        readers: list[tuple[Place, Origin]] = []
        accepts: dict[int, Origin] = {}
        pending = [(place, Origin(index, ())) for index, place in enumerate(places)][::-1]
        seen: set[Place] = set()
        work = 0
        while pending:
            place, origin = pending.pop()
            work += len(place) + len(origin.marks)
            if work > _MAX_WORK_PER_STATE:
                raise self.too_ambiguous(seen or places)
            if place in seen:
                continue
            seen.add(place)
            node, stack = place[-1], place[:-1]
            if node.edges:
                readers.append((place, origin))
            if node.ends_rule and stack:
                pending.append((stack, origin))
            elif node.ends_rule:
                accepts.setdefault(node.grammar, origin)
            for move in reversed(node.moves):
                if move.call:
                    pending.append(((*stack, move.target, move.call), origin))
                elif move.mark:
                    marked = Origin(origin.place, (*origin.marks, move.mark))
                    pending.append(((*stack, move.target), marked))
                elif beside_word or not move.skips_joiner:
                    pending.append(((*stack, move.target), origin))
        return readers, dict(sorted(accepts.items(), reverse=True))
