"""What the robust matcher learns from: sentences with attributes, spans and a mark of context."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sayso_core.errors import InvalidInputError
from sayso_sct.sentence import Sentence


@dataclass(frozen=True, slots=True)
class Span:
    """Code points `start` up to `end` of a text, and their role, such as `origin.city`."""

    start: int
    end: int
    role: str


@dataclass(frozen=True)
class Annotated:
    """A training sentence. None means not annotated, whereas empty means that there are none."""

    sentence: Sentence
    attributes: Collection[str] | None = None
    spans: Sequence[Span] | None = None
    dependent: bool | None = None  # class D rather than A
    group: int | None = None  # its clone family; by default, the sentences that parse the same
    count: int = 1

    def __post_init__(self) -> None:
        length = len(self.sentence.text)
        for span in self.spans or ():
            if not (span.role and 0 <= span.start < span.end <= length):
                raise InvalidInputError(
                    f"The span {span.role!r} from {span.start} to {span.end} does not fit a text "
                    f"of {length} code points. Give it a role, and a start before its end."
                )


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
