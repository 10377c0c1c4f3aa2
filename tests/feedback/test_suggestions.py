import numpy as np
import pytest
from scipy import sparse

from sayso_core.neighbours import neighbour_graph
from sayso_core.taxonomy import EVERY_OTHER_TYPE
from sayso_feedback.label_state import LabelState, TypeLabels
from sayso_feedback.suggestions import BALANCE, KEPT, SHOWN, SWEEPS, suggest
from sayso_feedback.traffic import Group


def labels_of(sizes, verdicts):
    """`verdicts` maps a type to {family: yes or no}."""
    family_of = np.repeat(np.arange(len(sizes)), sizes)
    labels = {}
    for type_id, given in verdicts.items():
        members = np.flatnonzero(np.isin(family_of, list(given)))
        yeses = np.array([given[family] for family in family_of[members]], bool)
        labels[type_id] = TypeLabels(members, yeses, np.ones(len(members), np.int32), ~yeses)
    types = dict.fromkeys(type_id for type_id in verdicts if type_id != EVERY_OTHER_TYPE)
    return LabelState(family_of, np.array(sizes), 1, False, types, labels)


def chain(length):
    links = sparse.eye_array(length, k=1, dtype=np.float32, format="csr")
    return links + links.T


def slow_scores(graph, verdicts):
    """The same sweeps on a full matrix of families by types."""
    weights = graph.toarray().astype(float)
    masses, refused = np.zeros((2, len(weights), max(verdicts) + 1))
    for type_id, given in verdicts.items():
        for family, verdict in given.items():
            (masses if verdict else refused)[family, type_id] = 1
    free = np.flatnonzero(~masses.any(axis=1))
    for row in np.tile(free, SWEEPS):
        masses[row] = weights[row] @ masses / weights[row].sum() * (1 - refused[row])
        masses[row, np.argsort(-masses[row])[KEPT:]] = 0
    return masses / np.maximum(masses.sum(axis=0), 1e-9) ** BALANCE


@pytest.mark.parametrize("seed", range(20))
def test_suggestions_are_those_of_the_slow_method(seed):
    random = np.random.default_rng(seed)
    count = int(random.integers(20, 60))
    others = (np.arange(count)[:, None] + random.integers(1, count, (count, 3))) % count
    graph = neighbour_graph(others.astype(np.int32))
    graph.data *= random.uniform(0.5, 1, graph.nnz).astype(np.float32)  # so that nothing ties
    verdicts = {int(type_id): {} for type_id in random.choice(30, 8, replace=False) + 1}
    for family in random.choice(count, 16, replace=False).tolist():
        verdicts[random.choice(list(verdicts))][family] = random.random() < 0.7

    found = suggest(graph, labels_of([1] * count, verdicts), [])

    scores = slow_scores(graph, verdicts)
    best = -np.sort(-scores, axis=1)[:, :SHOWN]
    np.testing.assert_allclose(np.take_along_axis(scores, found.types, axis=1), best, atol=1e-5)
    assert ((found.types > 0) == (best > 0)).all()
    assert (np.diff((best[:, 0] - best[:, 1])[found.open]) < 1e-5).all()


def test_a_family_is_surer_the_nearer_it_is_to_one_type_alone():
    found = suggest(chain(7), labels_of([1] * 7, {4: {0: True}, 9: {6: True}}), [])
    assert found.types[[1, 2, 4, 5]].tolist() == [[4, 9, 0], [4, 9, 0], [9, 4, 0], [9, 4, 0]]
    assert (set(found.open[:2]), found.open[-1]) == ({1, 5}, 3)


def test_nothing_spreads_past_a_family_of_no_type():
    labels = labels_of([1] * 5, {1: {0: True}, EVERY_OTHER_TYPE: {2: False}})
    found = suggest(chain(5), labels, [])
    assert (found.open.tolist(), found.sure(1).tolist()) == ([1, 3, 4], [1])


def test_the_goal_counts_utterances_and_leaves_small_talk_out():
    thanks = Group(1, "thanks", True, np.array([4]))
    found = suggest(chain(5), labels_of([2, 3, 4, 1, 50], {1: {0: True}}), [thanks])
    sure = [found.sure(goal).tolist() for goal in (0.2, 0.5, 0.51, 1)]
    assert sure == [[], [1], [1, 2], [1, 2, 3]]
    assert sorted(found.to_check("sample", 0.51, limit=20, seed=0)) == [1, 2]


def test_clusters_that_nobody_has_looked_at_come_first_and_then_the_least_sure():
    groups = [Group(1, "", False, np.array(rows)) for rows in ([1, 0], [3, 2], [5, 4])]
    found = suggest(chain(12), labels_of([1] * 12, {1: {0: True}, 2: {4: False}}), groups)
    first, *rest = found.to_check("doubtful", 0.9, limit=4, seed=0).tolist()
    assert (first, len(set(rest))) == (3, 3)
    assert set(rest) <= {8, 9, 10, 11}


def test_a_sample_draws_families_in_proportion_to_their_utterances():
    found = suggest(chain(3), labels_of([9, 1, 1], {1: {1: True}}), [])
    drawn = [found.to_check("sample", 1, limit=1, seed=seed)[0] for seed in range(400)]
    assert drawn.count(0) / 400 == pytest.approx(0.9, abs=0.05)
