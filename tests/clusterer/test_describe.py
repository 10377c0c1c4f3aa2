import numpy as np
import pytest

from sayso_clusterer.describe import EXAMPLES, MAX_NAME_SAMPLE, describe
from sayso_clusterer.phrases import MAX_CHARACTERS
from sayso_clusterer.tree import OTHER
from sayso_core.masking import mask
from sayso_core.neighbours import unit_rows

LOST = ["I lost my credit card", "Hello, lost my credit card on a tram", "Lost the credit card!"]
PIN = ["how do I change my PIN", "I'd like to change the PIN please", "Change PIN for me"]


def names(*clusters, language="en", mask=mask, small_talk=()):
    texts = [text for cluster in clusters for text in cluster]
    assignment = np.repeat(np.arange(len(clusters), dtype=np.int32), list(map(len, clusters)))
    vectors = np.eye(len(clusters), dtype=np.float32)[assignment]
    counts = np.ones(len(texts), int)
    described = describe(assignment, vectors, texts, counts, language, mask, small_talk)
    return [description.name for description in described]


def test_a_name_is_the_shared_phrase_without_its_padding():
    assert names(LOST, PIN) == ["lost credit card", "change PIN"]


def test_a_name_keeps_its_negation_and_does_not_end_on_one():
    late = ["my parcel hasn't arrived", "the parcel hasn't arrived yet", "parcel hasn't arrived!"]
    mixed = ["the app won't start", "app won't load", "my app won't open"]

    assert names(late, mixed) == ["parcel hasn't arrived", "app"]


def test_a_question_of_measure_keeps_its_how():
    assert names(["how long is delivery", "and how long is delivery then?"]) == [
        "how long is delivery"
    ]


def test_clusters_that_say_the_same_still_get_distinct_names():
    assert names(["refund"], ["Refund"], ["other"]) == ["refund", "refund (2)", "other (2)"]
    assert len(set(names(LOST, LOST, LOST))) == 3


@pytest.mark.parametrize(
    ("language", "texts", "name"),
    [
        ("de", ["Ich möchte die Karte sperren", "Bitte meine Karte sperren"], "Karte sperren"),
        ("ru", ["как сменить пароль", "хочу сменить пароль срочно"], "сменить пароль"),
        ("zh", ["我的订单取消了", "请把订单取消"], "订单取消"),
        ("hi", ["मेरा कार्ड बंद करो", "कार्ड बंद है"], "कार्ड बंद"),
    ],
)
def test_names_are_made_in_any_script(language, texts, name):
    assert names(texts, language=language) == [name]


def test_names_hold_no_masked_detail():
    texts = [f"{verb} it to zelda@example.com or 555 010 4477" for verb in ("send", "Send", "mail")]

    assert names(texts) == ["send"]


def test_a_word_that_only_one_person_said_is_not_used():
    assert names(["Okonkwo Abara", "Lindqvist", "Ferreira Diaz"], mask=str) == ["miscellaneous"]


def test_small_talk_is_named_by_stock_words_or_by_its_kind():
    clusters = ["No, thanks."], ["Lindqvist", "Ola Lindqvist"], ["my name is Ola Lindqvist"], LOST
    kinds = ["refusals", "names", "names", None]

    assert names(*clusters, small_talk=kinds) == [
        "no thanks",
        "names",
        "my name is [name]",
        "lost credit card",
    ]


@pytest.mark.parametrize("text", ["", "???", "12 34", "x" * 5000, "unbelievably " * 500])
def test_any_text_gets_a_short_name(text):
    assert 0 < len(names([text, text])[0]) <= MAX_CHARACTERS


def test_only_a_sample_of_a_large_cluster_is_masked():
    seen = []

    names(LOST * 1000, mask=lambda text: seen.append(text) or text)

    assert len(seen) <= MAX_NAME_SAMPLE + 1


def test_members_are_ranked_by_traffic_weighted_typicality_and_other_is_left_out():
    vectors = unit_rows(np.array([[1, 0], [1, 1], [0, 1], [1, 0]], np.float32))
    assignment = np.array([0, 0, 0, OTHER], np.int32)

    (only,) = describe(assignment, vectors, ["a"] * 4, np.array([1, 1, 50, 1]), "en", str)

    assert only.members == [2, 1, 0]
    assert sorted(only.examples) == [0, 1, 2]


def test_examples_cover_the_wordings_of_a_cluster():
    wording = np.repeat(np.arange(4), [9, 8, 7, 7])
    vectors = unit_rows(np.hstack([np.ones((4, 1)), np.eye(4)]).astype(np.float32))
    assignment, counts = np.zeros(31, np.int32), np.ones(31, int)

    (only,) = describe(assignment, vectors[wording], ["a"] * 31, counts, "en", str)

    assert len(set(only.examples)) == EXAMPLES
    assert only.examples[0] == only.members[0]
    assert len(set(wording[only.examples])) >= 3


@pytest.mark.parametrize(
    ("text", "name"),
    [
        ("hi, my boiler is leaking, thanks", "boiler is leaking"),
        ("um I'd like to cancel my subscription please", "cancel subscription"),
        ("is there a strike on my line", "strike on my line"),
        ("why is my parcel so late", "why is my parcel so late"),
        ("what is my loan rate", "loan rate"),
        ("no heating since 3 May", "no heating"),
        ("send a courier I'm waiting", "send courier"),
    ],
)
def test_a_name_is_a_whole_phrase_without_its_request_frame(text, name):
    assert names([text, text]) == [name]


def test_the_first_example_bears_out_the_name_and_has_nothing_masked():
    texts = ["my name is Ola Lindqvist", "live agent, my name is Ola Berg", "live agent please"]
    texts += ["a live agent", "get me a live agent"]
    vectors = unit_rows(np.array([[1, 0], [1, 0], [1, 0.3], [1, -0.5], [1, 0.5]], np.float32))

    (only,) = describe(np.zeros(5, np.int32), vectors, texts, np.ones(5, int), "en", mask)

    assert (only.name, texts[only.examples[0]]) == ("live agent", "live agent please")
    assert sorted(only.examples) == list(range(5))
