"""What Prometheus learns of jobs.

A worker counts its own attempts. The queue is read from PostgreSQL at each scrape, since a worker
that is killed takes its last counts with it.
"""

from collections.abc import Collection, Iterator
from datetime import timedelta

from prometheus_client import Counter, Histogram
from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from sayso_core.database import NO_TEAM, transaction
from sayso_core.errors import UnavailableError
from sayso_core.jobs.queue import READY
from sayso_core.monitoring.buckets import JOB_SECONDS

OUTCOMES = ("succeeded", "refused", "failed", "postponed", "superseded")
STATES = ("blocked", "ready", "running")
RECENTLY = timedelta(minutes=15)

ATTEMPTS = Counter("sayso_job_attempts", "Attempts that ended.", ["kind", "outcome"])
RETRIES = Counter("sayso_job_retries", "Attempts after a job's first.", ["kind"])
WAIT = Histogram("sayso_job_wait_seconds", "Time to a first start.", ["kind"], buckets=JOB_SECONDS)
DURATION = Histogram("sayso_job_seconds", "Time to succeed.", ["kind"], buckets=JOB_SECONDS)


def start_at_zero(kinds: Collection[str]) -> None:
    """Prometheus sees no increase in a series that is born at 1, and jobs can be that rare."""
    for kind in kinds:
        for family in (RETRIES, WAIT, DURATION):
            family.labels(kind)
        for outcome in OUTCOMES:
            ATTEMPTS.labels(kind, outcome)


class QueueCollector(Collector):
    """The whole deployment's queue. Each of `kinds` is reported even if it has no job."""

    def __init__(self, kinds: Collection[str] = ()) -> None:
        self._kinds = kinds

    def describe(self) -> list[Metric]:
        return []  # or registering it would query the database

    def collect(self) -> Iterator[Metric]:
        try:
            found = _queue_by_kind()
        except UnavailableError:
            found = None
        yield GaugeMetricFamily("sayso_database_up", "PostgreSQL answers.", int(found is not None))
        if found is None:
            return
        jobs = GaugeMetricFamily("sayso_jobs", "Unfinished jobs.", labels=["kind", "state"])
        oldest = GaugeMetricFamily(
            "sayso_job_oldest_queued_seconds", "The age of the oldest queued job.", labels=["kind"]
        )
        broken = GaugeMetricFamily(
            "sayso_jobs_recently_failed",
            "Jobs that failed in the last 15 minutes through no fault of their input.",
            labels=["kind"],
        )
        empty = [0.0] * (len(STATES) + 2)
        for kind, (*depths, age, failed) in (dict.fromkeys(self._kinds, empty) | found).items():
            for state, depth in zip(STATES, depths, strict=True):
                jobs.add_metric([kind, state], depth)
            oldest.add_metric([kind], age)
            broken.add_metric([kind], failed)
        yield from (jobs, oldest, broken)


def _queue_by_kind() -> dict[str, list[float]]:
    """For each kind: its jobs in each of `STATES`, its oldest's age, and its recent failures."""
    with transaction(NO_TEAM) as db:
        rows = db.execute(
            f"""
            SELECT kind,
                count(*) FILTER (WHERE state = 'queued') - count(*) FILTER (WHERE {READY}),
                count(*) FILTER (WHERE {READY}),
                count(*) FILTER (WHERE state = 'running'),
                extract(epoch FROM now() - min(created_at) FILTER (WHERE state = 'queued')),
                count(*) FILTER (WHERE state = 'failed')
            FROM jobs job
            WHERE state IN ('queued', 'running') OR (
                state = 'failed' AND ended_at > now() - %(recently)s
                AND started_at IS NOT NULL AND coalesce(error_status, 500) >= 500
            )
            GROUP BY kind
            """,
            recently=RECENTLY,
        )
        return {kind: [float(value or 0) for value in values] for kind, *values in rows}
