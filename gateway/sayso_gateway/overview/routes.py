from fastapi import APIRouter

from sayso_gateway.access.dependencies import InProject
from sayso_gateway.overview.advice import next_step
from sayso_gateway.overview.schemas import Basis, DateOrder, NextStep, Timeline, Traffic
from sayso_gateway.overview.timeline import timeline
from sayso_gateway.overview.traffic import traffic_by

router = APIRouter(prefix="/projects/{project}", tags=["overview"])


@router.get("/traffic")
def get_traffic(scope: InProject, by: Basis | None = None) -> Traffic:
    """What people ask for, by estimated share: by types if there are any, and else by clusters."""
    return traffic_by(scope, by)


@router.get("/timeline")
def get_timeline(
    scope: InProject,
    by: Basis | None = None,
    column: str | None = None,
    order: DateOrder | None = None,
) -> Timeline:
    """The largest reasons over time, by an imported column of dates."""
    return timeline(scope, by, column, order)


@router.get("/next-step")
def get_next_step(scope: InProject) -> NextStep:
    """The one step that would help the project most."""
    return next_step(scope)
