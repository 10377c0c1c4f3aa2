"""The transaction in which something is erased, which no job or cache can work against."""

from collections.abc import Iterator
from contextlib import contextmanager

from psycopg.errors import LockNotAvailable

from sayso_core import erasures
from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.jobs.broker import wake_worker
from sayso_gateway.erasure.jobs import restart_jobs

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
        restart_jobs(db)
        erasures.announce(db)
        waiting = db.value(
            "SELECT count(*) FROM jobs WHERE project_id = %(project)s AND state = 'queued'"
        )
    if waiting:
        wake_worker()
