"""Many-to-one and many-to-nothing mappings over sequences of words."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from sayso_core.errors import InvalidInputError
from sayso_core.rules import PhraseRule


class Edit(NamedTuple):
    """Words `start` up to `end` become `words`."""

    start: int
    end: int
    words: tuple[str, ...]


@dataclass(slots=True)
class _Branch:
    children: dict[str, "_Branch"] = field(default_factory=dict)
    to: tuple[str, ...] | None = None


class PhraseTable:
    """A trie of phrases. The longest match wins, and of two rules for one phrase the later."""

    def __init__(
        self, where: str, rules: Iterable[PhraseRule], split: Callable[[str], list[str]]
    ) -> None:
        """`split` turns a rule's phrase into words, just as the text will have been."""
        root = _Branch()
        for rule in rules:
            to = tuple(split(rule.to))
            for phrase in rule.phrases:
                branch = root
                for word in split(phrase):
                    branch = branch.children.setdefault(word, _Branch())
                if branch is root:
                    raise InvalidInputError(
                        f"The phrase {phrase!r} in {where} can never match: it is only "
                        "punctuation, or words that earlier rules delete. Use a pattern for it."
                    )
                branch.to = to
        self._first = root.children
        self._first_words = frozenset(root.children)

    def find(self, words: Sequence[str]) -> list[Edit]:
        """The edits that the table makes to `words`, from left to right and never overlapping."""
        edits: list[Edit] = []
        if self._first_words.isdisjoint(words):
            return edits
        first, count, done = self._first, len(words), 0
        for start, word in enumerate(words):
            if word not in first or start < done:
                continue
            branch: _Branch | None = first[word]
            end, to = start + 1, None
            while branch is not None:
                if branch.to is not None:
                    done, to = end, branch.to
                branch = branch.children.get(words[end]) if end < count else None
                end += 1
            if to is not None:
                edits.append(Edit(start, done, to))
        return edits


def apply_edits(words: list[str], edits: Sequence[Edit]) -> list[str]:
    """`words` after `edits`; the same list if there are none."""
    if not edits:
        return words
    result: list[str] = []
    done = 0
    for start, end, new in edits:
        result += words[done:start]
        result += new
        done = end
    return result + words[done:]
