"""One attempt at a job, as its task sees it."""

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from psycopg.types.json import Jsonb

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.errors import SaysoError, UnavailableError
from sayso_core.jobs import queue

HEARTBEAT_SECONDS = 0.5

log = logging.getLogger(__name__)


class SupersededError(Exception):
    """The job was cancelled, or given to another worker, so this attempt must leave no trace."""


class Attempt:
    """Holds a job's lease while its task runs, and fences that task's writes.

    A task writes only inside `writing()`, and fills `result` inside `finishing()`: its outcome
    and the job's success become visible in the same commit. `result` starts as the results of the
    jobs that this one waited for.
    """

    def __init__(self, claim: queue.Claim) -> None:
        self.claim = claim
        self.scope = Scope(claim.team_id, claim.project_id)
        self.result = dict(claim.inherited)
        self._progress: dict[str, object] | None = None
        self._superseded = False
        self._over = threading.Event()

    def report(self, stage: str, done: int = 0, total: int | None = None) -> None:
        """Note the progress for the next heartbeat. A cancelled task stops here."""
        if self._superseded:
            raise SupersededError
        self._progress = {"stage": stage, "done": done, "total": total}

    @contextmanager
    def writing(self) -> Iterator[Transaction]:
        """A transaction that commits only if this attempt still holds the job."""
        with transaction(self.scope) as db:
            yield db
            self._renew(db)

    @contextmanager
    def finishing(self) -> Iterator[Transaction]:
        """The task's last transaction."""
        with transaction(self.scope) as db:
            yield db
            self._update(
                db,
                "state = 'succeeded', ended_at = clock_timestamp(), result = %(result)s",
                result=Jsonb(self.result),
            )

    def run(self, task: "Task") -> None:
        """Run the task, and record how it ended."""
        threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
        try:
            task(self)
        except SupersededError:
            log.info("Job %d was cancelled or taken over.", self.claim.id)
        except UnavailableError as error:
            # Left running, its lease runs out and the sweep retries it: the pause is the back-off.
            log.warning("Job %d will be retried: %s", self.claim.id, error)
            self._record("error = %(error)s, error_status = 503", error=str(error))
        except SaysoError as error:
            self._fail(str(error), error.http_status)
        except Exception:
            log.exception("Job %d (%s) failed.", self.claim.id, self.claim.kind)
            self._fail(f"Job {self.claim.id} hit an internal error; the worker's log has it.", 500)
        finally:
            self._over.set()

    def hand_back(self) -> None:
        """Let another worker start the job at once."""
        self._record("state = 'queued'")

    def _fail(self, message: str, status: int) -> None:
        self._record(
            "state = 'failed', ended_at = now(), error = %(error)s, error_status = %(status)s",
            error=message,
            status=status,
        )

    def _record(self, assignments: str, **parameters: object) -> None:
        with suppress(SupersededError, UnavailableError), transaction(self.scope) as db:
            self._update(db, assignments, **parameters)
            queue.end_dependants(db)

    def _beat(self) -> None:
        while not self._superseded and not self._over.wait(HEARTBEAT_SECONDS):
            with suppress(SupersededError, UnavailableError), transaction(self.scope) as db:
                self._renew(db)

    def _renew(self, db: Transaction) -> None:
        self._update(
            db,
            "lease_until = clock_timestamp() + %(lease)s, progress = %(progress)s",
            lease=queue.LEASE,
            progress=self._progress and Jsonb(self._progress),
        )

    def _update(self, db: Transaction, assignments: str, **parameters: object) -> None:
        updated = db.execute(
            f"UPDATE jobs SET {assignments}"
            " WHERE id = %(id)s AND attempt = %(attempt)s AND state = 'running'",
            id=self.claim.id,
            attempt=self.claim.attempt,
            **parameters,
        )
        if not updated.rowcount:
            self._superseded = True
            raise SupersededError


Task = Callable[[Attempt], None]
