from itertools import chain

import numpy as np
import pytest

from sayso_clusterer.describe import Describer
from sayso_clusterer.phrases import MAX_CHARACTERS
from sayso_clusterer.prototypes import KINDS
from sayso_clusterer.sampling import MAX_SAMPLE
from sayso_clusterer.small_talk import NO_KIND, VERDICT
from sayso_clusterer.tree import OTHER
from sayso_clusterer.typicality import EXAMPLES, CompactVectors
from sayso_core.neighbours import unit_rows

LOST = ["I lost my credit card", "Hello, lost my credit card on a tram", "Lost the credit card!"]
PIN = ["how do I change my PIN", "I'd like to change the PIN please", "Change PIN for me"]


class ListJudge:
    """Takes the listed texts for small talk of their kinds, and notes all that it sees."""

    def __init__(self, kinds=()):
        self.kinds = {text: KINDS.index(kind) for text, kind in dict(kinds).items()}
        self.seen = []

    def verdicts(self, texts, _vectors):
        self.seen += texts
        kinds = [self.kinds.get(text, NO_KIND) for text in texts]
        return np.array([(kind, kind, False, False) for kind in kinds], VERDICT)


def describer(texts, vectors, counts=None, language="en", judge=None):
    """Each family's id is its row."""
    made = Describer(language, judge or ListJudge())
    counts = np.ones(len(texts), int) if counts is None else np.array(counts)
    made.add(np.arange(len(texts), dtype=np.int32), texts, CompactVectors.of(vectors), counts)
    return made


def describe(assignment, vectors, texts, counts=None, *, mask=True, **options):
    made = describer(texts, vectors, counts, **options)
    return made.describe(np.array(assignment, np.int32), mask=mask)


def names(*clusters, **options):
    texts = [text for cluster in clusters for text in cluster]
    assignment = np.repeat(np.arange(len(clusters)), list(map(len, clusters)))
    vectors = np.eye(len(clusters), dtype=np.float32)[assignment]
    return [cluster.name for cluster in describe(assignment, vectors, texts, **options)]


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
    assert names(["Okonkwo Abara", "Lindqvist", "Ferreira Diaz"], mask=False) == ["miscellaneous"]


def test_small_talk_is_named_by_stock_words_or_by_its_kind():
    clusters = ["No, thanks."], ["Lindqvist", "Ola Lindqvist"], ["my name is Ola Lindqvist"], LOST
    kinds = zip(chain(*clusters[:3]), ["refusals", "names", "names", "names"], strict=True)

    assert names(*clusters, judge=ListJudge(kinds)) == [
        "no thanks",
        "names",
        "my name is [name]",
        "lost credit card",
    ]


@pytest.mark.parametrize("text", ["", "???", "12 34", "x" * 5000, "unbelievably " * 500])
def test_any_text_gets_a_short_name(text):
    assert 0 < len(names([text, text])[0]) <= MAX_CHARACTERS


def test_only_a_sample_of_a_large_cluster_is_read():
    names(LOST * 1000, judge=(judge := ListJudge()))

    assert len(judge.seen) == MAX_SAMPLE


def test_a_word_of_one_family_is_used_only_if_the_family_is_large_or_alone():
    texts = ["overdraft", "???"]

    assert [names(texts, counts=[count, 1]) for count in (2, 3)] == [
        ["miscellaneous"],
        ["overdraft"],
    ]
    assert names(texts[:1]) == ["overdraft"]


def test_a_name_prefers_words_that_other_clusters_lack():
    assert names(["bill, router"] * 2, ["bill"] * 2) == ["router", "bill"]


def test_a_cut_is_described_alike_whatever_was_read_before():
    draw = np.random.default_rng(0)
    said = "pay my bill the card not lost how is a refund for Order order on 12 , please"
    texts = [" ".join(draw.choice(said.split(), draw.integers(1, 9))) for _ in range(400)]
    vectors = unit_rows(draw.random((400, 8), np.float32))
    counts, cuts = draw.zipf(2, 400), [draw.integers(-1, k, 400, np.int32) for k in (2, 30, 7)]
    used = describer(texts[:300], vectors[:300], counts[:300] + 1)
    used.describe(cuts[2][:300], mask=True)
    used.add(
        np.arange(300, 400, dtype=np.int32), texts[300:], CompactVectors.of(vectors[300:]), counts
    )
    used.read_ahead(cuts[1], mask=True)

    for cut in cuts:
        np.testing.assert_equal(
            used.describe(cut, mask=True), describe(cut, vectors, texts, counts)
        )


def test_members_are_ranked_by_traffic_weighted_typicality_and_other_comes_last():
    vectors = unit_rows(np.array([[1, 0], [1, 1], [0, 1], [1, 0]], np.float32))
    assignment = np.array([0, 0, 0, OTHER], np.int32)

    only, other = describe(assignment, vectors, ["a"] * 4, [1, 1, 50, 1])

    assert (only.family_ids.tolist(), only.utterances) == ([2, 1, 0], 52)
    assert sorted(only.example_ids) == [0, 1, 2]
    assert (other.name, other.other, other.family_ids.tolist()) == ("other", True, [3])


def test_examples_cover_the_wordings_of_a_cluster():
    wording = np.repeat(np.arange(4), [9, 8, 7, 7])
    vectors = unit_rows(np.hstack([np.ones((4, 1)), np.eye(4)]).astype(np.float32))
    assignment, counts = np.zeros(31, np.int32), np.ones(31, int)

    (only,) = describe(assignment, vectors[wording], ["a"] * 31, counts)

    assert len(set(only.example_ids)) == EXAMPLES
    assert wording[only.example_ids[0]] == 0
    assert len(set(wording[only.example_ids])) >= 3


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

    (only,) = describe(np.zeros(5, np.int32), vectors, texts)

    assert (only.name, texts[only.example_ids[0]]) == ("live agent", "live agent please")
    assert sorted(only.example_ids) == list(range(5))
