"""The stack's own worker does not know these kinds of job, so each test plays the worker."""

import threading
import uuid

import pytest

from sayso import Client
from sayso_core.database import NO_TEAM, Scope, transaction
from sayso_core.errors import InvalidInputError, UnavailableError
from sayso_core.jobs import queue
from sayso_core.jobs.attempt import Attempt
from sayso_core.jobs.worker import Worker
from sayso_gateway.access.tokens import caller_of
from sayso_gateway.jobs.records import job_view


@pytest.fixture
def kind(stack):
    kind = uuid.uuid4().hex
    yield kind
    with transaction(NO_TEAM) as db:
        db.execute("DELETE FROM jobs WHERE kind = %(kind)s", kind=kind)


def succeed(job):
    with job.finishing() as db:
        db.allocate_ids("written")
        job.result.update(job.claim.arguments)


def writes(scope):
    with transaction(scope) as db:
        return db.allocate_ids("written", 0).start - 1


def lose_worker(job_id):
    with transaction(NO_TEAM) as db:
        db.execute("UPDATE jobs SET lease_until = '2000-01-01' WHERE id = %(id)s", id=job_id)
    queue.sweep()


def test_a_pipeline_runs_in_order_and_gathers_its_results(scope, kind):
    first = queue.submit(scope, kind, {"reduction": 7, "clustering": 1})
    second = queue.submit(scope, kind, {"clustering": 2}, after=[first])
    Worker({kind: succeed}).drain()
    job = job_view(scope, second)
    assert (job.state, job.result.reduction, job.result.clustering) == ("succeeded", 7, 2)


def test_a_failure_ends_the_waiting_jobs_with_its_reason_and_leaves_no_writes(scope, kind):
    def fail(job):
        with job.finishing() as db:
            db.allocate_ids("written")
            raise InvalidInputError("Row 3 is bad.")

    first = queue.submit(scope, kind)
    second = queue.submit(scope, kind, after=[first])
    Worker({kind: fail}).drain()
    late = queue.submit(scope, kind, after=[second])
    for job in (job_view(scope, job_id) for job_id in (first, second, late)):
        assert (job.state, job.error, job.error_status) == ("failed", "Row 3 is bad.", 422)
    assert writes(scope) == 0


def test_an_unexpected_error_does_not_reach_the_user(scope, kind):
    def crash(_):
        raise KeyError("a customer's words")

    job_id = queue.submit(scope, kind)
    Worker({kind: crash}).drain()
    job = job_view(scope, job_id)
    assert job.state == "failed"
    assert "customer" not in job.error


def test_a_worker_that_lost_its_lease_cannot_write(scope, kind):
    job_id = queue.submit(scope, kind)
    stale = Attempt(queue.claim([kind]))
    lose_worker(job_id)
    fresh = Attempt(queue.claim([kind]))
    stale.run(succeed)
    assert (job_view(scope, job_id).state, writes(scope)) == ("running", 0)
    fresh.run(succeed)
    assert (job_view(scope, job_id).state, writes(scope)) == ("succeeded", 1)


def test_a_job_that_keeps_killing_its_worker_is_given_up(scope, kind):
    job_id = queue.submit(scope, kind)
    attempts = 0
    while queue.claim([kind]):
        attempts += 1
        lose_worker(job_id)
    assert attempts == queue.MAX_LOSSES
    assert "worker died" in job_view(scope, job_id).error


def test_an_outage_is_retried(scope, kind):
    def unreachable(_):
        raise UnavailableError("The reducer is away.")

    job_id = queue.submit(scope, kind)
    Worker({kind: unreachable}).drain()
    lose_worker(job_id)
    Worker({kind: succeed}).drain()
    job = job_view(scope, job_id)
    assert (job.state, job.error) == ("succeeded", None)


def test_a_job_that_is_handed_back_can_start_again_at_once(scope, kind):
    queue.submit(scope, kind)
    Attempt(queue.claim([kind])).hand_back()
    again = queue.claim([kind])
    assert (again.attempt, again.losses) == (2, 0)


def test_cancelling_stops_a_running_pipeline_and_frees_its_worker(scope, kind, http):
    def endless(job):
        while True:
            job.report("Working", 1, 2)
            threading.Event().wait(0.01)

    first = queue.submit(scope, kind)
    second = queue.submit(scope, kind, after=[first])
    worker = threading.Thread(target=Worker({kind: endless}).drain, daemon=True)
    worker.start()
    while not (progress := http.get(f"/v1/jobs/{second}?wait=0.1").json()["progress"]):
        assert worker.is_alive()
    assert progress == {"stage": "Working", "done": 1, "total": 2}
    assert http.post(f"/v1/jobs/{second}/cancel").json()["state"] == "cancelled"
    worker.join(30)
    assert not worker.is_alive()
    assert job_view(scope, first).state == "cancelled"


def test_a_project_runs_one_job_of_a_kind_at_a_time(scope, kind):
    queue.submit(scope, kind)
    queue.submit(scope, kind)
    assert queue.claim([kind])
    assert queue.claim([kind]) is None


def test_a_busy_team_does_not_keep_another_waiting(stack, scope, kind, new_token):
    other_token = new_token()
    with Client(stack.url, other_token) as other:
        other_scope = Scope(caller_of(other_token).team, other.create_project("calls").id)
    for _ in range(5):
        queue.submit(scope, kind)
    Attempt(queue.claim([kind])).run(succeed)
    newcomer = queue.submit(other_scope, kind)
    assert queue.claim([kind]).id == newcomer
