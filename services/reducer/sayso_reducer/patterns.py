"""Replacement by regular expression, on RE2, which never backtracks."""

import re
import time
from bisect import bisect_right
from collections.abc import Sequence
from dataclasses import dataclass

import re2

from sayso_core.errors import InvalidInputError
from sayso_reducer.tokens import Span

_GROUP = re.compile(r"\\([0-9])")
# Rules apply in turn, so unchecked growth would be exponential in their number.
_MAX_GROWTH = 10
_GROWTH_ALLOWANCE = 1_000
# One search is linear, but a search for each match is not if it reads far ahead, as 'a*b|a' does.
_MAX_CPU_SECONDS = 2.0


@dataclass(frozen=True, slots=True)
class Change:
    """One replacement: where it lay before, and where its new text lies."""

    old: Span
    new: Span


class Substitution:
    """A compiled pattern and what replaces its matches. `where` names the rule in errors."""

    def __init__(self, where: str, pattern: str, to: str) -> None:
        self._name = f"The pattern {pattern!r} in {where}"
        options = re2.Options()
        options.case_sensitive = False
        options.log_errors = False
        try:
            self._pattern = re2.compile(pattern, options)
        except re2.error as error:
            reason = error.args[0].decode(errors="replace")
            raise InvalidInputError(
                f"{self._name} is not valid: {reason}. Patterns are in RE2 syntax, which has no "
                "look-around and no back-references."
            ) from None
        if self._pattern.search(""):
            raise InvalidInputError(
                f"{self._name} matches empty text. Make it need a character, as with + for *."
            )
        self._to = to
        for group in map(int, _GROUP.findall(to)):
            if group > self._pattern.groups:
                raise InvalidInputError(f"{self._name} has no group {group}, which {to!r} uses.")

    def apply(self, text: str, original_length: int) -> tuple[str, list[Change]]:
        """The new text, and the changes that made it, from left to right."""
        changes: list[Change] = []
        if self._pattern.search(text) is None:
            return text, changes
        pieces: list[str] = []
        read = written = 0
        deadline = time.thread_time() + _MAX_CPU_SECONDS
        for match in self._pattern.finditer(text):
            if time.thread_time() > deadline:
                raise InvalidInputError(
                    f"{self._name} is too slow on a text of {len(text):,} characters. Bound its "
                    "repeats, as with .{0,30} for .*."
                )
            start, end = match.span()
            if start == end:
                continue
            parts = _GROUP.split(self._to)
            parts[1::2] = [match[int(group)] or "" for group in parts[1::2]]
            new = "".join(parts)
            written += start - read
            changes.append(Change((start, end), (written, written + len(new))))
            pieces += (text[read:start], new)
            read, written = end, written + len(new)
            if written + len(text) - read > _MAX_GROWTH * original_length + _GROWTH_ALLOWANCE:
                raise InvalidInputError(
                    f"{self._name} makes a text over {_MAX_GROWTH} times as long as it was. "
                    "Make it match less, or shorten its replacement."
                )
        return "".join(pieces) + text[read:], changes


def trace_back(spans: Sequence[Span], changes: Sequence[Change]) -> list[Span]:
    """Where spans of a changed text came from. New text stands for all that it replaced."""
    starts = [change.new[0] for change in changes]

    def source(position: int) -> Span:
        index = bisect_right(starts, position) - 1
        if index >= 0:
            change = changes[index]
            if position < change.new[1]:
                return change.old
            position += change.old[1] - change.new[1]
        return position, position + 1

    return [(source(start)[0], source(end - 1)[1]) for start, end in spans]
