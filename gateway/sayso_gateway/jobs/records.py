"""Reading jobs. The table is outside row-level security, so these queries name the team."""

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import NotFoundError
from sayso_gateway.jobs.schemas import Job

OWN_JOBS = """
    SELECT id, project_id AS project, kind, state, result, error, error_status, created_at,
        ended_at,
        CASE state WHEN 'running' THEN progress WHEN 'queued' THEN (
            SELECT progress FROM jobs
            WHERE project_id = job.project_id AND state = 'running' ORDER BY id LIMIT 1
        ) END AS progress
    FROM jobs job WHERE team_id = %(team)s
"""


def job_view(scope: Scope, job_id: int) -> Job:
    with transaction(scope) as db:
        job = db.first(Job, f"{OWN_JOBS} AND id = %(id)s", id=job_id)
    if job is None:
        raise NotFoundError(f"Your team has no job {job_id}.")
    return job


def latest_jobs(db: Transaction, before: int, limit: int) -> list[Job]:
    return db.all(
        Job,
        f"""
        {OWN_JOBS} AND project_id = %(project)s AND (%(before)s = 0 OR id < %(before)s)
        ORDER BY id DESC LIMIT %(limit)s
        """,
        before=before,
        limit=limit,
    )


def latest_job(scope: Scope, *kinds: str) -> Job | None:
    """The project's newest job of these kinds, which for a pipeline is its last step."""
    with transaction(scope) as db:
        return db.first(
            Job,
            f"""
            {OWN_JOBS} AND project_id = %(project)s AND kind = ANY(%(kinds)s)
            ORDER BY id DESC LIMIT 1
            """,
            kinds=list(kinds),
        )


def latest_mining(scope: Scope) -> Job | None:
    """The last step of the newest import, reduction or clustering."""
    return latest_job(scope, "import", "reduce", "cluster")
