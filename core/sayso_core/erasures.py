"""How an erasure reaches the rest of the deployment: the running jobs, and every replica."""

from sayso_core.database import Transaction
from sayso_core.forgetting import forget
from sayso_core.notices import listen

CHANNEL = "erased"
WRITING_LOCK = 0x5A150_03  # the first half of a key whose second half is the project


def hold_off_erasure(db: Transaction) -> None:
    """Wait for an erasure that is under way, and keep the next one out until the commit."""
    db.execute("SELECT pg_advisory_xact_lock_shared(%(lock)s, %(project)s)", lock=WRITING_LOCK)


def hold_off_jobs(db: Transaction) -> None:
    """Wait for the project's jobs to commit what they are writing, and stop them writing more."""
    db.execute("SELECT pg_advisory_xact_lock(%(lock)s, %(project)s)", lock=WRITING_LOCK)


def announce(db: Transaction) -> None:
    """Once the transaction commits, every process forgets what it holds of the project."""
    db.execute("SELECT pg_notify(%(channel)s, %(project)s::text)", channel=CHANNEL)


def start_listening() -> None:
    """Call once in each process that serves."""
    listen(CHANNEL, lambda _, project: forget(int(project)), on_return=lambda: forget(None))
