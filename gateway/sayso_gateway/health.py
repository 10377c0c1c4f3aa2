"""Probes for a supervisor or a load balancer."""

from fastapi import APIRouter

from sayso_core.database import NO_TEAM, transaction

router = APIRouter(tags=["health"])


@router.get("/healthz")
async def alive() -> dict[str, str]:
    """The process answers."""
    return {"status": "ok"}


@router.get("/readyz")
def ready() -> dict[str, str]:
    """PostgreSQL answers too. A service that is down fails only the calls that need it."""
    with transaction(NO_TEAM) as db:
        db.execute("SELECT FROM teams LIMIT 1")
    return {"status": "ok"}
