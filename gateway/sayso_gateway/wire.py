"""What all requests and replies share. The client imports the schemas, so they stay light."""

from collections.abc import Callable
from typing import Annotated, Generic, Self, TypeVar

from pydantic import BaseModel, ConfigDict, Field, StringConstraints

Item = TypeVar("Item")

MAX_ID = 2**31 - 1
MAX_NAME_LENGTH = 200
MAX_PAGE = 1000
# Spelt out, as the OpenAPI document shows it and not every reader of that knows \P{Cc}.
NO_CONTROLS = r"^[^\x00-\x1f\x7f-\x9f]*$"

Id = Annotated[int, Field(ge=1, le=MAX_ID)]
Ids = Annotated[list[Id], Field(max_length=1_000_000)]
FileName = Annotated[str, Field(min_length=1, max_length=255)]
Name = Annotated[
    str,
    StringConstraints(
        strip_whitespace=True, min_length=1, max_length=MAX_NAME_LENGTH, pattern=NO_CONTROLS
    ),
]


class Request(BaseModel):
    """A misspelt field is an error, never an option that silently does nothing."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Reply(BaseModel):
    """Unknown fields are ignored, so that a client can talk to a newer gateway."""

    model_config = ConfigDict(frozen=True, from_attributes=True, defer_build=True)


class Page(Reply, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(None, description="Pass as `cursor` for the next page.")

    @classmethod
    def of(cls, rows: list[Item], limit: int, cursor_of: Callable[[Item], object]) -> Self:
        """A page from a query for `limit + 1` rows: the extra one shows that more follow."""
        more = len(rows) > limit
        return cls(
            items=rows[:limit], next_cursor=str(cursor_of(rows[limit - 1])) if more else None
        )


class Problem(Reply):
    """An error, in the form of RFC 9457."""

    type: str = "about:blank"
    title: str
    status: int
    detail: str
