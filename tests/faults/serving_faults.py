"""Faults that strike requests. Each scenario asserts its outcome, and returns what it measured."""

import itertools
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import httpx2 as httpx

from sayso.roles import SERVICES
from tests.deploy.processes import wait_until
from tests.faults.stage import Stage
from tests.faults.traffic import Call, Traffic, is_outage_of, percentile, timed

TEXTS = {"texts": ["I lost my card"]}
# For each service, a call that needs no other, or else no other but the reducer.
PROBES = {
    "reducer": ("POST", "analyze", TEXTS),
    "clusterer": ("POST", "clusterings", {"method": "lexical"}),
    "feedback": ("GET", "offers", None),
    "metric": ("POST", "predict", TEXTS | {"version": 1}),
    "sct": ("POST", "predict", TEXTS | {"version": 2}),
}
NEED_THE_REDUCER = {"clusterer", "metric", "sct"}


class Prober:
    """A small project with a model in each service that serves one."""

    def __init__(self, stage: Stage) -> None:
        self.team = stage.new_team()
        self.project = stage.new_project(self.team, stage.scale.corpus[:100])
        self.project.train()
        self.project.train(kind="sct")

    def call(self, method: str, path: str, body: object = None) -> Call:
        return timed(self.team, path, method, f"/projects/{self.project.id}/{path}", json=body)[0]

    def probe(self, service: str) -> Call:
        return self.call(*PROBES[service])

    def await_service(self, service: str) -> None:
        wait_until(lambda: not self.probe(service).failed, f"the {service} service to answer")


def postgres_killed(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Amid labelling and a stream of imports, and with one more import about to commit."""
    postgres, prober = stage.sayso.process("postgres"), Prober(stage)
    team, caught_team = stage.new_team(), stage.new_team()
    project, caught_project = stage.new_project(team), stage.new_project(caught_team)
    rows, pids = stage.scale.corpus[:20], [role.pid for role in stage.sayso.roles]
    stage.hold(caught_team, "import")
    caught = stage.start_import(caught_team, caught_project, rows)
    stage.await_held(caught_team)
    accepted = {}

    def keep_importing() -> None:
        with suppress(httpx.HTTPError):
            for number in itertools.count():
                text = f"import number {number}"
                accepted[text] = stage.start_import(team, project, [(text, "imported")])
                time.sleep(0.1)

    with ThreadPoolExecutor() as thread:
        importing = thread.submit(keep_importing)
        try:
            wait_until(lambda: len(accepted) >= 5 or importing.done(), "some imports")
            traffic.await_success()
        finally:
            postgres.kill()
    refused = prober.probe("metric")
    assert is_outage_of("PostgreSQL", refused), refused
    time.sleep(stage.scale.outage_seconds)
    postgres.start()
    back = time.monotonic()
    stage.pass_leases()
    for service in SERVICES:
        prober.await_service(service)
    recovery = time.monotonic() - back
    traffic.await_success()

    assert stage.ended(caught_team, caught)["state"] == "succeeded"
    assert caught_project.details().utterances == len(rows)
    assert {stage.ended(team, job)["state"] for job in accepted.values()} == {"succeeded"}
    imported = [utterance.text for utterance in project.utterances()]
    assert len(accepted) >= 5
    assert len(imported) == len(set(imported))
    lost_imports, (lost_labels, labels) = len(accepted.keys() - imported), traffic.lost_labels()
    assert (lost_imports, lost_labels) == (0, 0)
    assert [role.pid for role in stage.sayso.roles if role.running] == pids
    return {
        f"acknowledged labels lost, of {labels:,}": lost_labels,
        f"acknowledged imports lost, of {len(accepted):,}": lost_imports,
        "seconds to a 503 while it is down": refused.seconds,
        "seconds from its return until every service answers": recovery,
    }


def service_down(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Each service in turn loses all of its replicas."""
    prober, figures = Prober(stage), {}
    for service in SERVICES:
        replicas = stage.sayso.processes[service]
        for replica in replicas:
            replica.kill()
        for other in SERVICES:
            call = prober.probe(other)
            if other == service or (service == "reducer" and other in NEED_THE_REDUCER):
                assert is_outage_of(f"The {service} service", call), (service, call)
            else:
                assert not call.failed, (service, call)
        figures[f"{service}: ms to a 503 that names it"] = 1000 * prober.probe(service).seconds
        assert not prober.call("POST", "types", {"name": f"without the {service}"}).failed
        if service == "metric":  # which tests every kind of model
            assert is_outage_of(service, prober.call("POST", "models", {"kind": "sct"}))
        for replica in replicas:
            replica.start(wait=False)
        for replica in replicas:
            replica.await_ready()
        for other in SERVICES:  # each process finds out for itself that the service is back
            prober.await_service(other)
        traffic.await_success()
    assert prober.project.train(kind="sct").version == 3, "a refused training went ahead"
    return figures


def replica_killed(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """Of the two services behind a prediction, one replica each dies, returns, and takes over."""
    began = time.monotonic()
    first, second = zip(
        *(stage.sayso.processes[name] for name in ("reducer", "metric")), strict=True
    )
    for replica in first:
        replica.kill()
    traffic.await_success()
    for replica in first:
        replica.start(wait=False)
    for replica in first:
        replica.await_ready()
    with stage.without_loading():
        for replica in first:
            wait_until(lambda r=replica: _answered(r), f"{replica.name} to answer without loading")
    for replica in second:
        replica.terminate()  # as an upgrade does
    traffic.await_success()
    for replica in second:
        replica.start(wait=False)
    for replica in second:
        replica.await_ready()
    calls = [call for call in traffic.since(began) if call.kind == "predict"]
    return {
        f"failed predictions, of {len(calls):,}": sum(call.failed for call in calls),
        "predictions meanwhile, p99 ms": percentile(calls, 99, "predict"),
    }


def training_and_promotion(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """The project that the clients call trains a version, promotes it, and goes back."""
    [place], began = traffic.workplaces, time.monotonic()
    version = place.live.train().version
    for move, expected in (lambda: place.live.promote(version), version), (place.live.roll_back, 1):
        move()
        with stage.without_loading():
            traffic.await_success("predict")
            assert {place.live.predict(**TEXTS).version for _ in range(6)} == {expected}
        time.sleep(stage.scale.outage_seconds / 4)
    calls = [call for call in traffic.since(began) if call.kind == "predict"]
    return {
        "predictions a second": len(calls) / (time.monotonic() - began),
        "predictions, p50 ms": percentile(calls, 50, "predict"),
        "predictions, p99 ms": percentile(calls, 99, "predict"),
    }


def limits_reached(stage: Stage, traffic: Traffic) -> dict[str, float]:
    """One team runs into its limits on jobs and on requests, and the others do not notice."""
    team, other, rows = stage.new_team(), stage.new_team(), stage.scale.corpus[:20]
    stage.sql("UPDATE teams SET max_running_jobs = 1 WHERE id = %s", team.id)
    stage.hold(team, "import")
    jobs = [stage.start_import(team, stage.new_project(team), rows) for _ in range(3)]
    stage.await_held(team)
    stage.new_project(other, rows)  # in the slot that the team may not take
    assert len(stage.sql("SELECT 1 FROM jobs WHERE team_id = %s AND attempt > 0", team.id)) == 1
    stage.release()
    assert {stage.ended(team, job)["state"] for job in jobs} == {"succeeded"}

    stage.sql("UPDATE teams SET max_requests_a_minute = 1 WHERE id = %s", team.id)
    calls = (timed(team, "list", "GET", "/projects")[0] for _ in range(10))
    refused = next(call for call in calls if call.failed)
    assert (refused.status, "limit of 1 " in refused.detail) == (429, True)
    assert 1 <= int(refused.retry_after) <= 60
    return {"Retry-After of the 429, seconds": int(refused.retry_after)}


def _answered(replica) -> bool:
    """Whether it has served a part of a prediction since it started."""
    metrics = httpx.get(f"http://{replica.metrics_address}/metrics", trust_env=False).text
    return any(
        'code="OK"' in line and ("Predict" in line or "Analyze" in line) and float(line.split()[-1])
        for line in metrics.splitlines()
    )
