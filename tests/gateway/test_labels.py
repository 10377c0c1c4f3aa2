"""Utterances 1 to 3 are one family, "I lost my card"; 1 to 8 are about lost cards."""

import pytest

from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.rules import PhraseRule


@pytest.fixture
def lost(corpus):
    return corpus.create_type("Report(Lost_CC)").id


def accepted(project, type_id, verdict=True):
    return [utterance.id for utterance in project.labelled(type_id, verdict)]


def test_the_documented_calls_label_a_family(http, corpus):
    base = f"/v1/projects/{corpus.id}"
    type_id = http.post(f"{base}/types", json={"name": "紛失(カード)"}).json()["id"]
    [hit] = http.get(f"{base}/search", params={"q": "I lost my card", "limit": 1}).json()["items"]
    assert (hit["text"], hit["count"]) == ("I lost my card", 3)
    change = http.post(f"{base}/types/{type_id}/labels", json={"accept": [hit["family"]]}).json()
    assert (change["author"], change["effect"]["utterances"]) == ("tester", 3)
    items = http.get(f"{base}/types/{type_id}/candidates?limit=2&strategy=relevant").json()["items"]
    assert [{"family", "text", "count", "probability"} <= item.keys() for item in items] == [
        True
    ] * 2


def test_a_cluster_less_its_strays_is_labelled_in_one_call(corpus, family, lost):
    corpus.cluster()
    cluster = corpus.clusters()[0].id
    corpus.label(
        lost,
        accept={
            "clusters": [cluster],
            "except_families": [family("I have misplaced my bank card")],
        },
        reject=[family("my card has gone missing")],
    )
    assert (accepted(corpus, lost), accepted(corpus, lost, False)) == ([1, 2, 3, 5, 6, 7], [4])


def test_a_search_labels_exactly_what_it_matches(corpus, lost):
    query = {"q": "lost card", "column": ["channel=phone"]}
    change = corpus.label(lost, accept={"search": query})
    assert accepted(corpus, lost) == [1, 3, 7]
    assert change.effect.utterances == corpus.search(**query).utterances == 3


def test_bulk_labelling_never_overrides_a_closer_judgement(corpus, family, lost):
    corpus.label(lost, reject={"utterances": [2]})
    corpus.label_none({"utterances": [3]})
    change = corpus.label(lost, accept=[family("I lost my card")])
    assert (accepted(corpus, lost), change.effect.kept) == ([1], 2)
    corpus.label(lost, reject={"search": {"q": "lost"}})
    assert accepted(corpus, lost) == [1]
    corpus.label(lost, accept={"utterances": [2, 3]})
    assert accepted(corpus, lost) == [1, 2, 3]


def test_adding_a_type_never_removes_another(project, calls_csv, state):
    project.import_files(calls_csv)
    slow = next(each.id for each in project.types() if each.name == "slow_internet")
    urgent = project.create_type("urgent", accept={"utterances": [1]}).id
    assert project.label(slow, accept={"search": {"q": "lost"}}).effect.labels_added == 0
    project.label(slow, accept={"utterances": [1]})
    assert [name for (id_, name), yes in state()[1].items() if id_ == 1 and yes] == [
        "lost_card",
        "slow_internet",
        "urgent",
    ]
    assert accepted(project, urgent) == [1]


def test_none_of_the_types_replaces_yeses_and_can_be_cleared(corpus, family, lost, state):
    cards = [family("I lost my card")]
    corpus.label(lost, accept=cards)
    corpus.label_none(cards)
    assert state()[1] == {(1, "*"): False, (2, "*"): False, (3, "*"): False}
    corpus.label_none(clear=cards)
    assert state()[1] == {}


def test_rejecting_an_imported_label_does_not_claim_that_no_type_applies(project, calls_csv):
    project.import_files(calls_csv)
    project.label(project.types()[0].id, reject={"utterances": [1]})
    assert not next(project.utterances()).complete


def test_later_clones_are_offered_their_familys_labels(corpus, family, lost, write_csv):
    corpus.label(lost, accept=[family("I lost my card")], reject=[family("thanks a lot")])
    corpus.label(lost, accept={"utterances": [4]})
    later = ["um, I lost my card", "my card has gone missing", "I LOST MY CARD", "close my account"]
    corpus.import_files(write_csv(["text"], [[text] for text in later]))
    assert [(o.text, o.count, o.type, o.verdict) for o in corpus.offers()] == [
        ("I lost my card", 2, lost, True)
    ]
    assert accepted(corpus, lost) == [1, 2, 3, 4]
    corpus.accept_offers()
    assert (accepted(corpus, lost), list(corpus.offers())) == ([1, 2, 3, 4, 22, 24], [])


def test_new_rules_and_clusters_lose_no_label_and_old_ids_fail_safely(corpus, family, lost, state):
    first = family("I lost my card")
    corpus.label(lost, accept=[first], reject=[family("thanks")])
    labels, rules = state(), corpus.rules().rules
    corpus.set_rules(
        rules.model_copy(update={"synonyms": (PhraseRule(phrases=("lost",), to="x"),)})
    )
    assert family("I lost my card") != first
    assert corpus.label(lost, accept=[first]).revision is None
    corpus.set_rules(rules.model_copy(update={"word_order": "ignored"}))
    corpus.cluster()
    assert state() == labels
    with pytest.raises(ConflictError, match="is gone"):
        corpus.label(lost, reject=[first])


def test_a_request_with_a_mistake_labels_nothing(corpus, family, lost, state):
    cards = family("I lost my card")
    with pytest.raises(NotFoundError, match="no family 9999"):
        corpus.label(lost, accept=[cards, 9999])
    with pytest.raises(InvalidInputError, match="two verdicts"):
        corpus.label(lost, accept=[cards], reject=[cards])
    with pytest.raises(NotFoundError, match="no type 9"):
        corpus.label(9, accept=[cards])
    assert state()[1] == {}


def test_a_retry_is_not_applied_again_even_after_other_changes(http, corpus, family, lost):
    def send(body):
        url = f"/v1/projects/{corpus.id}/types/{lost}/labels"
        return http.post(url, json=body, headers={"Idempotency-Key": "once"})

    cards = [family("I lost my card")]
    first = send({"accept": cards}).json()
    corpus.label(lost, reject=cards)
    assert send({"accept": cards}).json() == first
    assert accepted(corpus, lost) == []
    assert send({"clear": cards}).status_code == 422
