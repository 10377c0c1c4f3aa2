import numpy as np
import pytest

from sayso_clusterer.sampling import CLOSE_SAMPLE, MAX_SAMPLE, MIN_SAMPLE, Sampler
from sayso_clusterer.tree import OTHER

FAMILIES = 100_000


@pytest.fixture(scope="module")
def counts():
    return np.random.default_rng(1).zipf(2.5, FAMILIES)


def cut(clusters):
    return np.random.default_rng(clusters).integers(OTHER, clusters, FAMILIES, np.int32)


def test_a_sample_holds_each_clusters_own_families_and_its_commonest(counts):
    assignment = cut(20)

    sample = Sampler(counts).sample(assignment, doubtful=np.arange(20) == 0)

    assert np.array_equal(assignment[sample.rows], sample.clusters)
    assert np.bincount(sample.clusters).tolist() == [CLOSE_SAMPLE] + [MAX_SAMPLE] * 19
    commonest = [np.where(assignment == cluster, counts, 0).argmax() for cluster in range(20)]
    assert set(commonest) <= set(sample.rows)


@pytest.mark.parametrize("clusters", [200, 2000])
def test_a_sample_stands_for_the_utterances_of_rare_and_common_families_alike(counts, clusters):
    assignment = cut(clusters)

    sample = Sampler(counts).sample(assignment)

    for chosen in (counts == 1, counts > 1):
        expected = counts[chosen & (assignment != OTHER)].sum()
        assert sample.stands_for[chosen[sample.rows]].sum() == pytest.approx(expected, rel=0.05)


def test_only_a_cluster_with_too_few_in_the_pool_is_sampled_outside_it(counts):
    sampler = Sampler(counts)

    sample = sampler.sample(cut(1000))

    outside = sample.clusters[~np.isin(sample.rows, sampler.pool)]
    assert set(np.bincount(sample.clusters)[outside]) == {MIN_SAMPLE}
