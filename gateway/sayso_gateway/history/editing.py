"""Running a request as one recorded change: once only, and perhaps only as a dry run."""

import hashlib
import threading
from collections.abc import Callable
from dataclasses import dataclass
from typing import Annotated
from weakref import WeakValueDictionary

from fastapi import Depends, Header, Query, Request

from sayso_core.database import Scope, transaction
from sayso_core.errors import InvalidInputError
from sayso_gateway.access.dependencies import InProject, SignedIn
from sayso_gateway.history.edit import Edit
from sayso_gateway.history.records import find_change
from sayso_gateway.history.schemas import Change

# Changes to a project wait here, and not each on a connection that other teams need.
_turns: WeakValueDictionary[Scope, threading.Semaphore] = WeakValueDictionary()


@dataclass(frozen=True)
class Editor:
    scope: Scope
    author: str
    dry_run: bool
    key: str | None
    digest: bytes

    def apply(self, kind: str, operation: Callable[[Edit], None]) -> Change:
        """A dry run does all the same work and rolls it back, so its counts are exact."""
        with _turns.setdefault(self.scope, threading.Semaphore()), transaction(self.scope) as db:
            edit = Edit.begin(db, self.author)
            if earlier := self._earlier(edit):
                return earlier
            operation(edit)
            if self.dry_run:
                db.connection.rollback()
                return edit.describe(kind)
            return edit.record(kind, self.key, self.digest)

    def _earlier(self, edit: Edit) -> Change | None:
        """The change that this request made the first time that it was sent."""
        if self.key is None or self.dry_run:
            return None
        earlier = edit.db.execute(
            """
            SELECT revision, request_digest FROM changes
            WHERE project_id = %(project)s AND request_key = %(key)s
            """,
            key=self.key,
        ).fetchone()
        if earlier is None:
            return None
        if earlier[1] != self.digest:
            raise InvalidInputError("This Idempotency-Key was already used for another request.")
        return find_change(edit.db, earlier[0])


async def _editor(
    request: Request,
    scope: InProject,
    caller: SignedIn,
    dry_run: Annotated[bool, Query(description="Only count what would change.")] = False,
    idempotency_key: Annotated[
        str | None,
        Header(max_length=200, description="A retry with the same key gets the first reply."),
    ] = None,
) -> Editor:
    digest = hashlib.sha256(f"{request.method} {request.url.path} ".encode() + await request.body())
    return Editor(scope, caller.name, dry_run, idempotency_key, digest.digest())


Editing = Annotated[Editor, Depends(_editor)]
