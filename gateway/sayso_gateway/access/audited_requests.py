"""Which requests go into the audit log: changes, downloads and refusals."""

import logging

from fastapi import Request
from fastapi.dependencies.models import Dependant
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import Message, Send

from sayso_core.database import Scope, transaction
from sayso_core.errors import UnavailableError
from sayso_gateway.access.audit_log import Actor, record
from sayso_gateway.access.roles import Caller, Permission
from sayso_gateway.wire import MAX_ID

log = logging.getLogger(__name__)


def recording(request: Request, send: Send) -> Send:
    """Records a request, if it is of note, before its answer leaves. So no route can forget to."""

    async def record_and_send(message: Message) -> None:
        if message["type"] == "http.response.start" and _is_of_note(request, message):
            await run_in_threadpool(_record_request, request, refused=message["status"] == 403)
        await send(message)

    return record_and_send


def _is_of_note(request: Request, start: Message) -> bool:
    if start["status"] >= 300:
        return bool(start["status"] == 403)
    if request.method == "GET":
        is_json = Headers(raw=start["headers"]).get("content-type") == "application/json"
        return request.scope["path"].startswith("/v1/") and not is_json
    # Changes to the team record themselves, with their particulars, in their own transactions.
    return (
        getattr(request.state, "permission", None) in (Permission.EDIT, Permission.ADMINISTER)
        and not request.scope["path"].startswith("/v1/team")
        and not (
            request.query_params.get("dry_run") == "true"
            and _can_dry_run(request.scope["route"].dependant)
        )
    )


def _can_dry_run(dependant: Dependant) -> bool:
    """Any other route ignores the parameter, and must not slip past the log by it."""
    return any(field.name == "dry_run" for field in dependant.query_params) or any(
        map(_can_dry_run, dependant.dependencies)
    )


def _record_request(request: Request, *, refused: bool) -> None:
    caller: Caller = request.user
    # Only ids are kept of the address: a refused request may have anything in it.
    ids = {
        name: int(value)
        for name, value in request.path_params.items()
        if value.isascii() and value.isdecimal() and len(value) <= 18
    }
    project = ids.pop("project", getattr(request.state, "project", 0))
    action = request.scope["route"].name
    try:
        with transaction(Scope(caller.team, project if project <= MAX_ID else 0)) as db:
            detail = ", ".join(f"{name} {value}" for name, value in ids.items())
            record(db, Actor.of(caller), action, detail, refused=refused)
    except UnavailableError:  # the work is done, so its answer must still go out
        log.error("The audit log missed %s by %r of team %d.", action, caller.name, caller.team)
