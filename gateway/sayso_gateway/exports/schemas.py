from typing import Literal, Self, get_args

from pydantic import Field, model_validator

from sayso_gateway.imports.reading.options import BotFormat
from sayso_gateway.wire import Reply, Request

TableFormat = Literal["xlsx", "csv", "jsonl"]
Format = Literal[TableFormat, BotFormat]
Unit = Literal["utterance", "call"]

FILE_NAMES: dict[Format, str] = {
    "xlsx": "types.xlsx",
    "csv": "types.csv",
    "jsonl": "types.jsonl",
    "rasa": "rasa.yml",
    "dialogflow-es": "dialogflow-es.zip",
    "dialogflow-cx": "dialogflow-cx.csv",
    "watson": "watson.csv",
    "clu": "clu.json",
    "lex": "lex.zip",
}


class ExportRequest(Request):
    format: Format = Field(
        "xlsx", description="A table, of which only xlsx has the summary, or a bot platform's file."
    )
    per: Unit | None = Field(
        None, description="What a row is. By default a call, if the project holds conversations."
    )
    mask: bool | None = Field(
        None, description="Hide personal details in a bot's examples, as is the default."
    )

    @model_validator(mode="after")
    def _suits_the_format(self) -> Self:
        is_table = self.format in get_args(TableFormat)
        if is_table and self.mask:
            raise ValueError("A table holds the text as uploaded. Only a bot's file is masked")
        if not is_table and self.per == "call":
            raise ValueError("A bot's examples are utterances, so they cannot be per call")
        return self


class ExportedFile(Reply):
    download: int = Field(description="For `GET .../downloads/{download}`, for a day.")
    format: Format
    per: Unit
    rows: int = Field(description="A table's rows, or a bot's examples.")
    version: int | None = Field(description="The model that typed the unlabelled utterances.")
    utterances: dict[str, int] = Field(description="The customers' utterances, by outcome.")
    shortened_cells: int = Field(description="Cells that were longer than an xlsx cell can be.")
    masked: bool = False
    intents: int | None = Field(None, description="In a bot's file, as are the fields below.")
    renamed: dict[str, str] = Field(
        default_factory=dict, description="For each type whose name was refused, its intent's."
    )
    types_left_out: list[str] = Field(
        default_factory=list, description="Types with no example in the file."
    )
    left_out: dict[str, int] = Field(
        default_factory=dict, description="The utterances that are no example, by reason."
    )
    changed: dict[str, int] = Field(
        default_factory=dict, description="The examples that differ from their utterance, by how."
    )
