import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn.feature_extraction.text import TfidfVectorizer

from sayso_core.documents import Documents
from sayso_core.features import Grams, further_rows, term_matrix


@settings(max_examples=100, deadline=None, derandomize=True)
@given(
    st.lists(st.lists(st.sampled_from("abcde"), max_size=7), max_size=12).filter(any),
    st.integers(1, 3),
    st.sampled_from(["binary", "tf", "tfidf"]),
)
def test_cosines_are_scikit_learns(documents, ngrams, weighting):
    expected = TfidfVectorizer(
        token_pattern=r"\w",
        ngram_range=(1, ngrams),
        binary=weighting == "binary",
        use_idf=weighting == "tfidf",
    ).fit_transform(map(" ".join, documents))
    matrix = term_matrix(documents, ngrams=ngrams, weighting=weighting)
    assert (matrix.shape, matrix.dtype) == (expected.shape, np.float32)
    assert matrix.has_canonical_format
    np.testing.assert_allclose(
        (matrix @ matrix.T).toarray(), (expected @ expected.T).toarray(), atol=1e-6
    )


def test_a_term_with_a_space_is_not_a_bigram():
    matrix = term_matrix([["credit card"], ["credit", "card"]], ngrams=2)
    assert (matrix @ matrix.T)[0, 1] == 0


@pytest.mark.parametrize("weighting", ["binary", "tf", "tfidf"])
@pytest.mark.parametrize("documents", [[], [[], []]])
def test_documents_without_terms_are_empty_rows(documents, weighting):
    assert term_matrix(documents, ngrams=3, weighting=weighting).shape == (len(documents), 0)


@settings(max_examples=100, deadline=None, derandomize=True)
@given(st.lists(st.lists(st.sampled_from("abcde"), max_size=7), max_size=12), st.integers(0, 12))
def test_further_rows_keep_the_earlier_columns_and_are_weighed_by_all_documents(lists, cut):
    documents = Documents.of(lists)
    first, grams = further_rows(Grams(), documents[:cut], 3, "tfidf")
    rest, grams = further_rows(grams, documents[cut:], 3, "tfidf")
    whole = term_matrix(lists, ngrams=3, weighting="tfidf")
    first.resize(first.shape[0], rest.shape[1])
    cosines = (whole @ whole.T).toarray()
    np.testing.assert_allclose((rest @ rest.T).toarray(), cosines[cut:, cut:], atol=1e-6)
    assert ((first @ rest.T).toarray() > 0).tolist() == (cosines[:cut, cut:] > 0).tolist()
