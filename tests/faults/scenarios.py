"""The scenarios, which `test_faults.py` runs quickly and `benchmarks/faults.py` in full."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from tests.faults import job_faults, serving_faults
from tests.faults.stage import Scale, Stage, stage_of
from tests.faults.traffic import Traffic, Workplace, failures

SCENARIOS = {
    "Training and a promotion": serving_faults.training_and_promotion,
    "kill -9 of a worker": job_faults.worker_killed,
    "Redis lost": job_faults.redis_lost,
    "PostgreSQL killed": serving_faults.postgres_killed,
    "A service down": serving_faults.service_down,
    "A replica killed": serving_faults.replica_killed,
    "A job that always crashes": job_faults.job_always_crashes,
    "A job cancelled": job_faults.job_cancelled,
    "50 large jobs": job_faults.backlog,
    "A team at its limits": serving_faults.limits_reached,
}
# In any other scenario, the analysts and the clients must notice nothing.
OUTAGES = {"PostgreSQL killed": "PostgreSQL", "A service down": "service is unavailable"}


@contextmanager
def company(scale: Scale) -> Iterator[tuple[Stage, Traffic]]:
    """A deployment with two replicas of the services that predict, and people at work on it."""
    with (
        stage_of(scale, {"reducer": 2, "metric": 2}) as stage,
        Traffic(stage, [Workplace.on(stage)]).running(think_seconds=1) as traffic,
    ):
        yield stage, traffic


def play(name: str, stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Run one scenario, with the checks that all of them share."""
    logged = [len(role.log()) for role in stage.sayso.roles]
    began = time.monotonic()
    try:
        traffic.await_success()
        figures = SCENARIOS[name](stage, traffic)
        traffic.await_success()
    finally:
        _mend(stage)
    failed = failures(traffic.since(began), excused=OUTAGES.get(name))
    assert not failed, failed
    assert traffic.lost_labels(began)[0] == 0, "acknowledged labels were lost"
    for role, start in zip(stage.sayso.roles, logged, strict=True):
        assert "Traceback" not in role.log()[start:], role.log()[start:]
    return figures


def _mend(stage: Stage) -> None:
    """So that a scenario that fails half-way does not fail the next."""
    for process in (*map(stage.sayso.process, ("postgres", "redis")), *stage.sayso.roles):
        if not process.running:
            process.start()
    stage.release()
