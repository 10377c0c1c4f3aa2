import csv
import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from sayso_core.database import NO_TEAM, transaction
from sayso_core.errors import ConflictError, NotFoundError
from sayso_core.rpc.stubs import scope_message
from sayso_core.v1.models_pb2 import PredictRequest
from sayso_gateway.access.tokens import create_token
from sayso_metric.servicer import Metric

NEW_TEXTS = ["I have lost my debit card", "the internet is slow again", "thank you so much"]
NAMES = ["lost_card", "slow_internet", "thanks"]


@pytest.fixture
def labelled(project, calls_csv):
    project.import_files(calls_csv)
    return project


@pytest.fixture
def trained(labelled):
    labelled.train()
    return labelled


@pytest.mark.parametrize("kind", ["hybrid", "boostexter"])
def test_the_documented_call_names_the_type_and_its_version(http, labelled, kind):
    labelled.train(kind=kind)
    reply = http.post(
        f"/v1/projects/{labelled.id}/predict", json={"texts": [*NEW_TEXTS, " "]}
    ).json()
    *answers, empty = reply["items"]
    assert reply["version"] == 1
    assert [(a["type"], a["label"]) for a in answers] == list(enumerate(NAMES, 1))
    assert all(a["probability"] >= a["alternatives"][0]["probability"] for a in answers)
    assert (empty["type"], empty["probability"], empty["out_of_scope"]) == (None, 0, True)


def test_what_no_type_covers_is_out_of_scope(trained):
    answers = trained.predict(["I lost my card", "how tall do giraffes grow"]).items
    assert [answer.out_of_scope for answer in answers] == [False, True]


def test_an_answer_is_the_same_alone_in_a_batch_after_a_restart_and_under_new_rules(trained, scope):
    batch = trained.predict(NEW_TEXTS * 30).items[:3]
    rules = trained.rules().rules
    trained.set_rules(rules.model_copy(update={"fillers": ("card", "internet")}))
    assert [trained.predict([text]).items[0] for text in NEW_TEXTS] == batch
    request = PredictRequest(scope=scope_message(scope), version=1, texts=NEW_TEXTS)
    restarted = Metric().Predict(request, None).predictions
    assert [each.confidence for each in restarted] == [each.confidence for each in batch]


def test_training_says_what_is_missing(corpus):
    with pytest.raises(ConflictError, match="No utterance is labelled"):
        corpus.train()
    corpus.create_type("lost", accept={"utterances": [1, 4]})
    with pytest.raises(ConflictError, match="Only one type"):
        corpus.train()
    with pytest.raises(ConflictError, match="no model yet"):
        corpus.predict(["hello"])
    corpus.create_type("slow", accept={"utterances": [9, 10]})
    corpus.label(1, reject={"utterances": [16]})
    assert (corpus.train().utterances, corpus.predict(NEW_TEXTS[:1]).items[0].label) == (5, "lost")


def test_only_promotion_moves_production_and_it_lists_what_changes(trained):
    lost, slow, thanks = (each.id for each in trained.types())
    trained.edit_type(lost, name="Report(Lost)")
    trained.split_type(slow, {"wifi": {"utterances": [13, 14]}})
    trained.delete_type(thanks)
    assert not trained.train().production
    assert trained.predict(NEW_TEXTS).items[0].label == "lost_card"
    pinned = trained.predict(NEW_TEXTS, version=2)
    assert (pinned.version, pinned.items[0].type, pinned.items[0].label) == (
        2,
        lost,
        "Report(Lost)",
    )

    changes = trained.promote(2).types
    assert [each.name for each in changes.added + changes.removed] == ["wifi", "thanks"]
    assert [(each.before, each.after) for each in changes.renamed] == [
        ("lost_card", "Report(Lost)")
    ]
    trained.promote(trained.train().version)
    assert [trained.roll_back().version for _ in range(2)] == [2, 1]
    with pytest.raises(ConflictError, match="no way back"):
        trained.roll_back()
    with pytest.raises(NotFoundError, match="version 9"):
        trained.promote(9)


def test_no_request_fails_while_production_moves(trained):
    trained.train(kind="boostexter")
    done = threading.Event()

    def call():
        versions = set()
        while not done.is_set():
            versions.add(trained.predict(NEW_TEXTS).version)
        return versions

    with ThreadPoolExecutor(2) as pool:
        callers = [pool.submit(call) for _ in range(2)]
        try:
            for move in [lambda: trained.promote(2), trained.roll_back] * 3:
                assert move().version == trained.predict(NEW_TEXTS).version
        finally:
            done.set()
    assert set.union(*(caller.result() for caller in callers)) <= {1, 2}


def test_an_explanation_quotes_labelled_examples_but_not_to_a_router(stack, http, trained, scope):
    assert trained.predict(NEW_TEXTS).items[0].examples == []
    assert "card" in trained.predict(NEW_TEXTS, explain=True).items[0].examples[0].text
    with transaction(NO_TEAM) as db:
        team = db.value("SELECT name FROM teams WHERE id = %(id)s", id=scope.team)
    router = {"Authorization": f"Bearer {create_token(team, 'router', role='predictor')}"}
    url = f"/v1/projects/{trained.id}"
    statuses = [
        http.post(f"{url}/predict", json={"texts": NEW_TEXTS}, headers=router),
        http.post(f"{url}/predict", json={"texts": NEW_TEXTS, "explain": True}, headers=router),
        http.get(f"{url}/utterances", headers=router),
    ]
    assert [reply.status_code for reply in statuses] == [200, 403, 403]
    body = {"texts": NEW_TEXTS, "version": trained.train(kind="sct").version}
    paths = [
        http.post(f"{url}/predict", json=body, headers=who).json()["items"][0]["path"]
        for who in ({}, router)
    ]
    assert [bool(path) for path in paths] == [True, False]


def test_a_multi_label_model_gives_all_types_that_apply(project, write_csv, utterances, tmp_path):
    cards, slow = utterances["lost_card"], utterances["slow_internet"]
    rows = [(t, "card") for t in cards] + [(t, "net") for t in slow]
    rows += [(f"{a} and {b}", "card|net") for a, b in zip(cards[1:], slow, strict=True)]
    project.import_files(write_csv(["text", "label"], rows))
    assert project.train().multi_label
    both, one = project.predict(["I lost my card and my internet is slow", NEW_TEXTS[0]]).items
    assert ({each.label for each in both.labels}, [each.label for each in one.labels]) == (
        {"card", "net"},
        ["card"],
    )
    assert project.evaluate().micro_f1 > 0.8


@pytest.mark.parametrize("header", [["text"], ["text", "label"]], ids=["one column", "two"])
def test_a_file_is_predicted_row_for_row(sayso, trained, write_csv, tmp_path, header):
    texts = [NEW_TEXTS[0], "", "=" + NEW_TEXTS[1], NEW_TEXTS[0]]
    file = write_csv(header, [[text, "old"][: len(header)] for text in texts])
    summary = json.loads(sayso("predict", file, "--project", "calls", "--out", "a/b.csv", "--json"))
    with (tmp_path / "a/b.csv").open(newline="") as output:
        rows = list(csv.DictReader(output))
    assert (summary["rows"], summary["skipped"]) == (4, {})
    assert list(rows[0])[:5] == ["text", "label", "probability", "out_of_scope", "version"]
    assert [row["label"] for row in rows] == ["lost_card", "", "slow_internet", "lost_card"]
    assert (rows[1]["out_of_scope"], rows[2]["text"][:2]) == ("true", "'=")
    assert float(rows[0]["probability"]) == trained.predict(texts[:1]).items[0].probability
    assert rows[0].get("input_label", "old") == "old"


def test_a_row_that_is_too_long_keeps_its_place_without_an_answer(
    project, calls_csv, write_csv, tmp_path
):
    project.import_files(calls_csv)
    project.train()
    texts = ["I lost my card", "word " * 5000, "thank you"]
    made = project.predict_file(write_csv(["text"], zip(texts)), out := tmp_path / "out.csv")
    rows = list(csv.DictReader(out.read_text().splitlines()))
    assert [row["text"] for row in rows] == texts
    assert [row["label"] for row in rows] == ["lost_card", "", "thanks"]
    assert list(made.predictions.skipped.values()) == [1]
