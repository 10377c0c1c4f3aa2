import gc
import weakref
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_core.errors import InvalidInputError
from sayso_core.rpc.stubs import scope_message
from sayso_core.v1.feedback_pb2 import CandidatesRequest
from sayso_feedback import segments
from sayso_feedback.cache import ProjectCache
from sayso_feedback.servicer import Feedback


def texts(results):
    return [item.text for item in results.items]


def test_words_match_in_any_order_and_inflection_and_a_phrase_does_not(corpus):
    assert set(texts(corpus.search("speeds broadband", mode="words"))) == {
        "the broadband speed is much too slow"
    }
    assert texts(corpus.search("speed broadband", mode="phrase")) == []
    assert texts(corpus.search('"SLOW tonight" internet', mode="words")) == [
        "the internet connection is slow tonight"
    ]


def test_a_sentence_with_no_word_in_common_finds_its_meaning(corpus, utterances):
    results = corpus.search("sluggish web browsing", limit=3)
    assert (results.utterances, {item.matches for item in results.items}) == (0, {0})
    assert set(texts(results)) < set(utterances["slow_internet"])
    assert corpus.search("slow internet", mode="meaning", min_similarity=0.4).utterances == 7


def test_a_value_is_found_in_the_utterance_that_holds_it(project, write_csv):
    rows = [
        "where is order 4411",
        "where is order 4411",
        "where is order 9032",
        "我要退款",
        "hello",
    ]
    project.import_files(write_csv(["text"], [[text] for text in rows]))
    [hit] = project.search("order 9032", mode="words").items
    assert (hit.text, hit.count, hit.matches) == ("where is order 9032", 3, 1)
    assert texts(project.search("退款", mode="words")) == ["我要退款"]
    assert texts(project.search("Hello!", mode="words")) == ["hello"]
    assert texts(project.search("?!", mode="words")) == []


def test_a_search_after_appends_is_that_of_a_project_read_afresh(client, corpus, write_csv):
    later = [
        ["I lost my card", "thanks"],
        ["where is order 9032", "UH I lost my card", "slow order"],
    ]
    held = [utterance.text for utterance in corpus.utterances()]
    files = [write_csv(["text"], zip(rows)) for rows in [held, *later]]
    for file in files[1:]:
        corpus.search("card")  # builds the index that the append must extend
        corpus.import_files(file)
    fresh = client.create_project("fresh")
    for file in files:
        fresh.import_files(file)
    for query in ["", "lost cards", "order 9032", "slow", '"uh I lost"']:
        assert corpus.search(query) == fresh.search(query)
    assert corpus.search("order").utterances == 2


def test_filters_narrow_a_search(corpus, family):
    corpus.cluster()
    lost = corpus.create_type("lost", accept=[family("I lost my card")]).id
    corpus.label(lost, reject={"utterances": [4]})
    corpus.label_none({"utterances": [20, 21]})
    counts = {
        name: corpus.search(**filters).utterances
        for name, filters in {
            "all": {},
            "labelled": {"state": "labelled"},
            "none": {"state": "rejected"},
            "unlabelled": {"state": "unlabelled"},
            "not lost": {"type": lost, "state": "rejected"},
            "cluster": {"cluster": corpus.clusters()[1].id},
            "chat": {"column": ["channel=chat"]},
            "either": {"column": ["channel=chat", "channel=phone"], "type": lost},
        }.items()
    }
    assert list(counts.values()) == [21, 3, 2, 16, 3, 7, 10, 3]
    assert corpus.search("I lost my card").items[0].types == [lost]
    with pytest.raises(InvalidInputError, match=r"no column 'chanel'.*channel"):
        corpus.search(column=["chanel=chat"])


def test_pages_of_a_search_do_not_overlap(corpus):
    first = corpus.search("card", limit=10)
    rest = corpus.search("card", limit=10, cursor=first.next_cursor)
    assert sorted(texts(first) + texts(rest)) == sorted(f.text for f in corpus.families())


@pytest.mark.parametrize("features", ["hybrid", "lexical"])
@pytest.mark.parametrize("strategy", ["relevant", "uncertain", "margin", "diverse"])
def test_a_judged_family_is_never_a_candidate_again(corpus, family, strategy, features):
    seen = [family("I lost my card")]
    lost = corpus.create_type("lost", accept=seen).id
    while items := corpus.candidates(lost, limit=6, strategy=strategy, features=features).items:
        seen += [item.family for item in items]
        assert [item.likely for item in items] == [item.probability >= 0.5 for item in items]
        corpus.label(lost, reject=[item.family for item in items])
    assert sorted(seen) == sorted(each.family for each in corpus.families())
    coverage = corpus.type_coverage(lost)
    assert (coverage.labelled, coverage.unfound.high, coverage.dry) == (3, 0, True)


def test_one_example_finds_the_rest_and_a_name_alone_makes_a_start(corpus, family, utterances):
    lost = corpus.create_type("lost", accept=[family("I lost my card")]).id
    assert set(texts(corpus.candidates(lost, limit=5))) == set(utterances["lost_card"][3:])
    start = corpus.candidates(corpus.create_type("slow_internet").id, limit=3)
    assert set(texts(start)) < set(utterances["slow_internet"])
    assert (start.items[0].probability, start.coverage.unfound) == (None, None)


def test_a_new_type_can_grow_in_a_fully_labelled_project(project, calls_csv):
    project.import_files(calls_csv)
    assert project.candidates(project.types()[0].id).items == []
    speed = project.create_type("speed", accept={"search": {"q": "terrible"}}).id
    assert len(project.candidates(speed).items) == 10


def test_every_replica_gives_the_answer_for_the_latest_labels(corpus, family, scope, write_csv):
    lost = corpus.create_type("lost", accept=[family("I lost my card")]).id
    request = CandidatesRequest(
        scope=scope_message(scope), type=lost, strategy="relevant", features="hybrid", limit=3
    )
    replica = Feedback()
    edits = [
        lambda: corpus.label(lost, reject=[corpus.candidates(lost).items[0].family]),
        lambda: corpus.undo(2),
        lambda: corpus.label_none([corpus.candidates(lost).items[0].family]),
        lambda: corpus.import_files(write_csv(["text"], [["I lost my card on the bus"]])),
    ]
    for edit in edits:
        before = replica.Candidates(request, None)
        edit()
        after = replica.Candidates(request, None)
        assert after.items != before.items
        assert after == Feedback().Candidates(request, None)
        assert [item.text for item in after.items] == texts(corpus.candidates(lost, limit=3))


def test_a_replica_extends_its_features_and_labels_to_those_of_a_new_one(
    project, scope, write_csv, monkeypatch
):
    monkeypatch.setattr(segments, "ALWAYS_WHOLE", 0)
    monkeypatch.setattr(segments, "NEIGHBOURS", 2)
    things = ["card", "phone", "parcel", "router", "invoice", "key", "ticket", "laptop"]
    troubles = ["lost", "broken", "late", "stolen", "wrong"]
    rows = [(f"my {thing} is {trouble}", "") for thing in things for trouble in troubles]
    project.import_files(write_csv(["text", "label"], [*rows, ("I lost my card", "lost")]))
    [lost] = project.types()
    request = CandidatesRequest(
        scope=scope_message(scope), type=lost.id, strategy="relevant", features="hybrid", limit=50
    )
    replica, built, build = Feedback(), [], segments._project
    replica.Candidates(request, None)
    monkeypatch.setattr(
        segments, "_project", lambda axes, new: built.append(len(new)) or build(axes, new)
    )
    later = [("I mislaid my wallet", "lost"), ("my card has vanished", ""), rows[0]]
    project.import_files(write_csv(["text", "label"], later))
    after = replica.Candidates(request, None)
    assert (built, after.coverage.labelled) == ([2], 2)
    assert after == Feedback().Candidates(request, None)
    assert "my card has vanished" in [item.text for item in after.items[:5]]


@pytest.mark.parametrize("clustered", [True, False])
def test_coverage_counts_small_talk_apart_and_proposes_the_next_type(corpus, utterances, clustered):
    if clustered:
        corpus.cluster()
    corpus.create_type("lost", accept={"utterances": [*range(1, 9)]})
    coverage = corpus.coverage()
    assert (coverage.labelled, coverage.small_talk, coverage.none) == (8, 6, 0)
    assert coverage.unfound + coverage.uncovered == 7
    assert coverage.types[0].labelled_share == 8 / 21
    [group] = coverage.next_types
    assert {each.text for each in group.families} == set(utterances["slow_internet"])
    corpus.create_type(group.name, accept=[each.family for each in group.families])
    assert (corpus.coverage().covered_share, corpus.coverage().next_types) == (1, [])


def test_an_empty_project_has_nothing_to_find(project, write_csv):
    project.import_files(write_csv(["text"], []))
    type_id = project.create_type("anything").id
    assert project.search("card").items == project.candidates(type_id).items == []
    assert project.coverage().utterances == 0


def test_words_that_the_rules_fold_away_are_still_found(project, write_csv):
    project.import_files(
        write_csv(["text"], [["I need help with a refund"], ["I paid fifty dollars"]])
    )
    assert texts(project.search("help refund", mode="words")) == ["I need help with a refund"]
    assert texts(project.search("dollars paid", mode="words")) == ["I paid fifty dollars"]


def test_many_searches_at_once_do_not_wait_on_each_other_for_ever(corpus):
    with ThreadPoolExecutor(50) as pool:
        assert {found.utterances for found in pool.map(corpus.search, ["card"] * 100)} == {8}


def test_appending_keeps_the_small_talk_marks_in_the_coverage(corpus, write_csv):
    corpus.cluster()
    corpus.mark_small_talk(corpus.clusters()[1].id)
    corpus.import_files(write_csv(["text"], [["where is my parcel"]]))
    assert (corpus.coverage().small_talk, corpus.coverage().next_types[0].cluster) == (13, 1)


def test_a_corpus_is_freed_once_an_import_has_replaced_it(corpus, scope, write_csv):
    cache = ProjectCache()
    cache.view(scope).corpus.space()
    replaced = weakref.ref(cache.view(scope).corpus)
    corpus.import_files(write_csv(["text"], [["I lost my card on the bus"]]))
    gc.disable()
    try:
        cache.view(scope)
        assert replaced() is None
    finally:
        gc.enable()
