import numpy as np
import pytest
from scipy import stats

from sayso_core.examples import Labels, Scores
from sayso_metric.intervals import clustered_share, wilson
from sayso_metric.nlu_metric import evaluate


def scores(rows):
    probabilities = np.array(rows, np.float32)
    return Scores(probabilities, probabilities.max(axis=1))


def test_table_iv_contributions():
    found = evaluate(
        Labels.from_lists(3, [[0], [0]]), scores([[0.4571, 0.9662, 0], [1, 0, 0.9505]])
    )
    assert found.log.contribution == pytest.approx([-0.5091, 0.0495], abs=1e-6)
    assert found.log.rival.tolist() == [1, 2]
    assert (found.types[0].tests, found.types[0].correct, found.types[0].flagged) == (2, 1, True)
    assert (found.types[1].metric, found.types[1].flagged) == (None, False)


@pytest.mark.parametrize("seed", range(10))
def test_the_metric_agrees_with_the_papers_formula(seed, monkeypatch):
    monkeypatch.setattr("sayso_core.examples.BLOCK_CELLS", 28)
    random = np.random.default_rng(seed)
    yes = [random.choice(4, random.integers(3), replace=False) for _ in range(80)]
    chances, counts = random.random((80, 4)), random.integers(1, 5, 80)
    found = evaluate(Labels.from_lists(4, yes), scores(chances), counts=counts)
    for line in found.types:
        terms = []
        for types, row, count in zip(yes, chances, counts, strict=True):
            if list(types) == [line.type]:
                second, highest = sorted(row)[-2:]
                truth = row[line.type]
                terms += [truth - (second if truth == highest else highest)] * count
        assert (line.tests, line.correct) == (len(terms), sum(term > 0 for term in terms))
        assert line.metric == pytest.approx(np.mean(terms), abs=1e-6)
        assert -1 <= line.interval.low < line.metric < line.interval.high <= 1


def test_micro_f1_counts_only_what_was_judged():
    labels = Labels.from_lists(3, [[0], [0, 1]], no=[[1], []], complete=[False, True])
    found = evaluate(labels, scores([[0.9, 0.8, 0.7], [0.9, 0.2, 0.1]]), decision_threshold=0.5)
    assert found.micro_f1 == pytest.approx(2 * 2 / (3 + 3))


def test_a_type_that_the_model_does_not_know_is_always_wrong():
    found = evaluate(Labels.from_lists(3, [[2]]), scores([[0.25, 0.5]]))
    assert (found.accuracy, found.types[2].metric) == (0, -0.5)


def test_rows_without_a_type_give_no_figures():
    found = evaluate(Labels.from_lists(2, [[]]), scores([[0.2, 0.1]]))
    assert (found.accuracy, found.metric, found.tests) == (None, None, 0)


@pytest.mark.parametrize(("correct", "tests"), [(0, 5), (5, 5), (16, 18), (181, 200)])
def test_wilson_agrees_with_scipy(correct, tests):
    expected = stats.binomtest(correct, tests).proportion_ci(method="wilson")
    assert wilson(correct, tests) == pytest.approx(tuple(expected), abs=1e-6)


def test_clones_do_not_narrow_an_interval():
    right = np.array([True, True, True, False])
    cloned = clustered_share(right.repeat(9), np.full(36, 7), np.arange(4).repeat(9))
    assert cloned == pytest.approx(wilson(3, 4))


@pytest.mark.parametrize("size", [2, 5, 30, 300])
def test_intervals_cover_the_mean_of_skewed_values(size):
    random = np.random.default_rng(size)
    ones, groups = np.ones(size, int), np.arange(size)
    found = [clustered_share(random.beta(0.9, 0.1, size), ones, groups) for _ in range(300)]
    assert np.mean([low <= 0.9 <= high for low, high in found]) >= 0.93
