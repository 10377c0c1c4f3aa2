from fastapi import APIRouter

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import InProject, PathId
from sayso_gateway.history.editing import Editing
from sayso_gateway.history.records import CHANGES
from sayso_gateway.history.schemas import Change, Undo
from sayso_gateway.history.undo import undo
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}/changes", tags=["history"])


@router.get("")
def list_changes(scope: InProject, page: Paging) -> Page[Change]:
    """Every change to the types and labels, newest first."""
    with transaction(scope) as db:
        changes = db.all(
            Change,
            f"""
            {CHANGES} AND (%(after)s = 0 OR revision < %(after)s)
            ORDER BY revision DESC LIMIT %(limit)s + 1
            """,
            **vars(page),
        )
    return Page.of(changes, page.limit, lambda change: change.revision)


@router.post("/{revision}/undo")
def undo_change(editor: Editing, revision: PathId, request: Undo | None = None) -> Change:
    """Undo any change. If later ones overlap it, the answer is 409 and names them."""
    keep_later = bool(request and request.keep_later)
    return editor.apply("undo", lambda edit: undo(edit, revision, keep_later=keep_later))
