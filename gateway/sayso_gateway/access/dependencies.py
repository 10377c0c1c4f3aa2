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

    def check(self, request: Request) -> Caller:
        caller: Caller = request.user
        needed = self.permission or (
            Permission.READ if request.method == "GET" else Permission.EDIT
        )
        request.state.permission = needed  # for the audit log
        if not caller.may(needed):
            raise ForbiddenError(f"The role {caller.role} may not {needed.value}.")
        return caller


class TeamGuard(Guard):
    async def __call__(self, request: Request) -> Caller:
        return self.check(request)


class WholeTeamGuard(Guard):
    async def __call__(self, request: Request) -> Caller:
        caller = self.check(request)
        within_reach(caller, project=0)
        return caller


class ProjectGuard(Guard):
    def __call__(self, request: Request, project: PathId) -> Scope:
        scope = within_reach(self.check(request), project)
        with transaction(scope) as db:
            if not db.value("SELECT id FROM projects WHERE id = %(project)s"):
                raise NotFoundError(f"Your team has no project {project}.")
        return scope


class PredictionGuard(Guard):
    """Spares a prediction one query: finding the model shows whether the team has the project."""

    async def __call__(self, request: Request, project: PathId) -> Scope:
        return within_reach(self.check(request), project)


def within_reach(caller: Caller, project: int) -> Scope:
    if caller.project not in (None, project):
        raise ForbiddenError(f"This token is limited to project {caller.project}.")
    return Scope(caller.team, project)


async def _person(caller: SignedIn) -> Caller:
    if caller.user is None or caller.token:
        raise ForbiddenError("This is for a user who has signed in to the workbench.")
    return caller


Predicting = Annotated[Scope, Depends(PredictionGuard(Permission.PREDICT))]
InProject = Annotated[Scope, Depends(ProjectGuard())]
Reading = Annotated[Scope, Depends(ProjectGuard(Permission.READ))]
Analysing = Annotated[Scope, Depends(ProjectGuard(Permission.EDIT))]
Labelling = Annotated[Scope, Depends(ProjectGuard(Permission.LABEL))]
FollowingGuide = Annotated[Scope, Depends(ProjectGuard(Permission.FOLLOW_GUIDE))]
Administering = Annotated[Scope, Depends(ProjectGuard(Permission.ADMINISTER))]

# A route with one of the next two must itself keep a token to its `project`.
InTeam = Annotated[Caller, Depends(TeamGuard())]
Listing = Annotated[Caller, Depends(TeamGuard(Permission.FOLLOW_GUIDE))]

WholeTeam = Annotated[Caller, Depends(WholeTeamGuard())]
TeamAdmin = Annotated[Caller, Depends(WholeTeamGuard(Permission.ADMINISTER))]
Person = Annotated[Caller, Depends(_person)]
