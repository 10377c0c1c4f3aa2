import numpy as np
import pytest

from sayso_clusterer.term_meanings import term_meanings
from sayso_core.features import term_matrix


@pytest.mark.parametrize("seed", range(8))
def test_meanings_agree_with_looking_at_every_other_row(seed):
    rng = np.random.default_rng(seed)
    texts = [rng.choice(list("abcdefghijkl"), rng.integers(5)) for _ in range(rng.integers(1, 20))]
    wording = term_matrix(texts, ngrams=2, weighting="tfidf")
    vectors = rng.normal(size=(len(texts), 6)).astype(np.float32)

    weights, expected = wording.toarray(), np.zeros_like(vectors)
    for row, term in np.argwhere(weights):
        others = [other for other in np.flatnonzero(weights[:, term]) if other != row]
        expected[row] += weights[row, term] * vectors[others].sum(axis=0) / (len(others) + 2)

    np.testing.assert_allclose(term_meanings(wording, vectors), expected, atol=1e-5)
