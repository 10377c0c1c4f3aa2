"""Probes for a supervisor or a load balancer."""

from fastapi import APIRouter, FastAPI, Request

from sayso_core.database import NO_TEAM, transaction
from sayso_core.errors import UnavailableError

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def ready(request: Request) -> dict[str, str]:
    """PostgreSQL answers too. A service that is down fails only the calls that need it."""
    check_ready(request.app)
    return {"status": "ok"}


def check_ready(app: FastAPI) -> None:
    if app.state.stopping:
        raise UnavailableError("This gateway is stopping.")
    with transaction(NO_TEAM) as db:
        db.execute("SELECT FROM teams LIMIT 1")
