from datetime import date

import numpy as np
import pytest

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_gateway.feedback.schemas import Coverage
from sayso_gateway.overview import dates
from sayso_gateway.overview.advice import labelling_step
from sayso_gateway.overview.schemas import Reason, Traffic


@pytest.fixture
def dated(project, write_csv, utterances):
    """Imports the 21 utterances, with a date for each reason."""

    def load(*cells):
        rows = [
            (t, cell) for texts, cell in zip(utterances.values(), cells, strict=True) for t in texts
        ]
        project.import_files(write_csv(["text", "when"], rows))
        project.cluster(clusters=3)
        return project

    return load


def test_without_types_the_clusters_are_ranked_and_add_up(corpus):
    with pytest.raises(ConflictError, match="not been clustered"):
        corpus.traffic()
    corpus.cluster(clusters=3)
    traffic = corpus.traffic()
    assert traffic.by == "clusters"
    assert [reason.utterances for reason in traffic.reasons] == [8, 7]
    assert (traffic.small_talk, traffic.unassigned, traffic.utterances) == (6, 0, 21)
    assert corpus.timeline().columns == []


def test_types_are_ranked_by_their_estimate_and_not_by_their_labels(project, write_csv, utterances):
    texts = ["my bill is too high"] * 40 + utterances["lost_card"]
    project.import_files(write_csv(["text"], [[text] for text in texts]))
    ids = [utterance.id for utterance in project.utterances()]
    project.create_type("card", accept={"utterances": ids[40:]})
    created = project.create_type("bill", accept={"utterances": ids[:1]})
    project.label(created.id, reject={"utterances": ids[40:]})
    project.create_type("empty")
    bill, card, empty = project.traffic().reasons
    assert (bill.name, bill.labelled, bill.utterances) == ("bill", 1, 40)
    assert bill.low <= bill.share == 40 / 48 <= bill.high
    assert (card.labelled, empty.utterances) == (8, 0)


def test_the_next_step_follows_the_job(project, calls_csv):
    assert project.next_step().action == "import"
    project.import_files(calls_csv)
    assert project.next_step().action == "cluster"
    project.cluster()
    assert project.next_step().action == "train"
    project.train()
    assert project.next_step().action == "deliver"
    project.edit_type(project.types()[0].id, name="renamed")
    assert project.next_step().action == "retrain"
    project.train()
    assert project.next_step().action == "check"


def test_the_first_step_in_labelling_is_the_largest_cluster(corpus):
    corpus.cluster(clusters=3)
    first, second = corpus.traffic().reasons
    assert (corpus.next_step().action, corpus.next_step().cluster) == ("create", first.id)
    corpus.create_type("card", accept={"clusters": [first.id]})
    assert (corpus.next_step().action, corpus.next_step().cluster) == ("create", second.id)


def test_the_timeline_counts_each_period_and_the_undated(dated):
    project = dated("2025-03-01T10:00:00Z", "2025-03-03", "unknown")
    timeline = project.timeline()
    assert timeline.starts == [date(2025, 3, day) for day in (1, 2, 3)]
    assert (timeline.column, timeline.totals, timeline.undated) == ("when", [8, 0, 7], 6)
    assert [series.utterances for series in timeline.series] == [[8, 0, 0], [0, 0, 7]]
    with pytest.raises(InvalidInputError, match="no column of dates"):
        project.timeline(column="text")


def test_a_types_timeline_includes_what_is_unfound(dated):
    project = dated("2025-03-01", "2025-03-02", "2025-03-03")
    project.create_type("card", accept={"utterances": [next(project.utterances()).id]})
    [reason], [series] = project.traffic().reasons, project.timeline().series
    assert series.utterances[0] >= 3
    assert sum(series.utterances) == pytest.approx(reason.utterances, abs=0.7)


def test_day_and_month_are_never_guessed(dated):
    project = dated("01/02/2025", "03/02/2025 9:30", "03/02/2025")
    assert (project.timeline().ambiguous, project.timeline().starts) == ("01/02/2025", [])
    assert project.timeline(order="day-first").starts[0] == date(2025, 2, 1)
    assert project.timeline(order="month-first").period == "week"


@pytest.mark.parametrize(
    ("cells", "order", "doubtful"),
    [
        (["1/2/2025", "13/2/2025"], "day-first", None),
        (["1/2/2025", "2/13/2025"], "month-first", None),
        (["13/2/2025", "2/13/2025"], "day-first", "13/2/2025"),
        (["2025-02-01", "5.5.2025"], "day-first", None),
    ],
)
def test_an_order_needs_proof(cells, order, doubtful):
    assert dates.find_order(cells) == (order, doubtful)


@pytest.mark.parametrize(
    "cell", ["2025-02-30", "9999-12-31", "1970-01-01", "2025-01-011", "1/2/25"]
)
def test_impossible_and_placeholder_dates_are_no_dates(cell):
    assert dates.read_date(cell, "day-first") is None


@pytest.mark.parametrize(
    ("span", "period"), [(30, "day"), (300, "week"), (900, "month"), (9000, "year")]
)
def test_every_day_falls_in_its_period(span, period):
    days = np.datetime64("2001-02-03") + np.arange(span)
    found, starts, places = dates.periods_of(days)
    start_of = {
        "day": lambda day: day,
        "week": lambda day: date.fromordinal(day.toordinal() - day.weekday()),
        "month": lambda day: day.replace(day=1),
        "year": lambda day: day.replace(month=1, day=1),
    }[period]
    assert found == period
    assert [starts[place] for place in places] == [start_of(day) for day in days.tolist()]


@pytest.mark.parametrize(("uncovered", "action"), [(50, "grow"), (90, "create")])
def test_a_half_covered_cluster_is_grown_into_and_not_made_a_second_type(uncovered, action):
    def traffic(by, utterances, labelled, coverage):
        shares = {"share": 0, "low": 0, "high": 1}
        reason = Reason(id=1, name="bill", utterances=utterances, labelled=labelled, **shares)
        rest = {"utterances": 200, "unassigned": 0, "small_talk": 0}
        return Traffic(by=by, reasons=[reason], coverage=coverage, **rest)

    gap = {"name": "bill", "utterances": uncovered, "cluster": 1, "families": []}
    counts = {"labelled": 30, "unfound": 20, "uncovered": 150, "none": 0, "small_talk": 0}
    coverage = Coverage(utterances=200, types=[], next_types=[gap], revision=1, **counts)
    step = labelling_step(traffic("types", 50, 30, coverage), traffic("clusters", 100, None, None))
    assert step.action == action
