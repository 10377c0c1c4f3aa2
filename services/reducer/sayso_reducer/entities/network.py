"""Links a rule set's grammars into one recursive transition network."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import NamedTuple

from sayso_core.errors import InvalidInputError
from sayso_core.rules import Grammar
from sayso_reducer.entities import srgs, symbols
from sayso_reducer.entities.syntax import (
    Choice,
    Expansion,
    Reference,
    Repeat,
    Series,
    Tag,
    Words,
    grammar_error,
)
from sayso_reducer.tokens import JOINERS

MAX_SYMBOLS = 100  # in one match: this keeps matching linear in the length of the text
MAX_SIZE = 500_000  # expansions and symbols, once repeats are written out
MAX_LEADING_RULES = 100

_BUILTINS = {
    "builtin:digits": symbols.DIGIT,
    "builtin:email": symbols.EMAIL,
    "builtin:word": symbols.WORD,
}
# The one statement of a script tag that gives a value without being run.
_ASSIGNMENT = re.compile(r"""(?:out|\$)\s*=\s*(?:"([^"]*)"|'([^']*)'|([0-9.]+))\s*;?""")
_SCRIPT = re.compile(r"(?:out|\$|var)\b.*=|\$\s*=|\brules\.")


class Mark(NamedTuple):
    """A tag, and the index of the grammar that holds it."""

    grammar: int
    text: str


@dataclass(slots=True, eq=False)
class Node:
    """A point in a rule. Edges read a symbol, and moves read nothing."""

    grammar: int
    edges: dict[str, list["Node"]] = field(default_factory=dict)
    moves: list["Move"] = field(default_factory=list)
    ends_rule: bool = False


@dataclass(frozen=True, slots=True)
class Move:
    target: Node
    mark: Mark | None = None
    call: Node | None = None  # the start of a rule to pass through on the way
    at: int = 0  # where the call is written
    skips_joiner: bool = False  # taken only beside a word, where text keeps no punctuation


@dataclass(frozen=True, slots=True)
class Network:
    roots: tuple[Node, ...]
    vocabulary: frozenset[str]


def link(grammars: Sequence[Grammar], split: Callable[[str], list[str]]) -> Network:
    """Compile `grammars`, whose words `split` normalises. A fault gets its line and column."""
    return _Linker(grammars, split).network()


class _Linker:
    def __init__(self, grammars: Sequence[Grammar], split: Callable[[str], list[str]]) -> None:
        self._grammars = grammars
        self._split = split
        self._documents = [srgs.parse(grammar) for grammar in grammars]
        self._by_name = {grammar.name: index for index, grammar in enumerate(grammars)}
        self._starts = [
            {name: Node(index) for name in document.rules}
            for index, document in enumerate(self._documents)
        ]
        self._vocabulary: set[str] = set()
        self._prefixes: dict[tuple[Node, str], Node] = {}
        self._matches_nothing: dict[Node, bool] = {}
        self._size = 0
        self._rule_at = 0

    def network(self) -> Network:
        for index, document in enumerate(self._documents):
            for name, rule in document.rules.items():
                self._rule_at = rule.at
                self._add(rule.expansion, self._starts[index][name], Node(index, ends_rule=True))
        for starts in self._starts:
            for start in starts.values():
                self._check_left_edge(start, [])
        roots = [root for index in range(len(self._documents)) for root in self._roots(index)]
        return Network(tuple(roots), frozenset(self._vocabulary))

    def _roots(self, index: int) -> list[Node]:
        document = self._documents[index]
        if document.root:
            return [self._resolve(document.root, index)]
        roots = [self._starts[index][name] for name, rule in document.rules.items() if rule.public]
        if not roots:
            raise self._error(index, 0, "nothing can match; declare 'root $rule;' or a public rule")
        return roots

    def _add(self, expansion: Expansion, start: Node, end: Node) -> None:
        """Add paths from `start` to `end`. None enters `start`, so alternatives can share it."""
        self._grow(start, 1)
        match expansion:
            case Words(text):
                self._add_words(text, start, end)
            case Tag(text):
                start.moves.append(Move(end, _mark(start.grammar, text)))
            case Reference():
                self._add_reference(expansion, start, end)
            case Choice(items):
                for item in items:
                    self._add(item, start, end)
            case Series(()):
                start.moves.append(Move(end))
            case Series(items):
                for item in items[:-1]:
                    start = self._extend(item, start)
                self._add(items[-1], start, end)
            case Repeat():
                self._add_repeat(expansion, start, end)

    def _extend(self, expansion: Expansion, start: Node) -> Node:
        end = Node(start.grammar)
        self._add(expansion, start, end)
        return end

    def _add_words(self, text: str, start: Node, end: Node) -> None:
        if text in JOINERS:
            start.moves.append(Move(end, skips_joiner=True))
            labels = [text]
        else:
            labels = [label for word in self._split(text) for label in symbols.symbols_of(word)]
        if not labels:
            start.moves.append(Move(end))
            return
        self._grow(start, len(labels))
        self._vocabulary.update(label.removeprefix(symbols.GLUED) for label in labels)
        # Phrases share their prefixes, so a list of thousands costs no more to match than one.
        for label in labels[:-1]:
            if (start, label) not in self._prefixes:
                self._prefixes[start, label] = Node(start.grammar)
                start.edges.setdefault(label, []).append(self._prefixes[start, label])
            start = self._prefixes[start, label]
        start.edges.setdefault(labels[-1], []).append(end)

    def _add_repeat(self, repeat: Repeat, start: Node, end: Node) -> None:
        if repeat.least > MAX_SYMBOLS:
            problem = f"{repeat.least} repeats cannot fit in a match of {MAX_SYMBOLS} tokens"
            raise self._error(start.grammar, repeat.at, problem)
        for _ in range(repeat.least):
            start = self._extend(repeat.item, start)
        if repeat.most is None or repeat.most >= MAX_SYMBOLS:
            loop = Node(start.grammar)
            start.moves.append(Move(loop))
            self._extend(repeat.item, loop).moves.append(Move(loop))
            start = loop
        else:
            for _ in range(repeat.most - repeat.least):
                start.moves.append(Move(end))
                start = self._extend(repeat.item, start)
        start.moves.append(Move(end))

    def _add_reference(self, reference: Reference, start: Node, end: Node) -> None:
        special = "" if reference.uri else reference.rule
        if special == "NULL":
            start.moves.append(Move(end))
        elif special == "GARBAGE":
            loop = _loop(symbols.ANYTHING, end)
            start.moves.append(Move(loop))
        elif label := _BUILTINS.get(reference.uri):
            after = _loop(symbols.GLUED_DIGIT, end) if label == symbols.DIGIT else end
            start.edges.setdefault(label, []).append(after)
        elif special != "VOID":
            call = self._resolve(reference, start.grammar)
            start.moves.append(Move(end, call=call, at=reference.at))

    def _resolve(self, reference: Reference, index: int) -> Node:
        uri, name, target = reference.uri, reference.rule, index
        if uri:
            stem = "" if ":" in uri else PurePosixPath(uri).stem
            target = self._by_name.get(uri, self._by_name.get(stem, -1))
            if target < 0:
                problem = (
                    f"<{uri}> is not in this rule set, and Sayso fetches nothing; add that "
                    "grammar under a name, and refer to it as $<name> or $<name#rule>"
                )
                raise self._error(index, reference.at, problem)
        document = self._documents[target]
        if not name:
            if document.root is None:
                problem = f"<{uri}> has no root; name a rule, as in $<{uri}#rule>"
                raise self._error(index, reference.at, problem)
            return self._resolve(document.root, target)
        if name not in document.rules:
            where = f" in <{uri}>" if uri else ""
            raise self._error(index, reference.at, f"${name} is not defined{where}")
        if target != index and not document.rules[name].public:
            raise self._error(index, reference.at, f"${name} is private to <{uri}>; make it public")
        return self._starts[target][name]

    def _check_left_edge(self, start: Node, callers: list[Node]) -> bool:
        """Refuse left recursion, and say whether the rule can match without reading anything."""
        if start in self._matches_nothing:
            return self._matches_nothing[start]
        callers = [*callers, start]
        pending, seen = [start], {start}
        while pending:
            for move in pending.pop().moves:
                if move.call in callers:
                    problem = "this reference is left-recursive; write a repeat such as $item<1->"
                    raise self._error(start.grammar, move.at, problem)
                if move.call and len(callers) >= MAX_LEADING_RULES:
                    problem = f"rules are nested over {MAX_LEADING_RULES} deep"
                    raise self._error(start.grammar, move.at, problem)
                passes = move.call is None or self._check_left_edge(move.call, callers)
                if passes and move.target not in seen:
                    seen.add(move.target)
                    pending.append(move.target)
        self._matches_nothing[start] = any(node.ends_rule for node in seen)
        return self._matches_nothing[start]

    def _grow(self, node: Node, amount: int) -> None:
        self._size += amount
        if self._size > MAX_SIZE:
            problem = (
                f"with repeats written out, the grammars have over {MAX_SIZE:,} parts; "
                "avoid repeats inside repeats, and give a long list a rule of its own"
            )
            raise self._error(node.grammar, self._rule_at, problem)

    def _error(self, index: int, at: int, problem: str) -> InvalidInputError:
        return grammar_error(self._grammars[index], at, problem)


def _loop(label: str, end: Node) -> Node:
    """A node that reads `label` any number of times before going on to `end`."""
    node = Node(end.grammar, moves=[Move(end)])
    node.edges[label] = [node]
    return node


def _mark(grammar: int, tag: str) -> Mark | None:
    if assignment := _ASSIGNMENT.fullmatch(tag):
        tag = "".join(assignment.groups(""))
    elif _SCRIPT.match(tag):
        return None
    return Mark(grammar, tag) if tag else None
