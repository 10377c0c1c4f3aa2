import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_clusterer import ragged
from sayso_clusterer.tree import OTHER
from sayso_clusterer.typicality import EXAMPLES, VARIETY, CompactVectors, examples, typicality
from sayso_core.neighbours import unit_rows


def test_compact_vectors_keep_their_cosines():
    vectors = unit_rows(np.random.default_rng(0).normal(size=(600, 384)).astype(np.float32))
    vectors[0] = 0

    restored = CompactVectors.of(vectors)[:]

    assert np.abs(restored @ restored.T - vectors @ vectors.T).max() < 0.003


@settings(max_examples=30, deadline=None, derandomize=True)
@given(st.lists(st.integers(1, 40), min_size=1, max_size=4), st.integers(0, 99))
def test_typicality_and_examples_agree_with_one_cluster_at_a_time(sizes, seed):
    draw = np.random.default_rng(seed)
    numbers = np.arange(OTHER, len(sizes), dtype=np.int32)
    assignment = draw.permutation(np.repeat(numbers, [seed % 3, *sizes]))
    vectors = CompactVectors.of(unit_rows(draw.random((len(assignment), 20), np.float32)))
    counts = draw.integers(1, 9, len(assignment))

    cosines = typicality(vectors, assignment, counts)
    members, edges = ragged.ranked(assignment + 1, cosines), ragged.bounds(assignment + 1)[1:]
    shown = examples(vectors, cosines, members, edges, members[edges[1:] - 1])

    for cluster, size in enumerate(sizes):
        rows = members[edges[cluster] : edges[cluster + 1]]
        centre = counts[rows] @ vectors[rows]
        assert np.allclose(cosines[rows], vectors[rows] @ centre / np.linalg.norm(centre))
        chosen, pool = [rows[-1]], rows[: max(EXAMPLES, 2 * size // 3)]
        while len(chosen) < min(EXAMPLES, size):
            left = np.setdiff1d(pool, chosen)
            likeness = (vectors[left] @ vectors[np.array(chosen)].T).max(axis=1)
            chosen.append(left[(cosines[left] - VARIETY * likeness).argmax()])
        assert shown[cluster].tolist() == chosen + [-1] * (EXAMPLES - len(chosen))
