"""Erasing a whole project."""

from psycopg import sql

from sayso_core.database import Scope, transaction
from sayso_core.jobs import queue


def erase(scope: Scope) -> None:
    """Delete the project's rows from every table that has any, whoever writes it."""
    # A commit of its own: a finishing job locks the project before its own row, and we must not
    # hold the two in the other order.
    with transaction(scope) as db:
        for (job_id,) in db.execute(
            "SELECT id FROM jobs WHERE project_id = %(project)s AND ended_at IS NULL"
        ).fetchall():
            queue.cancel(db, job_id)
    with transaction(scope) as db:
        db.execute("DELETE FROM projects WHERE id = %(project)s")
        tables = db.execute(
            """
            SELECT table_name::text FROM information_schema.columns
            WHERE table_schema = 'public' AND column_name = 'project_id'
            """
        ).fetchall()
        for (table,) in tables:
            db.execute(
                sql.SQL("DELETE FROM {} WHERE project_id = %(project)s").format(
                    sql.Identifier(table)
                )
            )
