"""What an erasure does to the project's jobs."""

from sayso_core.database import Transaction
from sayso_core.jobs import queue

# Their arguments are settings and ids. Any other job holds or reads what its user sent.
RESTARTED_JOBS = (
    "reduce",
    "cluster",
    "train-metric",
    "train-sct",
    "evaluate",
    "export",
    "archive",
    "discover",
    "draft-guide",
)


def restart_jobs(db: Transaction) -> None:
    """Fence off what the running jobs have read. No job starts until the commit, so do it last."""
    db.execute("SELECT pg_advisory_xact_lock(%(lock)s)", lock=queue.CLAIM_LOCK)
    db.execute(
        """
        UPDATE jobs SET state = 'queued', error = NULL, error_status = NULL
        WHERE project_id = %(project)s AND state = 'running'
        """
    )
    db.execute("DELETE FROM shards WHERE project_id = %(project)s")


def clear_jobs(db: Transaction) -> None:
    """An ended job keeps only the numbers of its result, which later jobs may be waiting for."""
    restart_jobs(db)
    db.execute(
        """
        UPDATE jobs SET error = 'An erasure removed the reason why this job failed.'
        WHERE project_id = %(project)s AND state = 'failed'
        """
    )
    db.execute(
        """
        UPDATE jobs SET state = 'cancelled', ended_at = now(),
            error = 'An erasure removed what this job was given. Send it again.'
        WHERE project_id = %(project)s AND ended_at IS NULL AND kind <> ALL(%(restarted)s)
        """,
        restarted=list(RESTARTED_JOBS),
    )
    queue.end_dependants(db)
    db.execute(
        """
        UPDATE jobs SET arguments = '{}', progress = NULL, result = (
            SELECT coalesce(jsonb_object_agg(key, value), '{}') FROM jsonb_each(result)
            WHERE jsonb_typeof(value) IN ('number', 'boolean')
        )
        WHERE project_id = %(project)s AND ended_at IS NOT NULL
        """
    )
