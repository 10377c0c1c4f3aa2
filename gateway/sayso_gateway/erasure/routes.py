from fastapi import APIRouter

from sayso_gateway.access.dependencies import Administering
from sayso_gateway.erasure.projects import erase

router = APIRouter(prefix="/projects/{project}", tags=["erasure"])


@router.delete("", status_code=204)
def delete_project(scope: Administering) -> None:
    """Erase the project, its utterances and everything made from them. This cannot be undone."""
    erase(scope)
