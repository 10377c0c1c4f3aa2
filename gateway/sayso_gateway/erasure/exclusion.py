"""The transaction in which something is erased, which no job or cache can work against."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.errors import LockNotAvailable

from sayso_core import erasures
from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.jobs import queue
from sayso_core.jobs.broker import wake_worker

PATIENCE = "30s"


@contextmanager
def erasing(scope: Scope) -> Iterator[Transaction]:
    """Nothing else writes to the project meanwhile, and nothing read before is written after."""
    with transaction(scope) as db:
        try:
            db.execute(f"SET LOCAL lock_timeout = '{PATIENCE}'")
            erasures.hold_off_jobs(db)
            if not db.value("SELECT id FROM projects WHERE id = %(project)s FOR UPDATE"):
                raise NotFoundError("The project has been deleted.")
            db.execute("RESET lock_timeout")
        except LockNotAvailable:
            raise ConflictError(
                "A job is still saving to the project, so nothing was erased. "
                "Wait for it or cancel it, and try again."
            ) from None
        yield db
        # Last, and with claims held off until the commit: a job may have started just now.
        db.execute("SELECT pg_advisory_xact_lock(%(lock)s)", lock=queue.CLAIM_LOCK)
        restarted = db.execute(
            "UPDATE jobs SET state = 'queued' WHERE project_id = %(project)s AND state = 'running'"
        ).rowcount
        erasures.announce(db)
    if restarted:
        wake_worker()
