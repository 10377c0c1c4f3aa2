"""Who is calling, and what they may do where, as parameters of a route."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Path, Request

from sayso_core.database import Scope, transaction
from sayso_core.errors import ForbiddenError, NotFoundError
from sayso_gateway.access.roles import Caller, Permission
from sayso_gateway.wire import MAX_ID


async def _caller(request: Request) -> Caller:
    caller: Caller = request.user
    return caller


SignedIn = Annotated[Caller, Depends(_caller)]
"""Names the caller and permits nothing: a route also takes one of the parameters below."""
PathId = Annotated[int, Path(ge=1, le=MAX_ID)]


@dataclass(frozen=True)
class Guard:
    """Without a permission of its own, GET needs READ and every other method EDIT."""

    permission: Permission | None = None

    def needed(self, method: str) -> Permission:
        return self.permission or (Permission.READ if method == "GET" else Permission.EDIT)

    def check(self, request: Request) -> Caller:
        caller: Caller = request.user
        if not caller.may(needed := self.needed(request.method)):
            raise ForbiddenError(f"The role {caller.role} may not {needed.value}.")
        return caller


class TeamGuard(Guard):
    async def __call__(self, request: Request) -> Caller:
        return self.check(request)


class ProjectGuard(Guard):
    def __call__(self, request: Request, project: PathId) -> Scope:
        caller = self.check(request)
        scope = Scope(caller.team, project)
        with transaction(scope) as db:
            exists = db.value("SELECT id FROM projects WHERE id = %(project)s")
        if not exists or caller.project not in (None, project):
            raise NotFoundError(f"Your team has no project {project}.")
        return scope


class PredictionGuard(Guard):
    """Spares a prediction one query: finding the model shows whether the team has the project."""

    async def __call__(self, request: Request, project: PathId) -> Scope:
        caller = self.check(request)
        if caller.project not in (None, project):
            raise NotFoundError(f"Your team has no project {project}.")
        return Scope(caller.team, project)


Predicting = Annotated[Scope, Depends(PredictionGuard(Permission.PREDICT))]
InProject = Annotated[Scope, Depends(ProjectGuard())]
Reading = Annotated[Scope, Depends(ProjectGuard(Permission.READ))]
Analysing = Annotated[Scope, Depends(ProjectGuard(Permission.EDIT))]
Labelling = Annotated[Scope, Depends(ProjectGuard(Permission.LABEL))]
FollowingGuide = Annotated[Scope, Depends(ProjectGuard(Permission.FOLLOW_GUIDE))]
Administering = Annotated[Scope, Depends(ProjectGuard(Permission.ADMINISTER))]

InTeam = Annotated[Caller, Depends(TeamGuard())]
WholeTeam = Annotated[Caller, Depends(TeamGuard())]
Listing = Annotated[Caller, Depends(TeamGuard(Permission.FOLLOW_GUIDE))]
TeamAdmin = Annotated[Caller, Depends(TeamGuard(Permission.ADMINISTER))]
