from datetime import datetime

from pydantic import Field

from sayso_gateway.imports.reading.options import BOT_TITLES, ImportOptions
from sayso_gateway.wire import Id, Reply, Request

MAX_FILES = 1000


class Upload(Reply):
    id: int
    name: str
    size: int


class NewImport(Request):
    uploads: list[Id] = Field(min_length=1, max_length=MAX_FILES)
    options: ImportOptions = Field(default_factory=ImportOptions)
    cluster: bool = Field(False, description="Go on to cluster, with the last settings used.")


class Layout(Reply):
    """How a file was read."""

    format: str
    sheet: str | None
    text_column: str
    label_column: str | None
    speaker_column: str | None
    conversation_column: str | None
    columns: list[str] = Field(description="The columns kept beside the text.")

    @property
    def platform(self) -> str | None:
        """The name of the bot platform whose file it was."""
        return BOT_TITLES.get(self.format)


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


class Column(Reply):
    name: str
    distinct: int = Field(description="Its different values, blanks aside.")
    values: dict[str, int] = Field(description="The most frequent ones, with their rows.")


class PreviewRow(Reply):
    row: int
    cells: list[str] = Field(description="One for each column. Long ones are cut short.")
    speaker: str | None = None
    is_customer: bool = True


class Speaker(Reply):
    name: str
    is_customer: bool
    turns: int


class Refusal(Reply):
    """Why an import with these options would be refused."""

    detail: str
    option: str | None = Field(None, description="The option that settles an ambiguity.")
    choices: list[str] = Field(
        default_factory=list, description="Its likely values; for `header`, the row in doubt."
    )


class Preview(Reply):
    """How an upload would be read. Counts are of its first rows, unless `whole`."""

    upload: Upload
    problem: Refusal | None = None
    layout: Layout | None = None
    columns: list[Column] = Field(default_factory=list)
    rows: list[PreviewRow] = Field(default_factory=list, description="The first rows, or turns.")
    speakers: list[Speaker] = Field(default_factory=list)
    utterances: int = 0
    other_turns: int = 0
    skipped: dict[str, int] = Field(default_factory=dict)
    whole: bool = False
    repeated: bool = Field(False, description="The project already holds this file.")
