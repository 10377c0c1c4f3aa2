import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_feedback.search import Query, SearchIndex, fold

sentences = st.lists(st.sampled_from(["a", "B", "ab", "卡", "$", "?"]), max_size=4).map(" ".join)


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.lists(sentences, min_size=1, max_size=6), min_size=1, max_size=3), sentences)
def test_the_index_finds_what_reading_every_text_would(batches, query):
    index, texts = SearchIndex.empty(), []
    for batch in batches:
        texts += batch
        vectors = np.ones((len(texts), 1), np.float32)
        index = index.extended(np.arange(len(texts)), vectors, [[] for _ in texts], batch)
    allowed = np.arange(len(texts)) % 4 != 3

    for mode, phrases in [("phrase", [query]), ("words", fold(query).split() or [query])]:
        found = index.find(Query(query, mode, 0, vector=vectors[0]), allowed).matches
        expected = [all(fold(phrase) in fold(text) for phrase in phrases) for text in texts]
        assert found.tolist() == (allowed & expected).tolist()
