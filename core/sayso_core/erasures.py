"""How an erasure reaches the rest of the deployment: the running jobs, and every replica."""

import logging
import threading
import time

import psycopg

from sayso_core.database import Transaction, connect
from sayso_core.errors import UnavailableError
from sayso_core.forgetting import forget
from sayso_core.settings import settings

CHANNEL = "erased"
WRITING_LOCK = 0x5A150_03  # the first half of a key whose second half is the project
CHECK_SECONDS = 10
RECONNECT_SECONDS = 2

log = logging.getLogger(__name__)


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
    threading.Thread(target=_listen, name="erasures", daemon=True).start()


def _listen() -> None:
    may_have_missed = False
    while True:
        try:
            with connect(settings().require("database_url")) as connection:
                connection.execute(f"LISTEN {CHANNEL}")
                if may_have_missed:
                    forget(None)
                while True:
                    for notice in connection.notifies(timeout=CHECK_SECONDS):
                        forget(int(notice.payload))
                    connection.execute("SELECT")  # a broken connection can be merely silent
        except (psycopg.OperationalError, UnavailableError) as error:
            log.warning("Not listening for erasures: %s", error)
            may_have_missed = True
            time.sleep(RECONNECT_SECONDS)
