"""The Celery worker: it claims jobs when woken, and sweeps for those that nobody claimed."""

import logging
import os
import signal
import threading
import time
from collections.abc import Mapping, Sequence
from contextlib import suppress
from typing import Any

from prometheus_client import REGISTRY

from sayso_core import files
from sayso_core.database import NO_TEAM, Scope, allow_connections, transaction
from sayso_core.errors import UnavailableError
from sayso_core.jobs import metrics, queue, shards
from sayso_core.jobs.attempt import Attempt, Task
from sayso_core.jobs.broker import CLAIM_TASK, celery_app
from sayso_core.monitoring import request_id
from sayso_core.settings import settings

SWEEP_SECONDS = 2
EXPIRY_SECONDS = 600
STUCK_SECONDS = 120  # far longer than a sweep takes, even to find that PostgreSQL is down

log = logging.getLogger(__name__)


class Worker:
    """Runs jobs on threads, which share one copy of the encoder and the compiled kernels."""

    def __init__(self, tasks: Mapping[str, Task], works: Sequence[shards.Work[Any]] = ()) -> None:
        self._tasks, self._works = tasks, works
        self._helping = threading.Lock()
        self._running: set[Attempt] = set()
        self._lock = threading.Lock()
        self._swept_at = time.monotonic()
        self._reaches_database = self._quitting = False

    def alive(self) -> bool:
        """The sweep is turning. A store that is down does not count: a restart would not help."""
        return time.monotonic() - self._swept_at < STUCK_SECONDS

    def ready(self) -> bool:
        """Its last sweep reached PostgreSQL. Without Redis, jobs only start a little later."""
        return self._reaches_database and not self._quitting

    def serve(self) -> None:
        """Work until a signal ends the process."""
        # A job holds two at most, and its heartbeat a third. The rest serve sweeps and scrapes.
        allow_connections(3 * settings().worker_slots + 2)
        metrics.start_at_zero(self._tasks)
        REGISTRY.register(metrics.QueueCollector(self._tasks))
        for number in (signal.SIGTERM, signal.SIGINT):
            signal.signal(number, self._quit)
        threading.Thread(target=self._sweep, name="sweep", daemon=True).start()
        app = celery_app()
        app.task(name=CLAIM_TASK)(self.drain)
        # Celery's `Worker` is this, and would also take over the signals and the log.
        app.WorkController(
            pool="threads",
            concurrency=settings().worker_slots,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        ).start()

    def drain(self) -> None:
        """Run ready jobs until none is left, so that a pipeline's steps follow without a pause."""
        with suppress(UnavailableError):  # the sweep tries again
            while (attempt := self._claim()) or self._help():
                if attempt is None:
                    continue
                try:
                    attempt.run(self._tasks[attempt.claim.kind])
                finally:
                    with self._lock:
                        self._running.remove(attempt)

    def _help(self) -> bool:
        """Only when idle, since its jobs already have all of its cores."""
        if self._running or not self._works or not self._helping.acquire(blocking=False):
            return False
        try:
            return shards.help_once(self._works)
        finally:
            self._helping.release()

    def _claim(self) -> Attempt | None:
        with self._lock:
            if len(self._running) >= settings().worker_slots:
                return None
            # A job that kills the process takes its neighbours with it. A last attempt never runs
            # beside another lost job, so that only the culprit uses up its attempts.
            worst = max((attempt.claim.losses for attempt in self._running), default=0)
            claim = queue.claim(list(self._tasks), max_losses=max(queue.MAX_LOSSES - 1 - worst, 0))
            if claim is None:
                return None
            attempt = Attempt(claim)
            self._running.add(attempt)
            return attempt

    def _sweep(self) -> None:
        next_expiry = time.monotonic()
        while True:
            try:
                if queue.sweep():  # not through Celery, so that jobs start while Redis is down
                    drains = settings().worker_slots - len(self._running)
                else:  # an idle worker looks for a job to help
                    drains = 0 if self._running else 1
                for _ in range(drains):
                    threading.Thread(target=self.drain, name="drain", daemon=True).start()
                if time.monotonic() >= next_expiry:
                    _delete_leftovers()
                    next_expiry += EXPIRY_SECONDS
                self._reaches_database = True
            except UnavailableError as error:
                self._reaches_database = False
                log.warning("Could not sweep for jobs: %s", error)
            except Exception:
                log.exception("The sweep for jobs failed.")
            self._swept_at = time.monotonic()
            time.sleep(SWEEP_SECONDS)

    def _quit(self, *_: object) -> None:
        """Hand the running jobs back and leave. Their writes are fenced, so none need finish."""
        if self._quitting:  # a second signal, which has interrupted the handling of the first
            return
        self._quitting = True
        with self._lock:
            for attempt in self._running:
                attempt.hand_back()
                with request_id.adopting(attempt.claim.request_id):
                    log.info("Job handed back", extra={"job": attempt.claim.id})
            os._exit(0)


def _delete_leftovers() -> None:
    with transaction(NO_TEAM) as db:
        teams = db.execute("SELECT id FROM teams").fetchall()
    for (team,) in teams:
        with transaction(Scope(team)) as db:
            files.delete_expired(db)
            shards.delete_abandoned(db)
