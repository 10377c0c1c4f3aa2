import tracemalloc

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy import sparse
from scipy.cluster import hierarchy
from scipy.spatial.distance import pdist
from sklearn.feature_extraction.text import TfidfVectorizer

from sayso_clusterer import complete_link as module
from sayso_clusterer.complete_link import complete_link
from sayso_core.features import term_matrix

WEIGHTINGS = ["binary", "tf", "tfidf"]


def naive_distances(documents, ngrams, weighting):
    """Every distance, from weights that never were float32."""
    if not any(documents):
        return np.ones((len(documents), len(documents)))
    vectors = TfidfVectorizer(
        tokenizer=str.split,
        token_pattern=None,
        ngram_range=(1, ngrams),
        binary=weighting == "binary",
        use_idf=weighting == "tfidf",
    ).fit_transform(map(" ".join, documents))
    return np.round(1 - (vectors @ vectors.T).toarray(), 6)


def assert_is_complete_link(tree, distances, tolerance=0.0):
    """Replay on the full matrix: each merge is of a nearest pair, and only distance 1 is left."""
    np.testing.assert_array_equal(tree.leaf_of, np.arange(len(distances)))
    assert (np.diff(tree.heights) >= 0).all()
    assert (tree.heights < 1).all()
    cluster_of = np.arange(len(distances))
    np.fill_diagonal(distances, np.inf)
    for leaves, height in zip(tree.merges, tree.heights, strict=True):
        a, b = cluster_of[leaves]
        assert abs(distances[a, b] - height) <= tolerance
        assert abs(distances.min() - height) <= tolerance
        distances[a] = distances[:, a] = np.maximum(distances[a], distances[b])
        distances[b] = distances[:, b] = np.inf
        cluster_of[cluster_of == b] = a
    assert (distances >= 1).all()


def check(documents, ngrams=1, weighting="binary"):
    tree = complete_link(term_matrix(documents, ngrams=ngrams, weighting=weighting))
    # Counts are recovered exactly; an IDF keeps its float32 error, which can move the last digit.
    tolerance = 1.5e-6 if weighting == "tfidf" else 0
    assert_is_complete_link(tree, naive_distances(documents, ngrams, weighting), tolerance)


def zipf_documents(count, longest, seed=0):
    rng = np.random.default_rng(seed)
    lengths = rng.integers(1, longest + 1, count)
    return [[f"w{rank % 500}" for rank in rng.zipf(1.25, length)] for length in lengths]


def templates(count):
    """Every two of these are exactly 0.5 apart."""
    return [["name", f"person{i}"] for i in range(count)]


@settings(max_examples=300, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from("abcdefgh"), max_size=6), max_size=50),
    st.integers(1, 3),
    st.sampled_from(WEIGHTINGS),
    st.sampled_from([1, module.SHARDS]),
    st.sampled_from([0, module.LONG_ROW]),
)
def test_each_merge_joins_a_nearest_pair(documents, ngrams, weighting, shards, long_row):
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(module, "SHARDS", shards)  # One shard often runs out of room for its pairs.
        patch.setattr(module, "LONG_ROW", long_row)
        check(documents, ngrams, weighting)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
@pytest.mark.parametrize(("longest", "ngrams"), [(8, 1), (8, 3), (150, 1)])
def test_no_pair_is_lost_when_terms_outnumber_the_signature_bits(
    longest, ngrams, weighting, monkeypatch
):
    monkeypatch.setattr(module, "MAX_MATRIX_ROWS", 0)
    check(zipf_documents(400, longest), ngrams, weighting)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_long_rows_are_merged_exactly_without_the_stages(weighting, monkeypatch):
    monkeypatch.delattr(module, "_merge_in_stages")
    check([*zipf_documents(200, 150), ["alone"], []], weighting=weighting)


@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_more_close_pairs_than_there_is_room_for_are_still_merged_in_order(weighting):
    check(templates(200) + [["name", *d] for d in zipf_documents(200, 3)], weighting=weighting)


@pytest.mark.parametrize("seed", range(5))
def test_without_ties_the_tree_is_scipys(seed):
    rng = np.random.default_rng(seed)
    vectors = rng.random((80, 12)) * (rng.random((80, 12)) < 0.5)
    vectors /= np.linalg.norm(vectors, axis=1, keepdims=True)
    expected = hierarchy.linkage(pdist(vectors, "cosine"), "complete")[:, 2]
    tree = complete_link(sparse.csr_array(vectors.astype(np.float32)))
    np.testing.assert_allclose(tree.heights, expected[expected < 1], atol=1e-6)


@pytest.mark.parametrize(("shared", "length"), [(2, 5), (4, 10), (6, 15), (14, 35)])
def test_a_distance_on_the_papers_threshold_does_not_exceed_it(shared, length):
    words = [f"w{i}" for i in range(2 * length - shared)]
    assert complete_link(term_matrix([words[:length], words[-length:]])).heights.tolist() == [0.6]


@pytest.mark.parametrize(
    ("documents", "merges"), [([], 0), ([[], []], 0), ([["a"]], 0), ([["a", "b"]] * 5000, 4999)]
)
def test_degenerate_corpora_give_well_formed_trees(documents, merges):
    tree = complete_link(term_matrix(documents))
    assert (tree.merges.shape, tree.merges.dtype) == ((merges, 2), np.int32)
    assert tree.heights.tolist() == [0] * merges


def test_the_tree_does_not_depend_on_the_threads(monkeypatch):
    features = term_matrix(zipf_documents(3000, 8) + templates(300))
    trees = []
    for threads in (1, 3):
        monkeypatch.setattr(module, "cpu_threads", lambda threads=threads: threads)
        trees.append(complete_link(features))
    np.testing.assert_equal(*trees)


def test_memory_stays_linear_when_every_pair_is_close():
    complete_link(term_matrix(templates(100)))
    features = term_matrix(templates(4000))
    tracemalloc.start()
    try:
        tree = complete_link(features)
        _, peak = tracemalloc.get_traced_memory()
    finally:
        tracemalloc.stop()
    assert tree.heights.tolist() == [0.5] * 3999
    assert peak < 1000 * 4000
