"""What the robust matcher learns from: sentences with attributes, spans and a mark of context."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass

from sayso_core.annotations import Span
from sayso_core.errors import InvalidInputError
from sayso_sct.sentence import Sentence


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
