"""Every screen's router, and the scripts and styles."""

from fastapi import FastAPI, Response
from fastapi.staticfiles import StaticFiles
from starlette.types import Scope

from sayso_gateway.access import oidc
from sayso_gateway.workbench import (
    account,
    deliver,
    discovery,
    explore,
    grow,
    guide,
    labelling,
    models,
    overview,
    project_settings,
    projects,
    quality,
    rules,
    sign_in,
    suggestions,
    taxonomy,
    team,
    trees,
)

SCREENS = [
    sign_in,
    account,
    projects,
    overview,
    explore,
    grow,
    suggestions,
    taxonomy,
    quality,
    models,
    deliver,
    rules,
    trees,
    guide,
    labelling,
    discovery,
    project_settings,
    team,
]


class _Static(StaticFiles):
    async def get_response(self, path: str, scope: Scope) -> Response:
        response = await super().get_response(path, scope)
        response.headers["Cache-Control"] = "no-cache"  # or an upgrade would meet stale scripts
        return response


def add_workbench(app: FastAPI) -> None:
    for screen in SCREENS:
        app.include_router(screen.router, include_in_schema=False)
    if oidc.is_on():
        oidc.set_up(app)
    app.mount("/static", _Static(packages=[(__package__, "static")]))
