"""Who is calling, and which project they may use, as parameters of a route."""

from typing import Annotated

from fastapi import Depends, Path, Request

from sayso_core.database import Scope, transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.access.tokens import Caller
from sayso_gateway.wire import MAX_ID


async def _caller(request: Request) -> Caller:
    caller: Caller = request.user
    return caller


SignedIn = Annotated[Caller, Depends(_caller)]
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]


def _project_scope(caller: SignedIn, project: PathId) -> Scope:
    scope = Scope(caller.team, project)
    with transaction(scope) as db:
        if not db.value("SELECT id FROM projects WHERE id = %(project)s"):
            raise NotFoundError(f"Your team has no project {project}.")
    return scope


InProject = Annotated[Scope, Depends(_project_scope)]
