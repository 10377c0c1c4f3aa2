"""The query parameters of a paged list."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Query

from sayso_gateway.wire import MAX_PAGE


@dataclass(frozen=True)
class Window:
    limit: int
    after: int
    """The key of the last item already seen, or 0 at the start."""


async def _window(
    limit: Annotated[int, Query(ge=1, le=MAX_PAGE)] = 100,
    cursor: Annotated[
        str, Query(pattern=r"^[0-9]{1,18}$", description="The last page's `next_cursor`.")
    ] = "0",
) -> Window:
    return Window(limit, int(cursor))


Paging = Annotated[Window, Depends(_window)]
