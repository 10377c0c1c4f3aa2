import numpy as np
import pytest
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.svm import LinearSVC

from sayso_feedback import svm
from sayso_feedback.platt import MIN_SLOPE, Sigmoid, fit_sigmoid
from sayso_feedback.svm import (
    DENSE_UNIT,
    FOLDS,
    Features,
    held_out_margins,
    margins_of_all,
    quantize,
    train,
)


def problem(seed):
    """Features, the same as one float matrix, signs and costs. Either block may be empty."""
    random = np.random.default_rng(seed)
    size = random.integers(20, 120)
    dense, words = [(0, 40), (24, 0), (24, 40)][seed % 3]
    features = Features(
        quantize(random.uniform(-0.4, 0.4, (size, dense)).astype(np.float32)),
        sparse.csr_array(random.random((size, words)) < 0.08, dtype=np.float32),
    )
    matrix = np.hstack([features.dense * DENSE_UNIT, features.words.toarray()])
    scores = matrix @ random.normal(size=dense + words) + random.normal(0, 0.5, size)
    signs = np.where(scores > np.quantile(scores, 0.7), 1, -1).astype(np.float32)
    return features, matrix, signs, random.choice([0.05, 0.4, 1], size).astype(np.float32)


def reference(matrix, signs, costs):
    return LinearSVC(dual=False, tol=1e-10).fit(matrix, signs, sample_weight=costs)


@pytest.mark.parametrize("seed", range(30))
def test_margins_are_those_of_scikit_learn(seed):
    features, matrix, signs, costs = problem(seed)
    expected = reference(matrix, signs, costs).decision_function(matrix)
    exact = train(features, signs, costs, tolerance=1e-5)
    assert exact.margins(features) == pytest.approx(expected, abs=2e-3)
    assert train(features, signs, costs).margins(features) == pytest.approx(expected, abs=0.05)


@pytest.mark.parametrize("seed", range(9))
def test_warm_started_folds_keep_nothing_of_the_rows_held_out(seed):
    features, matrix, signs, costs = problem(seed)
    margins = held_out_margins(features, signs, costs, train(features, signs, costs))
    for fold in range(FOLDS):
        out = np.arange(len(signs)) % FOLDS == fold
        expected = reference(matrix[~out], signs[~out], costs[~out]).decision_function(matrix[out])
        assert margins[out] == pytest.approx(expected, abs=0.06)


@pytest.mark.parametrize("seed", range(10))
def test_under_a_flat_prior_the_sigmoid_is_logistic_regression(seed):
    random = np.random.default_rng(seed)
    margins, weights = random.normal(size=200), random.uniform(0.1, 2, 200)
    members = random.logistic(size=200) < 2 * margins - 1
    expected = LogisticRegression(C=1e9, tol=1e-9).fit(margins[:, None], members, weights)
    found = fit_sigmoid(margins, members, weights, Sigmoid(9, 9), Sigmoid(1e3, 1e3))
    assert found == pytest.approx((expected.coef_.item(), expected.intercept_.item()), abs=0.01)


def test_separable_margins_stay_near_the_prior():
    margins = np.array([-1.0, 1.0])
    found = fit_sigmoid(margins, margins > 0, np.ones(2), Sigmoid(5, 0), Sigmoid(1, 1))
    assert found == pytest.approx((5, 0), abs=0.05)


def test_contradictory_labels_never_reverse_the_ranking():
    margins = np.linspace(-1, 1, 500)
    found = fit_sigmoid(margins, margins < 0, np.ones(500), Sigmoid(5, 0), Sigmoid(1, 1))
    assert found.slope == MIN_SLOPE


@pytest.mark.parametrize("seed", range(6))
def test_margins_in_a_batch_are_those_of_each_svm_alone_to_the_last_bit(seed, monkeypatch):
    monkeypatch.setattr(svm, "BLOCK", 16)
    features, _, signs, costs = problem(seed)
    features.words.data *= np.random.default_rng(seed).random(features.words.nnz)
    models = [train(features, np.roll(signs, shift), costs) for shift in range(19)]
    assert np.array_equal(margins_of_all(models, features), [m.margins(features) for m in models])
