"""Each text is given the vector of a chosen prototype, so these tests show what the words and
the vote add to the encoder's judgement."""

import numpy as np
import pytest

from sayso_clusterer.prototypes import KINDS, PROTOTYPES
from sayso_clusterer.sampling import Sampler
from sayso_clusterer.small_talk import Judge, cluster_kinds
from sayso_core.neighbours import unit_rows

VECTORS = unit_rows(np.random.default_rng(0).normal(size=(len(PROTOTYPES) + 1, 384)).astype("f4"))


def small_talk(assignment, vectors, texts, counts, language):
    sample = Sampler(counts).sample(assignment)
    verdicts = Judge(language, VECTORS[:-1]).verdicts(texts, vectors)
    return [[*KINDS, None][kind] for kind in cluster_kinds(sample, verdicts[sample.rows])[0]]


def judge(*families, language="en"):
    """The kind of one cluster of (text, the prototype it resembles or None, utterances)."""
    texts, resembles, counts = zip(*families, strict=True)
    vectors = VECTORS[[PROTOTYPES.index(text) if text else -1 for text in resembles]]
    assignment = np.zeros(len(texts), np.int32)
    return small_talk(assignment, vectors, texts, np.array(counts), language)[0]


@pytest.mark.parametrize(
    ("text", "resembles", "kind"),
    [
        ("Hello Imogen!", "hello", "greetings"),
        ("how are you?", "hello", "greetings"),
        ("thanks so much for the help", "thanks", "thanks"),
        ("Imogen Achebe", "Maria", "names"),
        ("how about 6 pm?", "at 6:30 pm", "dates and times"),
        ("four people", "three people", "numbers"),
        ("the date of the order was 3 June", "March 3rd", "dates and times"),
        ("Paid amount: $40", None, "numbers"),
        ("it was posted on 3 June", "March 3rd", "dates and times"),
        ("88 1203", None, "numbers"),
    ],
)
def test_courtesies_and_bare_answers_are_marked_with_their_kind(text, resembles, kind):
    assert judge((text, resembles, 1)) == kind


@pytest.mark.parametrize(
    ("text", "resembles"),
    [
        ("refund", "refund"),
        ("overdraft", None),
        ("hello, my router keeps dropping", "hello"),
        ("OK, I would like to reserve it", "ok"),
        ("what is my account number", "my account number is 55102938"),
        ("account number", "my account number is 55102938"),
        ("the amount was 50, not 30", None),
        ("change the date 3 June", None),
        ("transfer 500 from 3641 to 9748", None),
        ("expedite order number 5512", None),
        ("cancel my order, the number is 5512", None),
        ("an extra charge of $1", None),
        ("error code 404", None),
        ("I was billed twice on 3 June", None),
        ("find a dentist in Leeds", "Chicago"),
        ("退款", "Chen"),
        ("necesito cambiar mi vuelo ahora", "Luis Ortega"),
        ("???", None),
    ],
)
def test_requests_and_unfamiliar_texts_are_not_marked(text, resembles):
    assert judge((text, resembles, 1)) is None


def test_a_cluster_is_judged_by_its_utterances_and_not_its_families():
    courtesies = [("yes", "yes", 1), ("ok", "ok", 1), ("yep", "yep", 1)]

    assert judge(*courtesies, ("agent", "agent", 1)) == "confirmations"
    assert judge(*courtesies, ("agent", "agent", 6)) is None


def test_in_other_languages_only_bare_numbers_are_marked():
    assert judge(("Storno", "Maria", 1), language="de") is None
    assert judge(("4711", None, 1), language="de") == "numbers"
    assert judge(("hello", "hello", 1), language="en-GB") == "greetings"


@pytest.mark.parametrize(
    ("text", "request_made", "kind"),
    [
        ("yes, I told the police", "I want a new card", "confirmations"),
        ("no I haven't restarted the router", "I want a new card", "refusals"),
        ("yes my router is down", "yes I want a new card", None),
        ("yeah hi, my router is down", "I want a new card", None),
        ("no signal upstairs", "I want a new card", None),
        ("yes, and I need a receipt", "I want a new card", None),
    ],
)
def test_a_reply_is_marked_unless_requests_start_the_same_way(text, request_made, kind):
    assignment = np.repeat(np.arange(2, dtype=np.int32), [1, 9])
    texts = [text] + [request_made] * 9

    kinds = small_talk(assignment, VECTORS[[-1] * 10], texts, np.ones(10, int), "en")

    assert kinds == [kind, None]
