from datetime import datetime
from typing import Annotated

from pydantic import AfterValidator, Field

from sayso_gateway.wire import Id, Name, Reply, Request

MAX_PROSE = 10_000
MAX_REMARK = 1000


def _tidy(text: str) -> str:
    return "\n".join(text.strip().splitlines())


Prose = Annotated[str, Field(max_length=MAX_PROSE), AfterValidator(_tidy)]
Remark = Annotated[str, Field(max_length=MAX_REMARK), AfterValidator(_tidy)]


class Wording(Request):
    text: Prose = Field(description="Plain text. Empty takes the wording away.")
    was: Annotated[str, AfterValidator(_tidy)] | None = Field(
        None, description="The text that was edited. If a colleague has changed it since, 409."
    )


class ContrastWording(Wording):
    hidden: bool = Field(False, description="Leave the pair out of the guide.")


class ExampleChoice(Request):
    shown: bool = Field(True, description="False keeps the utterance out of the guide.")
    note: Remark = Field("", description="Why it is labelled as it is.")
    near_miss_of: list[Id] = Field(
        default_factory=list, max_length=100, description="Types that it could be taken for."
    )


class Publication(Request):
    title: Name | None = Field(None, description="Default: the last version's, or the project's.")
    note: Remark = Field("", description="What has changed, for the labellers.")


class Example(Reply):
    utterance: int
    text: str
    types: list[str] = Field(description="The names of the types that it has.")
    note: str


class Evidence(Reply):
    """How often two types were taken for each other, in either direction."""

    model: int = Field(0, description="Held-out mistakes of the newest model version.")
    labellers: int = Field(0, description="Items on which labellers split between the two.")
    rejections: int = Field(0, description="Families rejected for one and accepted for the other.")
    wording: int = Field(0, description="Families of one that read more like the other.")


class Contrast(Reply):
    """How to tell a type from one that it is confused with."""

    type: int
    name: str
    evidence: Evidence
    advice: str = Field(description="An analyst's. It takes the place of the drafted words.")
    words: list[str] = Field(description="Those that point to the entry's own type.")
    rival_words: list[str]
    example: Example | None = Field(description="With `rival_example`, a pair that is close.")
    rival_example: Example | None


class Entry(Reply):
    type: int
    name: str
    parent: int | None
    description: str
    guidance: str
    share: float | None = Field(description="Of the traffic. Null if newer than the draft.")
    words: list[str] = Field(description="Those that set it apart from all other types.")
    typical: list[Example]
    varied: list[Example]
    cases: list[Example] = Field(description="Those that analysts added.")
    near_misses: list[Example]
    contrasts: list[Contrast]


class GuideVersion(Reply):
    version: int = Field(description="0 for the draft.")
    revision: int = Field(description="The project's, when its types were taken.")
    title: str
    introduction: str
    multi_label: bool
    note: str
    author: str
    created_at: datetime


class Guide(GuideVersion):
    masked: bool
    entries: list[Entry] = Field(description="By name, with children after their parent.")
    of_no_type: list[Example] = Field(description="Cases to which none of the types applies.")


class ChosenExample(Reply):
    utterance: int
    text: str
    shown: bool
    note: str
    near_miss_of: list[int]
    author: str
