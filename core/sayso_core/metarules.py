"""Metarules: when a project's robust matcher gives NO ANSWER rather than a frame, as editable data.

They are stored as JSON and must open in every later release. So a field is never renamed or
removed, and a new field's default leaves the behaviour of older metarules as it was.
"""

from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

MAX_RULES = 200

Name = Annotated[
    str,
    Field(min_length=1, max_length=200, description="A name, or how names begin and then a *."),
]
Names = Annotated[tuple[Name, ...], Field(min_length=1, max_length=MAX_RULES)]
Group = Annotated[tuple[Name, ...], Field(min_length=2, max_length=MAX_RULES)]


class AttributeClash(BaseModel):
    """Roles that make no sense when any of some attributes is displayed."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    attributes: Names
    roles: Names


class Metarules(BaseModel):
    """What may not be in one frame. Constraints that are joined by OR never clash."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    single_roles: tuple[Name, ...] = Field(
        (), max_length=MAX_RULES, description="Roles that cannot have two values at once: origin."
    )
    exclusive_roles: tuple[Group, ...] = Field(
        (),
        max_length=MAX_RULES,
        description="Groups of roles, of which a frame has one at most: nonstop and stopover.",
    )
    distinct_roles: tuple[Group, ...] = Field(
        (),
        max_length=MAX_RULES,
        description="Groups of roles that cannot have the same value: origin and destination.",
    )
    attribute_clashes: tuple[AttributeClash, ...] = Field(
        (), max_length=MAX_RULES, description="Roles that do not go with certain attributes."
    )
    or_words: tuple[Annotated[str, Field(pattern=r"^\S{1,50}$")], ...] = Field(
        ("or",), max_length=MAX_RULES, description="Single words that join constraints by OR."
    )
