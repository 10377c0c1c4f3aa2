import itertools

import numpy as np
import pytest
from scipy import sparse
from sklearn.metrics import silhouette_score

from sayso_clusterer.granularity import modularity, silhouette
from sayso_clusterer.graph_link import BOND_POWER, HUB_LINKS, SIZE_POWER, graph_link
from sayso_clusterer.near_duplicates import phrasings
from sayso_clusterer.purity import purity
from sayso_clusterer.semantic import DEFAULT_HEIGHT, semantic_tree
from sayso_clusterer.tree import components, cut
from sayso_core.features import term_matrix
from sayso_core.neighbours import nearest, neighbour_graph, unit_rows


def intents(sizes, *, noise=1.0, seed=0):
    """Unit vectors scattered around one direction for each intent, and their intents."""
    rng = np.random.default_rng(seed)
    types = np.repeat(np.arange(len(sizes)), sizes)
    points = rng.normal(size=(len(sizes), 384))[types] + noise * rng.normal(size=(len(types), 384))
    return unit_rows(points.astype(np.float32)), types


def mine(vectors, *, terms=None, repeats=1, min_size=5, clusters=None):
    counts = np.full(len(vectors), repeats)
    tree = semantic_tree(vectors, terms or [()] * len(vectors), counts)
    height = None if clusters else DEFAULT_HEIGHT
    return cut(tree, counts, height=height, clusters=clusters, min_size=min_size)


def agreement(assignment, types):
    return purity(assignment, types, np.ones(len(types))).overall


def assert_complete(tree):
    leaves = len(tree.leaf_of)
    assert len(tree.merges) == leaves - 1
    assert not components(tree.merges, leaves).any()
    assert np.isfinite(tree.heights).all()
    assert (np.diff(tree.heights) >= 0).all()


@pytest.mark.parametrize(
    "sizes", [[10] * 3, [30] * 10, [400] * 3, [600, 200, 50, 20, 20], [50] * 100], ids=len
)
def test_intents_are_found_without_their_number(sizes):
    vectors, types = intents(sizes)

    assert agreement(mine(vectors), types) > 0.97


def test_the_number_of_intents_is_met_when_given():
    vectors, types = intents([60] * 12, noise=2)

    assert agreement(mine(vectors, clusters=12), types) > 0.97
    assert mine(vectors, clusters=5).max() + 1 == 5
    assert mine(vectors, clusters=40).max() + 1 == 40


def test_repeating_every_utterance_does_not_split_intents():
    vectors, types = intents([10] * 3)

    assert agreement(mine(vectors, repeats=50), types) > 0.97


def test_a_few_much_repeated_unrelated_families_stay_apart():
    vectors, _ = intents([1] * 6)

    assert sorted(mine(vectors, repeats=50)) == list(range(6))


def test_words_separate_what_the_vectors_do_not():
    vectors, _ = intents([40])
    types = np.arange(40) % 2
    terms = [("chang", "email") if kind else ("lost", "card") for kind in types]

    assert agreement(mine(vectors, terms=terms, clusters=2), types) == 1


def test_a_word_of_one_intent_claims_the_families_whose_vectors_are_vague():
    clear, types = intents([100] * 10)
    vague = np.arange(len(types)) % 10 == 0
    vectors = np.where(vague[:, None], intents([100] * 10, noise=8)[0], clear)
    terms = [(f"product{kind}", f"word{row}", "hello") for row, kind in enumerate(types)]

    assert agreement(mine(vectors, terms=terms, clusters=10)[vague], types[vague]) > 0.97
    assert agreement(mine(vectors, clusters=10)[vague], types[vague]) < 0.8


def test_the_order_of_the_families_does_not_matter():
    vectors, _ = intents([40] * 8, noise=4)
    order = np.random.default_rng(1).permutation(len(vectors))

    assert agreement(mine(vectors[order], min_size=1), mine(vectors, min_size=1)[order]) > 0.99


@pytest.mark.parametrize(("n", "expected"), [(0, []), (1, [0]), (2, [0, 1])])
def test_tiny_corpora_have_a_cluster_for_each_family(n, expected):
    assert mine(intents([1] * n)[0], repeats=5).tolist() == expected


@pytest.mark.parametrize("n", [2, 7, 1500])
def test_equal_vectors_give_a_complete_tree(n):
    vectors, _ = intents([n], noise=0)

    assert_complete(semantic_tree(vectors, [()] * n, np.ones(n, int)))


def slow_graph_link(vectors, weights, sizes):
    """The cost of each merge, trying every pair of groups at every step."""
    groups, costs = [[row] for row in range(len(vectors))], []

    def cost(pair):
        a, b = pair
        bond = weights[np.ix_(a, b)].sum() / min(weights[a].sum(), weights[b].sum())
        distance = np.average(1 - vectors[a] @ vectors[b].T, weights=np.outer(sizes[a], sizes[b]))
        size = 2 / (1 / sizes[a].sum() + 1 / sizes[b].sum())
        return distance * size**SIZE_POWER / bond**BOND_POWER if bond else np.inf

    while len(groups) > 1:
        pair = min(itertools.combinations(groups, 2), key=cost)
        if np.isinf(cost(pair)):
            break
        costs.append(cost(pair))
        groups = [group for group in groups if group not in pair] + [pair[0] + pair[1]]
    return costs


@pytest.mark.parametrize("seed", range(12))
def test_merges_agree_with_trying_every_pair(seed):
    rng = np.random.default_rng(seed)
    vectors = unit_rows(rng.normal(size=(rng.integers(2, 26), 5)).astype(np.float32))
    sizes = rng.uniform(1, 4, len(vectors)).astype(np.float32)
    graph = neighbour_graph(nearest(vectors, int(rng.integers(1, 5))).rows)

    tree = graph_link(vectors, graph, sizes)

    costs = slow_graph_link(vectors, graph.toarray(), sizes)
    np.testing.assert_allclose(tree.heights[: len(costs)], np.maximum.accumulate(costs), rtol=1e-3)
    assert_complete(tree)


def test_a_hub_that_waits_its_turn_still_merges_with_everything():
    n = 3 * HUB_LINKS
    rows = np.zeros((n, 1), np.int32)
    rows[0] = 1

    assert_complete(graph_link(intents([n])[0], neighbour_graph(rows), np.ones(n, np.float32)))


def test_silhouette_agrees_with_scikit_learn():
    vectors, types = intents([20, 9, 5, 1], noise=2)

    ours = silhouette(vectors, np.ones(35, np.float32), types.astype(np.int32), np.arange(35))

    assert ours == pytest.approx(silhouette_score(vectors, types, metric="cosine"), abs=1e-4)


def test_modularity_is_the_share_of_links_kept_beyond_chance():
    rng = np.random.default_rng(0)
    weights = np.triu(rng.random((12, 12)) * (rng.random((12, 12)) < 0.5), 1)
    cluster_of = rng.integers(3, size=12).astype(np.int32)
    shares = (weights + weights.T) / (2 * weights.sum())
    surplus = shares - np.outer(shares.sum(axis=1), shares.sum(axis=1))

    ours = modularity(sparse.coo_array(weights), cluster_of)

    assert ours == pytest.approx(surplus[cluster_of[:, None] == cluster_of].sum())


@pytest.mark.parametrize("copies", [3, 60])
def test_near_duplicates_do_not_split_an_intent_by_phrasing(copies):
    said, types = intents([12] * 5, noise=1.3)
    phrasing = np.repeat(np.arange(len(said)), copies)
    padding = np.random.default_rng(1).normal(scale=0.015, size=(len(phrasing), 384))
    vectors = unit_rows((said[phrasing] + padding).astype(np.float32))
    terms = [
        (*(f"{own}{word}" for word in "abcd"), f"pad{i % 7}") for i, own in enumerate(phrasing)
    ]

    assert agreement(mine(vectors, terms=terms), types[phrasing]) > 0.97
    assert agreement(mine(vectors, terms=terms, clusters=len(said), min_size=1), phrasing) == 1


def test_a_corpus_of_nothing_but_copies_gives_a_complete_tree():
    vectors, _ = intents([1, 1])
    tree = semantic_tree(vectors[[0] * 30 + [1] * 30], [("same",)] * 60, np.ones(60, int))

    assert_complete(tree)
    assert cut(tree, np.ones(60, int), height=DEFAULT_HEIGHT, min_size=1).max() <= 1


def test_a_chain_of_small_changes_is_not_one_phrasing():
    angles = np.linspace(0, np.pi, 50)
    points = np.column_stack([np.cos(angles), np.sin(angles)]).astype(np.float32)

    found = phrasings(points, term_matrix([("same",)] * 50), np.ones(50, int))

    assert 1 < len(found.first) < 10
    assert found.phrasing_of[0] != found.phrasing_of[-1]
    assert found.phrasing_of[found.first].tolist() == list(range(len(found.first)))


def test_equal_families_become_one_phrasing():
    found = phrasings(np.ones((900, 1), np.float32), term_matrix([("a",)] * 900), np.ones(900, int))

    assert len(found.first) == 1
    assert not components(found.merges, 900).any()
