"""An admin's screens: members, tokens and the audit log."""

from typing import Annotated, Literal, get_args

from fastapi import APIRouter, Query, Request, Response

from sayso_gateway.access.dependencies import TeamAdmin
from sayso_gateway.access.roles import MemberRole, Role
from sayso_gateway.paging import Paging, Window
from sayso_gateway.projects.routes import list_projects
from sayso_gateway.teams import routes as teams
from sayso_gateway.wire import MAX_NAME_LENGTH, MAX_PAGE
from sayso_gateway.workbench.rendering import render

EVERYTHING = Window(MAX_PAGE, 0)

router = APIRouter()

Filter = Annotated[str, Query(max_length=MAX_NAME_LENGTH)]


@router.get("/team")
def team_page(
    request: Request,
    caller: TeamAdmin,
    page: Paging,
    view: Literal["members", "tokens", "log"] = "members",
    actor: Filter = "",
    action: Filter = "",
) -> Response:
    projects = {project.id: project.name for project in list_projects(caller, EVERYTHING).items}
    values: dict[str, object] = {"team": teams.get_team(caller), "projects": projects}
    if view == "members":
        values["members"] = teams.list_team_members(caller, page)
        values["invitations"] = teams.list_invitations(caller, EVERYTHING).items
        values["roles"] = get_args(MemberRole)
    elif view == "tokens":
        values |= {"tokens": teams.list_tokens(caller, page), "roles": get_args(Role)}
    else:
        log = teams.read_audit_log(caller, page, actor.strip() or None, action.strip() or None)
        values |= {"log": log, "actor": actor, "action": action}
    return render(request, "team.html", status=200, view=view, **values)
