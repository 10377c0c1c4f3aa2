"""Faults that strike jobs. Each scenario asserts its outcome, and returns what it measured."""

import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import redis

from sayso_core.jobs.queue import MAX_LOSSES
from sayso_core.settings import Settings
from tests.deploy.processes import wait_until
from tests.faults.fuzzing import places
from tests.faults.job_kinds import JOB_KINDS, User, outcome
from tests.faults.stage import Stage
from tests.faults.traffic import ROUND, Traffic, percentile

SLOTS = Settings.worker_slots
BACKLOG = 50


def worker_killed(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """One kill -9 catches a job of every kind about to commit."""
    with ThreadPoolExecutor(SLOTS) as threads:

        def undisturbed(case):
            return outcome(case[1], User.with_project(stage, case[0]))

        cases = list(dict.fromkeys(JOB_KINDS.values()))
        expected = dict(zip(cases, threads.map(undisturbed, cases), strict=True))
        prepared = threads.map(lambda case: User.with_project(stage, case[0]), JOB_KINDS.values())
        users = dict(zip(JOB_KINDS, prepared, strict=True))

    with ThreadPoolExecutor(len(users)) as threads, _worker_with(stage, len(users) + 1) as worker:
        seen = {}
        for kind, user in users.items():
            stage.hold(user.team, kind)
            seen[kind] = threads.submit(outcome, JOB_KINDS[kind][1], user)
        for kind, user in users.items():
            wait_until(lambda k=kind, u=user: seen[k].done() or stage.is_held(u.team), kind)
            assert not seen[kind].done(), f"No {kind} job ran: {seen[kind].result()}"
        worker.kill()
        [(killed_at,)] = stage.sql("SELECT now()")
        stage.pass_leases()
        worker.start()
        for kind in users:
            found, wanted = seen[kind].result(), expected[JOB_KINDS[kind]]
            assert found == wanted, (kind, set(places(found)) ^ set(places(wanted)))

    restarts = stage.sql(
        "SELECT kind, state, attempt, started_at FROM jobs WHERE losses > 0 AND team_id = ANY(%s)",
        [user.team.id for user in users.values()],
    )
    assert sorted(job[:3] for job in restarts) == sorted((k, "succeeded", 2) for k in JOB_KINDS)
    return {
        f"{kind}: seconds to its restart": (started_at - killed_at).total_seconds()
        for kind, _, _, started_at in sorted(restarts)
    }


def redis_lost(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Wiped while it holds the only word of some jobs, and then killed."""
    worker, server = stage.sayso.process("worker"), stage.sayso.process("redis")
    team, rows = stage.new_team(), stage.scale.corpus[: stage.scale.job_rows]

    def start() -> int:
        return stage.start_import(team, stage.new_project(team), rows)

    def seconds_to_succeed(job: int) -> float:
        began = time.monotonic()
        assert stage.ended(team, job)["state"] == "succeeded"
        return time.monotonic() - began

    with redis.Redis.from_url(stage.sayso.redis_url) as broker:
        worker.kill()
        jobs = [start() for _ in range(3)]
        assert broker.llen("celery")
        broker.flushall()
        worker.start()
        after_wipe = sum(map(seconds_to_succeed, jobs))

        server.kill()
        while_down = seconds_to_succeed(start())
        time.sleep(stage.scale.outage_seconds)
        server.start()
        after_restart = seconds_to_succeed(start())
        wait_until(lambda: not broker.llen("celery"), "the worker to take messages again")
    assert [each.utterances for each in team.client.projects()] == [len(rows)] * 5
    return {
        "jobs lost, of 5": 0,  # or an assertion has failed
        "seconds for 3 imports whose messages were wiped": after_wipe,
        "seconds for an import while it is down": while_down,
        "seconds for an import after its restart": after_restart,
    }


def job_always_crashes(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """An import takes its worker down each time, and with it, twice, another team's."""
    worker, rows = stage.sayso.process("worker"), stage.scale.corpus[: stage.scale.job_rows]
    team, neighbours = stage.new_team(), stage.new_team()
    project, began = stage.new_project(team), time.monotonic()
    stage.hold(team, "import", attempts=MAX_LOSSES)
    stage.hold(neighbours, "import", attempts=MAX_LOSSES - 1)
    job = stage.start_import(team, project, rows)
    innocent = stage.start_import(neighbours, stage.new_project(neighbours), rows)
    before = stage.row_counts(team)
    for death in range(1, MAX_LOSSES + 1):
        stage.await_held(team)
        if death < MAX_LOSSES:
            stage.await_held(neighbours)
        worker.kill()
        stage.await_let_go(team)
        stage.pass_leases()
        worker.start()
    ended = stage.ended(team, job)
    seconds = time.monotonic() - began
    assert (ended["state"], f"worker died {MAX_LOSSES} times" in ended["error"]) == ("failed", True)
    assert stage.row_counts(team) == before
    assert stage.ended(neighbours, innocent)["state"] == "succeeded"
    return {"seconds until it is given up": seconds}


def job_cancelled(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Imports in all of the worker's slots are cancelled, and another team's job waits."""
    teams, other = [stage.new_team() for _ in range(SLOTS)], stage.new_team()
    jobs = []
    for team in teams:
        stage.hold(team, "import")
        jobs.append(stage.start_import(team, stage.new_project(team), stage.scale.large))
        stage.await_held(team)
    before = list(map(stage.row_counts, teams))
    waiting = stage.start_import(other, stage.new_project(other), stage.scale.corpus[:20])
    began = time.monotonic()
    for team, job in zip(teams, jobs, strict=True):
        ended = team.http.post(f"/jobs/{job}/cancel").json()
        assert (ended["state"], ended["error"]) == ("cancelled", "The job was cancelled.")
    assert stage.ended(other, waiting)["state"] == "succeeded"
    seconds = time.monotonic() - began
    for team in teams:
        stage.await_let_go(team)
    assert list(map(stage.row_counts, teams)) == before
    return {"seconds until the job that waited has ended": seconds}


def backlog(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """One team fills the worker and queues many more large jobs; then another team queues one."""
    busy, other = stage.new_team(), stage.new_team()
    projects = [stage.new_project(busy) for _ in range(5)]
    stage.hold(busy, "import")  # however fast the machine, the backlog is still there below
    jobs = [
        stage.start_import(busy, projects[n % 5], [(f"{t} {n}", y) for t, y in stage.scale.large])
        for n in range(BACKLOG)
    ]
    running = "SELECT 1 FROM jobs WHERE team_id = %s AND state = 'running'"
    wait_until(lambda: len(stage.sql(running, busy.id)) == SLOTS, "the worker to be full")
    job = stage.start_import(other, stage.new_project(other), stage.scale.corpus[:20])
    traffic.await_success()
    [(released_at,)], began = stage.sql("SELECT now()"), time.monotonic()
    stage.release()
    assert stage.ended(other, job)["state"] == "succeeded"
    seconds = time.monotonic() - began
    started = stage.sql(
        "SELECT team_id FROM jobs WHERE started_at > %s ORDER BY started_at", released_at
    )
    ahead = started.index((other.id,))
    assert ahead == 0
    time.sleep(stage.scale.outage_seconds)
    traffic.await_success()
    calls = traffic.since(began)
    for job in jobs:
        busy.http.post(f"/jobs/{job}/cancel").raise_for_status()
    return {
        "jobs that started ahead of the other team's": ahead,
        "seconds from a free slot to the end of the other team's import": seconds,
        "calls of a feedback round meanwhile, p95 ms": percentile(calls, 95, *ROUND),
        "predictions meanwhile, p99 ms": percentile(calls, 99, "predict"),
    }


@contextmanager
def _worker_with(stage: Stage, slots: int):
    worker = stage.sayso.process("worker")
    usual = worker.environment
    worker.environment = usual | {"SAYSO_WORKER_SLOTS": str(slots)}
    worker.restart()
    try:
        yield worker
    finally:
        stage.release()
        worker.environment = usual
        worker.restart()
