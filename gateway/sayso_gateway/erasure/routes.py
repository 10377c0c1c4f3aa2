from typing import Annotated

from fastapi import APIRouter, Query

from sayso_core.database import transaction
from sayso_gateway.access.dependencies import Administering, PathId, SignedIn
from sayso_gateway.erasure.people import erase_person, past_erasures
from sayso_gateway.erasure.projects import erase_project
from sayso_gateway.erasure.schemas import Erasure, ErasureOutcome, ErasureRequest
from sayso_gateway.erasure.versions import delete_version
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(prefix="/projects/{project}", tags=["erasure"])


@router.delete("", status_code=204)
def delete_project(scope: Administering) -> None:
    """Erase the project, its utterances and everything made from them. This cannot be undone."""
    erase_project(scope)


@router.post("/erasures")
def erase(
    scope: Administering,
    caller: SignedIn,
    request: ErasureRequest,
    dry_run: Annotated[bool, Query(description="Only say what would be erased.")] = False,
) -> ErasureOutcome:
    """Erase people's conversations and all that was made from them. This cannot be undone."""
    return erase_person(scope, caller.name, request, dry_run=dry_run)


@router.get("/erasures")
def list_erasures(scope: Administering, page: Paging) -> Page[Erasure]:
    """Past erasures, newest first, each with the model versions that still hold some of it."""
    with transaction(scope, snapshot=True) as db:
        erasures = past_erasures(db, page.after, page.limit + 1)
    return Page.of(erasures, page.limit, lambda erasure: erasure.id)


@router.delete("/models/{version}", status_code=204)
def delete_model(scope: Administering, version: PathId) -> None:
    """Erase a version with its tests. The one in production is refused, unless it is the last."""
    delete_version(scope, version)
