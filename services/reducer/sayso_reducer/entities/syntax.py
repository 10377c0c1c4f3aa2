"""The syntax tree of an SRGS grammar. Every `at` is an offset into the grammar's source."""

from dataclasses import dataclass

from sayso_core.errors import InvalidInputError
from sayso_core.rules import Grammar


@dataclass(frozen=True, slots=True)
class Words:
    """Consecutive tokens, kept together so that they are normalised as one phrase."""

    text: str


@dataclass(frozen=True, slots=True)
class Tag:
    text: str


@dataclass(frozen=True, slots=True)
class Reference:
    """`$rule`, `$<uri>` or `$<uri#rule>`; the missing part is empty."""

    uri: str
    rule: str
    at: int


@dataclass(frozen=True, slots=True)
class Series:
    items: tuple["Expansion", ...]


@dataclass(frozen=True, slots=True)
class Choice:
    items: tuple["Expansion", ...]


@dataclass(frozen=True, slots=True)
class Repeat:
    item: "Expansion"
    least: int
    most: int | None
    at: int


Expansion = Words | Tag | Reference | Series | Choice | Repeat


@dataclass(frozen=True, slots=True)
class Rule:
    expansion: Expansion
    public: bool
    at: int


@dataclass(frozen=True, slots=True)
class Document:
    root: Reference | None
    rules: dict[str, Rule]


def grammar_error(grammar: Grammar, at: int, problem: str) -> InvalidInputError:
    """An error that gives the grammar's name, and the line and column of offset `at`."""
    lines = grammar.source[:at].replace("\r\n", "\n").replace("\r", "\n").split("\n")
    return InvalidInputError(
        f"Grammar {grammar.name!r}, line {len(lines)}, column {len(lines[-1]) + 1}: {problem}."
    )
