from typing import Literal

from pydantic import Field

from sayso_gateway.wire import Reply, Request

Format = Literal["xlsx", "csv", "jsonl"]
Unit = Literal["utterance", "call"]


class ExportRequest(Request):
    format: Format = Field("xlsx", description="Only xlsx has the summary.")
    per: Unit | None = Field(
        None, description="What a row is. By default a call, if the project holds conversations."
    )


class ExportedFile(Reply):
    download: int = Field(description="For `GET .../downloads/{download}`, for a day.")
    format: Format
    per: Unit
    rows: int
    version: int | None = Field(description="The model that typed the unlabelled utterances.")
    utterances: dict[str, int] = Field(description="The customers' utterances, by outcome.")
    shortened_cells: int = Field(description="Cells that were longer than an xlsx cell can be.")
