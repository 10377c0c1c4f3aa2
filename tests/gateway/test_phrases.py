from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_gateway.erasure.phrases import Phrases, words_of

TEXTS = st.text("abAB ,_-", max_size=20)


def test_whole_words_match_in_any_case_and_punctuation():
    phrases = Phrases([("k", "7"), ("strasse",)])
    text = "K-7, k_7 and K-77 of Straße 1, not Hauptstraße"
    assert phrases.replace(text, lambda _: "#") == "#, # and K-77 of # 1, not Hauptstraße"


@settings(derandomize=True, deadline=None)
@given(st.lists(TEXTS.map(words_of), max_size=4), TEXTS)
def test_it_finds_what_a_plain_search_finds_and_leaves_none_of_it(listed, text):
    spaced = f" {' '.join(words_of(text))} "
    expected = {phrase for phrase in listed if phrase and f" {' '.join(phrase)} " in spaced}
    phrases = Phrases(listed)
    assert phrases.found_in([text]) == expected
    replaced = phrases.replace(text, lambda _: "x")
    assert phrases.found_in([replaced]) == set()
    assert (replaced == text) == (not expected)
