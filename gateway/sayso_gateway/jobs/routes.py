import asyncio
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Path, Query
from starlette.concurrency import run_in_threadpool

from sayso_core.database import Scope, transaction
from sayso_core.jobs import queue
from sayso_gateway.access.dependencies import InProject, InTeam, within_reach
from sayso_gateway.access.roles import Caller
from sayso_gateway.jobs import endings
from sayso_gateway.jobs.records import job_view, latest_jobs
from sayso_gateway.jobs.schemas import Job
from sayso_gateway.paging import Paging
from sayso_gateway.wire import Page

router = APIRouter(tags=["jobs"])

JobId = Annotated[int, Path(ge=1, lt=2**63)]


@router.get("/jobs/{job}")
async def get_job(
    caller: InTeam, job: JobId, wait: Annotated[float, Query(ge=0, le=30)] = 0
) -> Job:
    """A job. With `wait`, the reply comes when it ends, or after that many seconds."""
    with endings.watching(job) as ended:
        view = await run_in_threadpool(_reachable, caller, job)
        if view.ended_at or not wait:
            return view
        with suppress(TimeoutError):
            await asyncio.wait_for(ended.wait(), wait)
    return await run_in_threadpool(job_view, Scope(caller.team), job)


@router.post("/jobs/{job}/cancel")
def cancel_job(caller: InTeam, job: JobId) -> Job:
    """Cancel a job and the unfinished steps of its pipeline. A job that has ended is unchanged."""
    _reachable(caller, job)
    with transaction(Scope(caller.team)) as db:
        queue.cancel(db, job)
    return job_view(Scope(caller.team), job)


@router.get("/projects/{project}/jobs")
def list_jobs(scope: InProject, page: Paging) -> Page[Job]:
    """The project's jobs, newest first."""
    with transaction(scope) as db:
        jobs = latest_jobs(db, page.after, page.limit + 1)
    return Page.of(jobs, page.limit, lambda job: job.id)


def _reachable(caller: Caller, job: int) -> Job:
    view = job_view(Scope(caller.team), job)
    within_reach(caller, view.project)
    return view
