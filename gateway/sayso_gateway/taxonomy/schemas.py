from typing import Annotated

from pydantic import Field

from sayso_gateway.families.schemas import Family
from sayso_gateway.history.schemas import Change
from sayso_gateway.labels.schemas import Selected
from sayso_gateway.wire import Id, Name, Reply, Request

MAX_PARTS = 50

MAX_DESCRIPTION_LENGTH = 10_000

Description = Annotated[str, Field(max_length=MAX_DESCRIPTION_LENGTH)]


class NewType(Request):
    name: Name = Field(description="Any text, in any script. Unique in the project, ignoring case.")
    description: Description = ""
    parent: Id | None = None
    accept: Selected = Field(default_factory=list, description="Its first examples.")


class TypeEdit(Request):
    """A field that is left out stays as it is. A null parent moves the type to the top."""

    name: Name | None = None
    description: Description | None = None
    parent: Id | None = None


class Merge(Request):
    types: list[Id] = Field(min_length=1, max_length=1000, description="The types to absorb.")
    name: Name | None = Field(None, description="A new name for the result.")


class Part(Request):
    name: Name = Field(description="The split type's own name keeps this part in it.")
    description: Description = ""
    members: Selected


class Split(Request):
    parts: list[Part] = Field(min_length=1, max_length=MAX_PARTS)
    nest: bool = Field(False, description="Put the parts under the type, not beside it.")


class Type(Reply):
    id: int
    name: str
    description: str
    parent: int | None
    accepted: int = Field(description="Its utterances.")
    rejected: int = Field(description="Utterances with an explicit 'not this type'.")


class CreatedType(Type):
    change: Change


class ProposedPart(Reply):
    name: str
    utterances: int
    families: list[int] = Field(description="The most typical first; pass them as `members`.")
    examples: list[Family]


class Division(Reply):
    parts: list[ProposedPart]
