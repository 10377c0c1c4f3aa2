from datetime import datetime
from typing import Literal, Self

from pydantic import Field, computed_field, model_validator

from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.schemas import MAX_FILES
from sayso_gateway.wire import Id, Reply, Request

MAX_IMPORTS = 10_000


class NewDiscovery(Request):
    """With no fields: what was appended since the training or the last look."""

    uploads: list[Id] = Field(
        default_factory=list, max_length=MAX_FILES, description="Files to append, and look at."
    )
    options: ImportOptions = Field(default_factory=ImportOptions, description="For the uploads.")
    imports: list[Id] = Field(
        default_factory=list, max_length=MAX_IMPORTS, description="Imported files to look at."
    )
    earlier_imports: list[Id] = Field(
        default_factory=list,
        max_length=MAX_IMPORTS,
        description="What to compare with. By default, the previous look's traffic and any since, "
        "or else all that came before.",
    )
    version: Id | None = Field(None, description="By default, the one in production.")

    @model_validator(mode="after")
    def _check_combination(self) -> Self:
        if self.uploads and self.imports:
            raise ValueError("give either files or imports, since each says what the traffic is")
        if not self.uploads and self.options != ImportOptions():
            raise ValueError("options say how to read a file, and no file was given")
        return self


class ImportedFile(Reply):
    id: int
    name: str


class Discovery(Reply):
    """One look at some traffic, by one model version."""

    id: int
    version: int
    imports: list[ImportedFile]
    utterances: int
    declined: int = Field(description="Those that were out of scope, or of no type.")
    uncovered: int = Field(description="The declined, and the routed ones that are in a group.")
    groups: int = Field(description="How many there are, small talk aside.")
    grouped: int = Field(description="The utterances in those.")
    small_talk: int = Field(description="The utterances in groups of small talk.")
    earlier_imports: list[ImportedFile]
    earlier_utterances: int
    earlier_declined_share: float | None = Field(description="Null without earlier traffic.")
    author: str
    created_at: datetime

    @computed_field  # type: ignore[prop-decorator]
    @property
    def one_offs(self) -> int:
        """The uncovered utterances that are in no group."""
        return self.uncovered - self.grouped - self.small_talk


class Example(Reply):
    utterance: int
    text: str


class Group(Reply):
    """Utterances that are alike, and that the version does not cover."""

    id: int = Field(description="Name it in `accept.groups` to make a type of it, or add to one.")
    discovery: int
    name: str
    small_talk: bool
    utterances: int
    share: float = Field(description="Of all the new traffic.")
    declined_share: float = Field(description="The version routed the rest to known types.")
    nearest_type: int | None = Field(description="The version's best type for most of it, if any.")
    labelled: int = Field(description="Its utterances that have a type now.")
    type: int | None = Field(description="The commonest of those types.")
    examples: list[Example] = Field(description="Typical but varied.")


class Trend(Reply):
    type: int
    name: str = Field(description="Its present name or, if it is gone, the version's.")
    utterances: int = Field(description="Those of the new traffic that are routed to it.")
    in_groups: int = Field(description="How many of them look like a new intent.")
    share: float = Field(description="Of the routed utterances.")
    earlier_share: float | None
    change: Literal["rose", "fell"] | None = Field(description="Null if it could be chance.")


class Trends(Reply):
    items: list[Trend] = Field(description="Those that changed first, by the size of the change.")
