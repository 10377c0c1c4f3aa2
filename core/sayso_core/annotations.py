"""What is marked on an utterance besides its types."""

from dataclasses import dataclass
from typing import NamedTuple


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
