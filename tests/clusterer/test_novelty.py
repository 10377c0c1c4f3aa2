import numpy as np
import pytest

from sayso_clusterer.discovery.novelty import MIN_UTTERANCES, uncovered_groups
from sayso_clusterer.semantic import semantic_tree
from sayso_clusterer.tree import OTHER
from sayso_core.neighbours import unit_rows

CENTRES = unit_rows(np.random.default_rng(0).normal(size=(8, 128)).astype(np.float32))
KNOWN = 6


def around(rng, intents):
    noise = rng.normal(scale=0.06, size=(len(intents), CENTRES.shape[1]))
    return unit_rows((CENTRES[intents] + noise).astype(np.float32))


def grouped(rng, intents, margins, counts=None):
    vectors, learned = around(rng, intents), around(rng, np.repeat(np.arange(KNOWN), 40))
    counts = np.ones(len(intents), np.int64) if counts is None else counts
    tree = semantic_tree(vectors, [[f"w{row}"] for row in range(len(intents))], counts)
    return uncovered_groups(tree, vectors, counts, margins.astype(np.float32), margins < 0, learned)


@pytest.mark.parametrize("seed", range(3))
def test_new_intents_are_found_even_where_the_model_is_sure_of_them(seed):
    intents = np.repeat(np.arange(8), [30] * KNOWN + [20, 40])
    groups = grouped(np.random.default_rng(seed), intents, np.full(len(intents), 0.7))
    assert (groups[intents < KNOWN] == OTHER).all()
    assert set(intents[groups == 0]) == {7}
    assert set(intents[groups != OTHER]) == {6, 7}
    assert (groups[intents >= KNOWN] != OTHER).mean() > 0.8


def test_a_much_repeated_declined_wording_is_a_group_and_a_one_off_is_not():
    intents = np.repeat(np.arange(KNOWN), 30)
    margins, counts = np.full(len(intents), 0.4), np.ones(len(intents), np.int64)
    margins[[0, 100]], counts[0] = -0.01, 50
    groups = grouped(np.random.default_rng(0), intents, margins, counts)
    assert np.flatnonzero(groups != OTHER).tolist() == [0]


@pytest.mark.parametrize("size", [1, 2, 3, 10, 200])
def test_groups_are_numbered_by_volume_and_none_is_too_small(size):
    rng = np.random.default_rng(size)
    counts = rng.integers(1, 5, size)
    groups = grouped(rng, rng.integers(0, 8, size), rng.uniform(-0.3, 0.5, size), counts)
    volumes = np.bincount(groups[groups != OTHER], counts[groups != OTHER]).tolist()
    assert volumes == sorted(volumes, reverse=True)
    assert all(volume >= MIN_UTTERANCES for volume in volumes)


def test_a_few_sentences_on_one_new_subject_are_one_group():
    groups = grouped(np.random.default_rng(0), np.full(8, KNOWN), np.full(8, 0.1))
    assert groups.tolist() == [0] * 8
