import numpy as np
import pytest
from threadpoolctl import threadpool_info, threadpool_limits

from sayso_core import neighbours
from sayso_core.features import term_matrix
from sayso_core.neighbours import (
    CELL_SIZE,
    Axes,
    Cells,
    group_sums,
    nearest,
    neighbour_graph,
    principal_components,
    rerank,
    serial_blas,
    smooth,
    unit_rows,
)


def blobs(n, *, centres=20, dimensions=16, seed=0):
    rng = np.random.default_rng(seed)
    means = rng.normal(size=(centres, dimensions))
    points = means[rng.integers(centres, size=n)] + 0.3 * rng.normal(size=(n, dimensions))
    return unit_rows(points.astype(np.float32))


def all_similarities(vectors):
    similarity = vectors @ vectors.T
    np.fill_diagonal(similarity, -np.inf)
    return similarity


@pytest.mark.parametrize(("n", "k"), [(2, 1), (5, 9), (40, 7), (193, 3), (700, 20)])
def test_search_of_a_small_set_agrees_with_sorting_every_pair(n, k):
    vectors = blobs(n, seed=n)
    similarity = all_similarities(vectors)

    found = nearest(vectors, k)

    best = -np.sort(-similarity, axis=1)[:, : min(k, n - 1)]
    np.testing.assert_allclose(found.similarity, best, atol=1e-5)
    np.testing.assert_allclose(np.take_along_axis(similarity, found.rows, 1), best, atol=1e-5)


@pytest.mark.parametrize("n", [0, 1])
def test_a_row_without_others_has_no_neighbours(n):
    assert nearest(blobs(n), 5).rows.shape == (n, 0)


def test_searching_a_tenth_of_the_rows_finds_nearly_all_the_neighbours():
    vectors = blobs(3000)
    tenth_best = np.sort(all_similarities(vectors), axis=1)[:, [-10]]

    found = nearest(vectors, 10, searched=300)

    assert (found.similarity >= tenth_best - 1e-5).mean() > 0.95


def test_equal_vectors_do_not_all_choose_the_same_neighbours():
    found = nearest(np.tile(blobs(1), (3000, 1)), 5, searched=300)

    assert (found.rows != np.arange(3000)[:, None]).all()
    assert np.bincount(found.rows.ravel()).max() <= 2 * neighbours.CELL_SIZE


def test_search_does_not_depend_on_the_number_of_threads(monkeypatch):
    results = []
    for threads in (1, 3):
        monkeypatch.setattr(neighbours, "cpu_threads", lambda threads=threads: threads)
        with threadpool_limits(threads):
            points = principal_components(blobs(2000, dimensions=200), 50)
            results.append(nearest(points, 8, searched=400))

    np.testing.assert_array_equal(*results)


def test_blas_is_serial_until_the_last_caller_leaves():
    def threads():
        return {pool["num_threads"] for pool in threadpool_info() if pool["user_api"] == "blas"}

    with threadpool_limits(2):
        first, second = serial_blas(), serial_blas()
        first.__enter__()
        second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in threads()
        second.__exit__(None, None, None)
        assert threads() == {2}


def test_reranking_adds_the_weighted_cosine_of_the_words():
    rng = np.random.default_rng(0)
    vectors = blobs(60)
    words = term_matrix([rng.choice(list("abcdefgh"), rng.integers(4)).tolist() for _ in vectors])
    combined = all_similarities(vectors) + 0.5 * (words @ words.T).toarray()

    ranked = rerank(nearest(vectors, 59), words, 0.5)

    np.testing.assert_allclose(ranked.similarity, -np.sort(-combined, axis=1)[:, :59], atol=1e-5)
    chosen = np.take_along_axis(combined, ranked.rows, 1)
    np.testing.assert_allclose(chosen, ranked.similarity, atol=1e-5)


def test_a_link_weighs_by_rank_and_counts_from_both_ends():
    graph = neighbour_graph(np.array([[1, 2], [0, 2], [1, 3], [2, 1]], np.int32)).toarray()

    second = 1 / (1 + neighbours.RANK_DECAY)
    np.testing.assert_array_equal(graph, graph.T)
    np.testing.assert_allclose(graph[0], [0, 2, second, 0], rtol=1e-6)


@pytest.mark.parametrize("steps", [0, 1, 4])
def test_smoothing_is_a_power_of_the_walk_and_leaves_its_input_alone(steps):
    vectors = blobs(80)
    graph = neighbour_graph(nearest(vectors, 6).rows)
    walk = graph.toarray() / graph.toarray().sum(axis=1, keepdims=True)

    smoothed = smooth(vectors, graph, steps)

    expected = unit_rows(np.linalg.matrix_power(walk, steps) @ vectors)
    np.testing.assert_allclose(smoothed, expected, atol=1e-5)
    np.testing.assert_array_equal(vectors, blobs(80))


def test_principal_components_keep_the_cosines_of_centred_flat_data():
    basis = np.linalg.qr(np.random.default_rng(0).normal(size=(30, 4)))[0].astype(np.float32)
    vectors = blobs(100, dimensions=4) @ basis.T + 2
    centred = unit_rows(vectors - vectors.mean(axis=0))

    points = principal_components(vectors, 4)

    np.testing.assert_allclose(points @ points.T, centred @ centred.T, atol=1e-4)


def test_axes_with_a_transform_give_the_components_of_the_transformed_vectors():
    vectors = blobs(100, dimensions=8)
    transform = np.random.default_rng(1).normal(size=(8, 8)).astype(np.float32)

    points = Axes.of(vectors, 3, transform).components(vectors)

    expected = principal_components(vectors @ transform, 3)
    np.testing.assert_allclose(points @ points.T, expected @ expected.T, atol=1e-3)


def test_group_sums_weigh_each_row():
    values = np.array([[1, 2], [3, 4], [5, 6]], np.float32)
    weights = np.array([1, 2, 3], np.float32)

    assert group_sums(values, np.array([1, 0, 1]), weights).tolist() == [[6, 8], [16, 20]]


@pytest.mark.parametrize("added", [1, 40, 900])
def test_rows_added_to_cells_find_their_neighbours_among_old_and_new(added):
    random = np.random.default_rng(added)
    vectors = unit_rows(random.normal(size=(600 + added, 8)).astype(np.float32))
    vectors[700:] = unit_rows(vectors[0] + 0.2 * vectors[700:])  # more than one cell can hold
    cells = Cells.of(vectors[:600]).extended(vectors, 600)
    assert np.sort(np.concatenate(cells.rows)).tolist() == list(range(len(vectors)))
    assert max(map(len, cells.rows)) <= CELL_SIZE
    found = nearest(vectors, 5, cells=cells, first=600)
    np.testing.assert_allclose(found.similarity, nearest(vectors, 5).similarity[600:], atol=1e-5)
