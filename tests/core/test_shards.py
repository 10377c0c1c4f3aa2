"""Each test plays a job's worker, and the stack's own is the idle one that helps."""

import time
import uuid
from dataclasses import replace

import numpy as np
import pytest

from sayso_core.database import transaction
from sayso_core.jobs import queue, shards
from sayso_core.jobs.attempt import Attempt
from sayso_core.records.vectors import STORED_TYPE
from sayso_reducer.defaults import default_rules
from sayso_reducer.encoder.files import ENGLISH
from sayso_reducer.sharing import ANALYSIS, ENCODING

SHARDS = [["uh I lost my card", "send $20"], ["Grüße"], ["?"], ["call me on 555 0100 at 3 pm"]]
RULES = default_rules().model_dump_json()
UNKNOWN_TO_THE_STACK = replace(ANALYSIS, name="private")


@pytest.fixture
def job(scope):
    kind = uuid.uuid4().hex
    job_id = queue.submit(scope, kind)
    yield Attempt(queue.claim([kind]))
    with transaction(scope) as db:
        queue.cancel(db, job_id)


def count(job, condition="true"):
    with transaction(job.scope) as db:
        return db.value(f"SELECT count(*) FROM shards WHERE {condition}")


@pytest.mark.parametrize(
    ("work", "setting", "comparable"),
    [
        (ANALYSIS, RULES, list),
        (ENCODING, ENGLISH.revision, lambda rows: np.asarray(rows, STORED_TYPE).tobytes()),
    ],
    ids=["analysis", "encoding"],
)
def test_an_idle_workers_answers_are_the_jobs_own(job, work, setting, comparable):
    own = []

    def slowly(setting, texts):
        own.append(texts)
        deadline = time.monotonic() + 120
        while count(job, "output IS NOT NULL") < len(SHARDS) - 1:
            assert time.monotonic() < deadline
            with job.writing():  # keeps the lease
                time.sleep(0.1)
        return work.compute(setting, texts)

    outputs = list(shards.shared(job, work, setting, SHARDS, slowly))
    assert len(own) <= 1
    assert list(map(comparable, outputs)) == [comparable(work.compute(setting, t)) for t in SHARDS]
    assert count(job) == 0


@pytest.mark.parametrize("mishap", ["UPDATE shards SET is_taken = true", "DELETE FROM shards"])
def test_a_job_needs_neither_its_helpers_nor_its_rows(job, mishap):
    outputs = shards.shared(job, UNKNOWN_TO_THE_STACK, RULES, SHARDS)
    first = next(outputs)
    with transaction(job.scope) as db:
        assert db.execute(mishap).rowcount == len(SHARDS)
    assert [first, *outputs] == [ANALYSIS.compute(RULES, texts) for texts in SHARDS]


def test_an_erasure_takes_the_shards_along(job, project):
    outputs = shards.shared(job, UNKNOWN_TO_THE_STACK, RULES, SHARDS)
    next(outputs)
    project.delete()
    assert count(job) == 0
    outputs.close()


def test_only_the_shards_of_a_dead_attempt_are_swept(job):
    outputs = shards.shared(job, UNKNOWN_TO_THE_STACK, RULES, SHARDS)
    next(outputs)
    left = []
    for _ in range(2):
        with transaction(job.scope) as db:
            shards.delete_abandoned(db)
        left.append(count(job))
        job.hand_back()
    assert left == [len(SHARDS), 0]
    outputs.close()
