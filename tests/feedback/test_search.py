import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.documents import Documents
from sayso_feedback.search import IDENTICAL_BONUS, Query, SearchIndex, cosines, words_of

sentences = st.lists(st.sampled_from(["a", "B", "ab", "卡", "$", "?"]), max_size=4).map(" ".join)


def fold(text):
    return f" {' '.join(words_of(text))} "


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.lists(st.lists(sentences, min_size=1, max_size=6), min_size=1, max_size=3), sentences)
def test_the_index_finds_what_reading_every_text_would(batches, query):
    index, texts = SearchIndex.empty(), []
    for batch in batches:
        texts += batch
        vectors = np.zeros((len(texts), 1), np.float16)
        terms = Documents.of([[] for _ in texts])
        index = index.extended(np.arange(len(texts)), vectors, terms, batch)
    allowed = np.arange(len(texts)) % 4 != 3

    for mode, phrases in [("phrase", [query]), ("words", fold(query).split() or [query])]:
        found = index.find(Query(query, mode, 0, vector=np.ones(1, np.float32)), allowed)
        expected = [all(fold(phrase) in fold(text) for phrase in phrases) for text in texts]
        assert found.matches.tolist() == (allowed & expected).tolist()
        same = allowed & [fold(text) == fold(query) for text in texts]
        assert (found.scores == IDENTICAL_BONUS).tolist() == same.tolist()


@settings(max_examples=200, deadline=None, derandomize=True)
@given(st.text(st.characters(max_codepoint=127)))
def test_plain_text_has_the_same_words_as_beside_a_foreign_one(text):
    assert [*words_of(text), "é"] == words_of(f"{text} É")


def test_every_half_up_to_one_is_multiplied_exactly():
    halves = np.arange(1 << 16, dtype=np.uint16).view(np.float16)
    halves = halves[np.abs(halves) <= 1]
    vectors = np.zeros((len(halves), 40), np.float16)
    vectors[np.arange(len(halves)), np.arange(len(halves)) % 40] = halves
    assert (cosines(vectors, np.full(40, 0.5, np.float32)) == halves.astype(np.float32) / 2).all()
