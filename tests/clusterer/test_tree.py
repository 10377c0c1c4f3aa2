import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_clusterer.tree import OTHER, Tree, cut, members_of
from sayso_core.errors import InvalidInputError


def tree_of(leaf_of, merges):
    """A tree whose merges are at heights 1, 2, ..."""
    pairs = np.array(merges, np.int32).reshape(-1, 2)
    return Tree(np.array(leaf_of, np.int32), pairs, np.arange(1.0, len(pairs) + 1))


@st.composite
def forests(draw):
    rng = np.random.default_rng(draw(st.integers(0, 10**6)))
    leaves = draw(st.integers(1, 25))
    branches, merges = [[leaf] for leaf in range(leaves)], []
    for _ in range(draw(st.integers(0, leaves - 1))):
        a = branches.pop(rng.integers(len(branches)))
        b = branches.pop(rng.integers(len(branches)))
        merges.append((rng.choice(a), rng.choice(b)))
        branches.append(a + b)
    leaf_of = rng.permutation([*range(leaves), *rng.integers(leaves, size=3)])
    return tree_of(leaf_of, merges), rng.integers(1, 6, len(leaf_of))


def levels(tree):
    """The branches, as sets of families, after 0, 1, ... merges."""
    branch = {leaf: frozenset(np.flatnonzero(tree.leaf_of == leaf)) for leaf in tree.leaf_of}
    found = [set(branch.values())]
    for a, b in tree.merges:
        joined = branch[a] | branch[b]
        branch = {leaf: joined if own <= joined else own for leaf, own in branch.items()}
        found.append(set(branch.values()))
    return found


def clusters_of(assignment):
    return [frozenset(rows) for rows in members_of(assignment)]


@settings(derandomize=True, deadline=None)
@given(forests(), st.integers(0, 25), st.integers(1, 12))
def test_a_height_gives_the_large_branches_of_that_level_largest_first(forest, height, min_size):
    tree, counts = forest

    clusters = clusters_of(cut(tree, counts, height=height, min_size=min_size))

    branches = levels(tree)[min(height, len(tree.merges))]
    assert set(clusters) == {b for b in branches if counts[list(b)].sum() >= min_size}
    sizes = [counts[list(cluster)].sum() for cluster in clusters]
    assert sizes == sorted(sizes, reverse=True)


@settings(derandomize=True, deadline=None, max_examples=300)
@given(forests(), st.integers(1, 30), st.integers(1, 12))
def test_a_number_gives_that_many_large_branches_or_all_that_there_are(forest, number, min_size):
    tree, counts = forest

    clusters = clusters_of(cut(tree, counts, clusters=number, min_size=min_size))

    large = {b for level in levels(tree) for b in level if counts[list(b)].sum() >= min_size}
    smallest = [b for b in large if not any(other < b for other in large)]
    assert len(clusters) == min(number, len(smallest))
    assert set(clusters) <= large


def test_strays_do_not_use_up_the_clusters_asked_for():
    tree = tree_of(range(5), [(0, 1), (2, 3), (0, 2), (0, 4)])

    assignment = cut(tree, np.array([100, 90, 80, 6, 7]), clusters=3, min_size=5)

    assert assignment.tolist() == [0, 1, 2, 2, OTHER]


def test_an_empty_tree_has_no_clusters():
    for choice in ({"height": 1.0}, {"clusters": 3}):
        assignment = cut(tree_of([], []), np.zeros(0, np.int64), min_size=5, **choice)
        assert assignment.tolist() == members_of(assignment) == []


@pytest.mark.parametrize(
    ("choice", "message"),
    [({}, "either"), ({"height": 1, "clusters": 2}, "either"), ({"clusters": 0}, "not 0")],
)
def test_a_cut_needs_exactly_one_sound_choice(choice, message):
    with pytest.raises(InvalidInputError, match=message):
        cut(tree_of([0], []), np.array([1]), min_size=1, **choice)


@pytest.mark.parametrize(("others", "split"), [([20] * 24, [0, 1]), ([6] * 20 + [150] * 4, [2, 3])])
def test_a_large_branch_splits_first_only_where_clusters_are_of_a_size(others, split):
    counts = np.array([20, 20, 10, 10, *others])
    tree = tree_of(range(len(counts)), [(0, 1), (2, 3)])

    assignment = cut(tree, counts, clusters=len(counts) - 1, min_size=5)

    assert [pair for pair in ([0, 1], [2, 3]) if len(set(assignment[pair])) == 2] == [split]
