"""The quick form of the fault suite: outcomes only, on a few rows."""

import csv
from importlib import import_module
from pathlib import Path

import pytest

from sayso.roles import TASK_MODULES
from tests.faults.job_kinds import JOB_KINDS
from tests.faults.load import steady_load
from tests.faults.scenarios import SCENARIOS, company, play
from tests.faults.stage import Scale

INTENTS = 6


@pytest.fixture(scope="module")
def at_work():
    with (Path(__file__).parents[2] / "demo/calls.csv").open(encoding="utf-8") as file:
        rows = [(row["text"], row["label"]) for row in csv.DictReader(file) if row["label"]]
    intents = list(dict.fromkeys(label for _, label in rows))[:INTENTS]
    corpus = [row for row in rows if row[1] in intents][:300]
    scale = Scale(
        corpus,
        job_rows=60,
        large=corpus,
        analysts=3,
        predictions_a_second=5,
        outage_seconds=0,
        skip_leases=True,
    )
    with company(scale) as stage_and_traffic:
        yield stage_and_traffic


def test_every_kind_of_job_is_among_those_killed():
    assert set(JOB_KINDS) == {kind for name in TASK_MODULES for kind in import_module(name).TASKS}


@pytest.mark.parametrize("scenario", SCENARIOS)
def test_sayso_survives(scenario, at_work):
    play(scenario, *at_work)


def test_several_teams_at_work_meet_no_error(at_work):
    figures = steady_load(at_work[0], teams=2, seconds=2, think_seconds=0.2, samples=2)
    assert (figures["5xx, or no answer"], figures["4xx"]) == (0, 0)
