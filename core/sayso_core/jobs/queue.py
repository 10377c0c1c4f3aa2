"""The jobs table: adding, claiming, ending and recovering jobs."""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from psycopg.types.json import Jsonb

from sayso_core.database import NO_TEAM, Scope, Transaction, transaction
from sayso_core.jobs.broker import wake_worker
from sayso_core.monitoring import request_id

LEASE = timedelta(seconds=20)
MAX_LOSSES = 3
CLAIM_LOCK = 0x5A150_02

# A project runs one job of a kind at a time, so that two never extend the same result.
READY = """
    job.state = 'queued'
    AND NOT EXISTS (
        SELECT FROM jobs earlier WHERE earlier.id = ANY(job.after) AND earlier.state <> 'succeeded'
    )
    AND NOT EXISTS (
        SELECT FROM jobs twin
        WHERE twin.state = 'running' AND (twin.project_id, twin.kind) = (job.project_id, job.kind)
    )
    AND (SELECT count(*) FROM jobs WHERE team_id = job.team_id AND state = 'running')
        < (SELECT max_running_jobs FROM teams WHERE id = job.team_id)
"""


@dataclass(frozen=True)
class Claim:
    """One attempt at a job."""

    id: int
    team_id: int
    project_id: int
    kind: str
    arguments: dict[str, Any]
    attempt: int
    losses: int
    inherited: dict[str, Any]  # the results of the jobs that it waited for
    request_id: str | None
    waited: timedelta  # since it was added, or since the last of those ended


def submit(
    scope: Scope, kind: str, arguments: dict[str, Any] | None = None, after: Sequence[int] = ()
) -> int:
    """Add a job that starts once those in `after` have succeeded, and ends if one does not."""
    with transaction(scope) as db:
        job_id: int = db.value(
            """
            INSERT INTO jobs (team_id, project_id, kind, arguments, after, request_id)
            VALUES (
                %(team)s, %(project)s, %(kind)s, %(arguments)s, %(after)s::bigint[], %(request_id)s
            )
            RETURNING id
            """,
            kind=kind,
            arguments=Jsonb(arguments or {}),
            after=list(after),
            request_id=request_id.current.get(),
        )
        end_dependants(db)
    wake_worker()
    return job_id


def claim(kinds: Sequence[str], *, max_losses: int = MAX_LOSSES) -> Claim | None:
    """Start a ready job of the team with the fewest running, and then the longest unserved."""
    with transaction(NO_TEAM) as db:
        db.execute("SELECT pg_advisory_xact_lock(%(lock)s)", lock=CLAIM_LOCK)
        return db.first(
            Claim,
            f"""
            UPDATE jobs
            SET state = 'running', attempt = attempt + 1, started_at = clock_timestamp(),
                lease_until = clock_timestamp() + %(lease)s, progress = NULL
            WHERE state = 'queued' AND id = (
                SELECT id FROM jobs job
                WHERE {READY} AND kind = ANY(%(kinds)s) AND losses <= %(max_losses)s
                ORDER BY
                    (SELECT count(*) FROM jobs WHERE team_id = job.team_id AND state = 'running'),
                    (SELECT max(started_at) FROM jobs WHERE team_id = job.team_id) NULLS FIRST,
                    id
                LIMIT 1
            )
            RETURNING id, team_id, project_id, kind, arguments, attempt, losses, (
                SELECT coalesce(jsonb_object_agg(key, value), '{{}}')
                FROM jobs earlier, jsonb_each(earlier.result) WHERE earlier.id = ANY(jobs.after)
            ) AS inherited, request_id, started_at - greatest(
                created_at, (SELECT max(ended_at) FROM jobs earlier WHERE id = ANY(jobs.after))
            ) AS waited
            """,
            lease=LEASE,
            kinds=list(kinds),
            max_losses=max_losses,
        )


def cancel(db: Transaction, job_id: int) -> None:
    """End a job, the unfinished jobs that it waits for, and those that wait for it."""
    db.execute(
        """
        WITH RECURSIVE pipeline AS (
            SELECT id, after FROM jobs WHERE id = %(id)s AND team_id = %(team)s
            UNION
            SELECT jobs.id, jobs.after FROM jobs JOIN pipeline ON jobs.id = ANY(pipeline.after)
        )
        UPDATE jobs SET state = 'cancelled', ended_at = now(), error = 'The job was cancelled.'
        WHERE id IN (SELECT id FROM pipeline) AND state IN ('queued', 'running')
        """,
        id=job_id,
    )
    end_dependants(db)


def end_dependants(db: Transaction) -> None:
    """End, for the same reason, every job that waits for one that failed or was cancelled."""
    while db.execute(
        """
        UPDATE jobs job
        SET state = cause.state, error = cause.error, error_status = cause.error_status,
            ended_at = now()
        FROM jobs cause
        WHERE job.state = 'queued' AND cause.id = ANY(job.after)
            AND cause.state IN ('failed', 'cancelled')
        """
    ).rowcount:
        continue


def sweep() -> bool:
    """Queue again, or give up on, the jobs whose lease ran out. True if any job is ready."""
    with transaction(NO_TEAM) as db:
        db.execute(
            """
            UPDATE jobs
            SET state = 'failed', ended_at = now(), error = coalesce(error, %(reason)s)
            WHERE state = 'running' AND lease_until < now() AND losses + 1 >= %(max_losses)s
            """,
            max_losses=MAX_LOSSES,
            reason=f"The job's worker died {MAX_LOSSES} times. It may have run out of memory.",
        )
        db.execute(
            """
            UPDATE jobs SET state = 'queued', losses = losses + 1, error = NULL, error_status = NULL
            WHERE state = 'running' AND lease_until < now()
            """
        )
        end_dependants(db)
        return bool(db.value(f"SELECT EXISTS (SELECT FROM jobs job WHERE {READY})"))
