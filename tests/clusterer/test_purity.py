import pytest

from sayso_clusterer.purity import purity


def test_purities_follow_the_papers_formulas():
    # Cluster 0 holds 3 of type a and 1 of b; "other" holds 2 of b, given in two rows.
    result = purity([0, 0, -1, -1], ["a", "b", "b", "b"], [3, 1, 1, 1])

    assert result.acp == pytest.approx(((9 + 1) / 4 + 4 / 2) / 6)
    assert result.atp == pytest.approx((9 / 3 + (1 + 4) / 3) / 6)
    assert result.overall == pytest.approx((result.acp * result.atp) ** 0.5)


def test_one_cluster_splits_no_type_and_a_cluster_each_mixes_none():
    types, counts = [1, 1, 2, 2], [1, 1, 1, 1]

    assert purity([0, 0, 0, 0], types, counts) == (0.5, 1)
    assert purity([0, 1, 2, 3], types, counts) == (1, 0.5)


def test_rows_without_utterances_do_not_count():
    assert purity([0, 1], [0, 1], [4, 0]) == (1, 1)
    assert purity([], [], []) == (0, 0)
