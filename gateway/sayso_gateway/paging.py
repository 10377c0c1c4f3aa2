"""The query parameters of a paged list."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends
from pydantic import Field

from sayso_gateway.wire import MAX_PAGE

Limit = Annotated[int, Field(ge=1, le=MAX_PAGE)]
Cursor = Annotated[str, Field(pattern=r"^[0-9]{1,18}$", description="A page's `next_cursor`.")]


@dataclass(frozen=True)
class Window:
    limit: int
    after: int
    """The key of the last item already seen, or 0 at the start."""


async def _window(limit: Limit = 100, cursor: Cursor = "0") -> Window:
    return Window(limit, int(cursor))


Paging = Annotated[Window, Depends(_window)]
