"""Turning a template into a page."""

from functools import cache

from fastapi import Request
from fastapi.responses import HTMLResponse
from jinja2 import Environment

from sayso_core.database import Scope, transaction
from sayso_gateway.access import sessions
from sayso_gateway.projects.records import project_view
from sayso_gateway.templating import environment_for

HEADERS = {
    "Content-Security-Policy": (
        "default-src 'self'; object-src 'none'; base-uri 'none'; form-action 'self'; "
        "frame-ancestors 'none'"
    ),
    "X-Content-Type-Options": "nosniff",
    "Referrer-Policy": "no-referrer",
    "Cache-Control": "no-store",
}


def render(
    request: Request, template: str, /, *, status: int = 200, **values: object
) -> HTMLResponse:
    secret = request.cookies.get(sessions.COOKIE)
    page = (
        _templates()
        .get_template(template)
        .render(
            request=request,
            user=request.scope.get("user"),
            csrf=sessions.csrf_token(secret) if secret else "",
            **values,
        )
    )
    return HTMLResponse(page, status, HEADERS)


def render_screen(request: Request, scope: Scope, screen: str, /, **values: object) -> HTMLResponse:
    """A page of a project. Its template also gets `project`, and the paths `here` and `api`."""
    with transaction(scope) as db:
        project = project_view(db)
    here = f"/projects/{project.id}"
    paths = {"project": project, "here": here, "api": f"/v1{here}"}
    return render(request, f"{screen}.html", status=200, **paths, **values)


@cache
def _templates() -> Environment:
    return environment_for(__package__)
