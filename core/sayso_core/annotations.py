"""What is marked on an utterance besides its types."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import SequenceMatcher
from itertools import accumulate
from typing import NamedTuple

from sayso_core.errors import InvalidInputError

_PIECE = re.compile(r"(?s)\w+|.")


@dataclass(frozen=True, slots=True, order=True)
class Span:
    """Code points `start` up to `end` of a text, and their role, such as `origin.city`."""

    start: int
    end: int
    role: str


class Annotation(NamedTuple):
    """None means not annotated, whereas no spans means that there are none."""

    spans: tuple[Span, ...] | None
    dependent: bool | None  # it leans on the previous sentence: the paper's class D, and not A
    origin: int


def from_bio(tokens: Sequence[str], tags: Sequence[str]) -> tuple[str, list[Span]]:
    """The tokens joined by spaces, and their spans. A stray `I-` tag begins a span."""
    if len(tokens) != len(tags):
        raise InvalidInputError(
            f"There are {len(tokens)} tokens and {len(tags)} tags. Give one tag for each token."
        )
    spans: list[Span] = []
    start = 0
    for token, tag in zip(tokens, tags, strict=True):
        end, role = start + len(token), tag[2:]
        if tag != "O" and not (tag.startswith(("B-", "I-")) and role):
            raise InvalidInputError(f"{tag!r} is no BIO tag. Write O, B-role or I-role.")
        if tag[0] == "I" and spans and (spans[-1].end, spans[-1].role) == (start - 1, role):
            spans[-1] = Span(spans[-1].start, end, role)
        elif tag != "O" and token:
            spans.append(Span(start, end, role))
        start = end + 1
    return " ".join(tokens), spans


def moved_spans(spans: Sequence[Span], old: str, new: str) -> list[Span]:
    """The ordered spans of `old`, in a text that was made from it by replacing some stretches.

    A span that reaches into such a stretch takes in all that replaced it. One that is left with
    nothing of its own is dropped.
    """
    if old == new or not spans:
        return list(spans)
    before, after = _PIECE.findall(old), _PIECE.findall(new)
    was, now = (list(accumulate(map(len, pieces), initial=0)) for pieces in (before, after))
    starts: list[int] = []  # for each character of `old`, where its counterpart starts and ends
    ends: list[int] = []
    for kind, old_from, old_to, new_from, new_to in SequenceMatcher(
        None, before, after
    ).get_opcodes():
        start, end, size = now[new_from], now[new_to], was[old_to] - was[old_from]
        starts += range(start, end) if kind == "equal" else [start] * size
        ends += range(start + 1, end + 1) if kind == "equal" else [end] * size
    moved: list[Span] = []
    for span in spans:
        start, end = starts[span.start], ends[span.end - 1]
        if start < end and (not moved or moved[-1].end <= start):
            moved.append(Span(start, end, span.role))
    return moved
