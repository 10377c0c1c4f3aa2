"""What a user may declare about a file. Whatever is left out is worked out from the file."""

import io
from collections.abc import Iterable
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field, field_validator

from sayso_core.errors import InvalidInputError

BotFormat = Literal["rasa", "dialogflow-es", "dialogflow-cx", "watson", "clu", "lex"]
BOT_TITLES = {
    "rasa": "Rasa",
    "dialogflow-es": "Dialogflow ES",
    "dialogflow-cx": "Dialogflow CX",
    "watson": "Watson",
    "clu": "Azure CLU",
    "lex": "Lex V2",
}

ONE_COLUMN = "none"
_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "comma": ",", "semicolon": ";", "pipe": "|"}


class AmbiguousError(InvalidInputError):
    """The file leaves something open, which `option` settles with one of `choices`."""

    def __init__(self, message: str, option: str = "", choices: Iterable[str] = ()) -> None:
        super().__init__(message)
        self.option = option
        self.choices = list(choices)


class ImportOptions(BaseModel):
    """Options of one import. Columns, sheets and speakers match ignoring case and outer space."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    format: Literal[BotFormat, "table"] | None = Field(
        default=None, description="The bot platform whose file it is, or table if it is none's."
    )
    text_column: str | None = Field(default=None, description="The column of utterances.")
    label_column: str | None = Field(
        default=None, description="The column of labels, several joined by |. Empty for none."
    )
    id_column: str | None = Field(
        default=None, description="The column by which rows are matched to earlier imports."
    )
    speaker_column: str | None = Field(
        default=None,
        description="The column that says who spoke. Empty if the file holds no conversations.",
    )
    conversation_column: str | None = Field(
        default=None, description="The column that says which conversation a row is part of."
    )
    customer: list[str] | None = Field(
        default=None, description="The speakers who are the customer."
    )
    sheet: str | None = Field(
        default=None, description="The sheet of a workbook, or the array in a JSON object, to read."
    )
    header: bool | None = Field(default=None, description="Whether a row names the columns.")
    delimiter: str | None = Field(
        default=None,
        description="The character between cells, 'tab', or 'none' for a file of one column.",
    )
    encoding: str | None = Field(default=None, description="The text encoding, such as cp1252.")
    blank_label_means_none: bool = Field(
        default=False, description="Read a blank label as 'no type applies', not as unlabelled."
    )

    @property
    def describes_table(self) -> bool:
        """Whether the user has said where things are, which a bot's file leaves no doubt of."""
        columns = (self.text_column, self.label_column, self.id_column, self.speaker_column)
        others = (self.conversation_column, self.customer, self.sheet, self.delimiter)
        return bool(self.header) or any(each is not None for each in (*columns, *others))

    @field_validator("delimiter")
    @classmethod
    def _one_character(cls, value: str | None) -> str | None:
        if value is None or value == ONE_COLUMN:
            return value
        value = _DELIMITER_NAMES.get(value, value)
        if len(value) != 1 or value in '"\r\n\0':
            raise ValueError(f"{value!r} is not a delimiter: give one character, 'tab' or 'none'")
        return value

    @field_validator("encoding")
    @classmethod
    def _text_encoding(cls, value: str | None) -> str | None:
        if value is not None:
            try:
                io.TextIOWrapper(io.BytesIO(), value)
            except LookupError:
                raise ValueError(f"{value!r} is not a text encoding, as utf-8 is") from None
        return value
