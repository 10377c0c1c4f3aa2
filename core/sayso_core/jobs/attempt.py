"""One attempt at a job, as its task sees it."""

import logging
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress

from psycopg.types.json import Jsonb

from sayso_core.database import Scope, Transaction, transaction
from sayso_core.erasures import hold_off_erasure
from sayso_core.errors import SaysoError, UnavailableError
from sayso_core.jobs import metrics, queue
from sayso_core.monitoring import request_id

HEARTBEAT_SECONDS = 0.5
HELD = "id = %(id)s AND attempt = %(attempt)s AND state = 'running'"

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
            self._enter(db)
            yield db
            self._renew(db)

    @contextmanager
    def finishing(self) -> Iterator[Transaction]:
        """The task's last transaction."""
        with transaction(self.scope) as db:
            self._enter(db)
            yield db
            self._update(
                db,
                "state = 'succeeded', ended_at = clock_timestamp(), result = %(result)s",
                result=Jsonb(self.result),
            )

    def run(self, task: "Task") -> None:
        """Run the task, and record how it ended."""
        claim, started = self.claim, time.perf_counter()
        fields = {
            "job": claim.id,
            "kind": claim.kind,
            "attempt": claim.attempt,
            "team": claim.team_id,
            "project": claim.project_id,
        }
        if claim.attempt == 1:
            metrics.WAIT.labels(claim.kind).observe(claim.waited.total_seconds())
        else:
            metrics.RETRIES.labels(claim.kind).inc()
        with request_id.adopting(claim.request_id):
            log.info("Job started", extra=fields)
            threading.Thread(target=self._beat, name="heartbeat", daemon=True).start()
            try:
                outcome = self._outcome_of(task)
            finally:
                self._over.set()
            seconds = time.perf_counter() - started
            log.info("Job ended", extra=fields | {"outcome": outcome, "seconds": round(seconds, 3)})
        metrics.ATTEMPTS.labels(claim.kind, outcome).inc()
        if outcome == "succeeded":
            metrics.DURATION.labels(claim.kind).observe(seconds)

    def _outcome_of(self, task: "Task") -> str:
        """One of `metrics.OUTCOMES`."""
        try:
            task(self)
        except SupersededError:
            return "superseded"
        except UnavailableError as error:
            # Left running, its lease runs out and the sweep retries it: the pause is the back-off.
            log.warning("Job %d will be retried: %s", self.claim.id, error)
            self._record("error = %(error)s, error_status = 503", error=str(error))
            return "postponed"
        except SaysoError as error:
            self._fail(str(error), error.http_status)
            return "refused" if error.http_status < 500 else "failed"
        except Exception:
            # A task whose rows were erased or deleted under it may hit any error.
            if self._has_lost_job():
                return "superseded"
            log.exception("Job %d (%s) failed.", self.claim.id, self.claim.kind)
            self._fail(f"Job {self.claim.id} hit an internal error; the worker's log has it.", 500)
            return "failed"
        return "succeeded"

    def hand_back(self) -> None:
        """Let another worker start the job at once."""
        self._record("state = 'queued'")

    def _enter(self, db: Transaction) -> None:
        """An erasure restarts running jobs, so what this attempt read before is never written."""
        hold_off_erasure(db)
        if not self._holds_job(db):
            raise SupersededError

    def _holds_job(self, db: Transaction) -> bool:
        query = f"SELECT EXISTS (SELECT FROM jobs WHERE {HELD})"
        return bool(db.value(query, id=self.claim.id, attempt=self.claim.attempt))

    def _has_lost_job(self) -> bool:
        with suppress(UnavailableError), transaction(self.scope) as db:
            return not self._holds_job(db)
        return False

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
            f"UPDATE jobs SET {assignments} WHERE {HELD}",
            id=self.claim.id,
            attempt=self.claim.attempt,
            **parameters,
        )
        if not updated.rowcount:
            self._superseded = True
            raise SupersededError


Task = Callable[[Attempt], None]
