"""Erasing a whole project."""

from sayso_core.database import Scope, transaction
from sayso_core.jobs import queue
from sayso_core.project_tables import TABLES
from sayso_gateway.erasure.exclusion import erasing
from sayso_gateway.erasure.jobs import restart_jobs


def erase_project(scope: Scope) -> None:
    """Delete the project's rows from every table that has any, whoever writes it."""
    # A commit of its own, so that a long import stops and need not be waited for.
    with transaction(scope) as db:
        for (job_id,) in db.execute(
            "SELECT id FROM jobs WHERE project_id = %(project)s AND ended_at IS NULL"
        ).fetchall():
            queue.cancel(db, job_id)
    with erasing(scope) as db:
        for table in reversed(TABLES):
            db.execute(f"DELETE FROM {table.name} WHERE project_id = %(project)s")
        restart_jobs(db)  # for its lock: a claim takes that before the row of a job
        db.execute("DELETE FROM projects WHERE id = %(project)s")
