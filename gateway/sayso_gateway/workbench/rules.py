"""The Rules screen: editing normalisation and grammars, and going back to earlier versions."""

from typing import get_args

from fastapi import APIRouter, Request, Response

from sayso_core.database import transaction
from sayso_core.rules import ValueFormat
from sayso_gateway.access.dependencies import InProject
from sayso_gateway.paging import Cursor
from sayso_gateway.rules.records import newest_versions
from sayso_gateway.rules.routes import get_rules
from sayso_gateway.wire import Id, Page
from sayso_gateway.workbench.rendering import render_screen

VERSIONS_A_PAGE = 8

router = APIRouter()


@router.get("/projects/{project}/rules")
def rules(
    request: Request, scope: InProject, version: Id | None = None, cursor: Cursor = "0"
) -> Response:
    current = get_rules(scope)
    with transaction(scope) as db:
        versions = newest_versions(db, int(cursor), VERSIONS_A_PAGE + 1)
    return render_screen(
        request,
        scope,
        "rules",
        current=current.version,
        shown=get_rules(scope, version) if version else current,
        versions=Page.of(versions, VERSIONS_A_PAGE, lambda each: each.version),
        formats=get_args(ValueFormat),
    )
