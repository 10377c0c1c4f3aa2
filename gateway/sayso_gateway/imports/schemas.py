from datetime import datetime

from pydantic import Field

from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.wire import Id, Reply, Request

MAX_FILES = 1000


class Upload(Reply):
    id: int
    name: str
    size: int


class NewImport(Request):
    uploads: list[Id] = Field(min_length=1, max_length=MAX_FILES)
    options: ImportOptions = Field(default_factory=ImportOptions)


class Layout(Reply):
    """How a file was read."""

    format: str
    sheet: str | None
    text_column: str
    label_column: str | None
    speaker_column: str | None
    conversation_column: str | None
    columns: list[str] = Field(description="The columns kept beside the text.")


class Import(Reply):
    id: int
    name: str
    layout: Layout
    rows: int = Field(description="The customers' utterances that it added.")
    other_turns: int = Field(description="Turns of agents and bots, which are kept but not mined.")
    conversations: int
    skipped: dict[str, int] = Field(description="The number of rows left out, by reason.")
    created_at: datetime


class ImportOutcome(Import):
    repeated: bool = Field(description="The project already held this file, so nothing was added.")
