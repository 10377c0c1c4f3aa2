"""Cutting a text into the pieces that a page marks. Offsets are code points, as in the API."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Protocol

# Thai, Lao, kana and Chinese have no spaces between words, so each character can be chosen.
UNSPACED = r"\u0e00-\u0eff\u3040-\u30ff\u3400-\u9fff"
WORD = re.compile(rf"(\s+)|[^\W{UNSPACED}]+|.")


class Stretch(Protocol):
    @property
    def start(self) -> int: ...
    @property
    def end(self) -> int: ...


@dataclass(frozen=True)
class Piece:
    text: str
    start: int
    mark: Stretch | None

    def words(self) -> Iterator[tuple[str, int, int, bool]]:
        """Each word, symbol and run of spaces, with its offsets and whether it is spaces."""
        for found in WORD.finditer(self.text):
            yield found[0], self.start + found.start(), self.start + found.end(), bool(found[1])


def pieces(text: str, marks: Iterable[Stretch]) -> Iterator[Piece]:
    """All of the text, once and in order. Where marks overlap, the earlier has the shared part."""
    at = 0
    for mark in sorted(marks, key=lambda mark: mark.start):
        if mark.start > at:
            yield Piece(text[at : mark.start], at, None)
            at = mark.start
        if mark.end > at:
            yield Piece(text[at : mark.end], at, mark)
            at = mark.end
    if at < len(text):
        yield Piece(text[at:], at, None)
