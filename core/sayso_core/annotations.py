"""What is marked on an utterance besides its types."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

from sayso_core.errors import InvalidInputError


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
