import csv
import json
import re
from pathlib import Path
from xml.etree import ElementTree

import pytest

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.metarules import Metarules

FLIGHTS = Path(__file__).parents[2] / "examples/flights"


@pytest.fixture
def flights(project):
    project.import_files(FLIGHTS / "sentences.jsonl")
    return project


def roles(frame):
    return {each.role: each.text for each in frame.constraints}


@pytest.mark.parametrize(("kind", "method"), [("sct", "default"), ("sct-set", "paper")])
def test_a_tree_is_a_version_whose_answers_give_their_path(flights, kind, method):
    flights.update(multi_label=False)
    model = flights.train(kind=kind, method=method)
    assert model.production
    assert flights.evaluate().accuracy > 0.8
    texts = ["👍 how much is a ticket from Oslo to Rome", "👍 I need a flight from Oslo to Rome"]
    answers = flights.predict(texts).items
    assert [(answer.label, bool(answer.path)) for answer in answers] == [
        ("fare", True),
        ("flight", True),
    ]
    matched = [(text, words) for text, a in zip(texts, answers, strict=True) for words in a.matched]
    assert {text[words.start : words.end] == words.text for text, words in matched} == {True}


def test_the_exported_expressions_give_the_served_answers(flights):
    flights.update(multi_label=False)
    flights.train(kind="sct")
    [tree] = json.loads(flights.trees(1, "regex"))["trees"]
    for answer in flights.predict([utterance.text for utterance in flights.utterances()]).items:
        rule = next(rule for rule in tree["rules"] if re.search(rule["regex"], answer.parsed))
        assert rule["answer"] == answer.label
    assert ElementTree.fromstring(flights.trees(1, "svg")).tag.endswith("svg")


def test_the_worked_example_runs_from_the_command_line(sayso, tmp_path, write_csv):
    def run(*arguments, **options):
        return sayso(*arguments, "--project", "flights", **options)

    run("import", FLIGHTS / "sentences.jsonl")
    assert "sayso rules from-spans" in run("train", "--kind", "sct", "--matcher", status=1)
    assert "city" in run("rules", "from-spans")
    run("metarules", "--set", FLIGHTS / "metarules.json")
    run("train", "--kind", "sct", "--matcher")

    first = run(
        "interpret", "I need a flight from Boston no sorry from New York to Chicago", "--json"
    )
    assert (
        json.loads(first)["summary"]
        == "flight WHERE origin.city=new york AND destination.city=chicago"
    )
    (tmp_path / "frame.json").write_text(first)
    assert "origin.city=new york" in run(
        "interpret", "what about to Lisbon", "--previous", "frame.json"
    )
    assert run("interpret", "I need a flight from Boston to Boston").startswith("NO ANSWER")
    assert "origin.city" in run("trees", "--matcher")
    run("predict", write_csv(["text"], [["how much is a ticket to Lisbon"]]), "--out", "out.csv")
    [row] = csv.DictReader((tmp_path / "out.csv").read_text().splitlines())
    assert (row["label"], bool(row["matched"]), bool(row["path"])) == ("fare", True, True)


def test_a_version_keeps_its_metarules_and_takes_an_n_best_list(flights):
    flights.start_grammars()
    flights.set_metarules(Metarules(distinct_roles=(("origin.city", "destination.city"),)))
    flights.train(kind="sct", matcher=True)
    flights.set_metarules(Metarules())
    n_best = [
        "I need a flight from Boston to Boston",
        "I need a flight from Boston to Lisbon or Nairobi",
    ]
    frame = flights.interpret(n_best)
    assert (frame.hypothesis, [len(clause.any_of) for clause in frame.clauses]) == (1, [1, 2])
    assert roles(flights.interpret(n_best, metarules=Metarules())) == {
        "origin.city": "Boston",
        "destination.city": "Boston",
    }


def test_a_version_without_trees_or_a_matcher_says_so(project, calls_csv):
    project.import_files(calls_csv)
    project.train()
    with pytest.raises(ConflictError, match="has no trees"):
        project.trees(1)
    with pytest.raises(ConflictError, match="--matcher"):
        project.interpret("hello")
    with pytest.raises(InvalidInputError, match="belong to the kinds"):
        project.train(matcher=True)
    with pytest.raises(ConflictError, match="No utterance has a span"):
        project.start_grammars()


def test_bio_tags_import_as_spans(project, tmp_path):
    item = {"tokens": ["to", "New", "York", "|"], "slots": ["O", "B-to.city", "I-to.city", "O"]}
    (tmp_path / "one.jsonl").write_text(json.dumps(item | {"intent": "fly", "context": "D"}))
    project.import_files(tmp_path / "one.jsonl")
    [annotated] = project.annotations()
    assert (annotated.text, annotated.dependent, project.types()[0].name) == (
        "to New York |",
        True,
        "fly",
    )
    assert [dict(span) for span in annotated.spans] == [{"start": 3, "end": 11, "role": "to.city"}]
    (tmp_path / "bad.jsonl").write_text(
        f"{json.dumps(item)}\n{json.dumps(item | {'slots': ['O']})}"
    )
    with pytest.raises(InvalidInputError, match="Row 2: There are 4 tokens and 1 tags"):
        project.import_files(tmp_path / "bad.jsonl")


def test_spans_are_edited_checked_and_undone(corpus, colleague):
    def marks():
        return [
            ([span.role for span in each.spans or ()], each.dependent)
            for each in corpus.annotations()
        ]

    card = {"start": 10, "end": 14, "role": "item"}
    first = corpus.annotate(1, spans=[card]).revision
    second = colleague.annotate(1, dependent=True).revision
    assert marks() == [(["item"], True)]
    with pytest.raises(InvalidInputError, match="does not fit"):
        corpus.annotate(1, spans=[card | {"end": 15}])
    with pytest.raises(InvalidInputError, match="overlap"):
        corpus.annotate(1, spans=[card, card | {"start": 7}])
    with pytest.raises(ConflictError, match="colleague"):
        corpus.undo(first)
    corpus.undo(second)
    assert marks() == [(["item"], None)]
    corpus.undo(first)
    assert marks() == []


def test_nonsense_is_declined_and_does_not_win_an_n_best_list(flights):
    flights.start_grammars()
    flights.train(kind="sct", matcher=True)
    answers = flights.predict(["zxq wvv", "I need a flight from Oslo to Lima"]).items
    assert [answer.out_of_scope for answer in answers] == [True, False]
    assert flights.interpret(["uh blah blah", "I need a flight from Oslo to Lima"]).hypothesis == 1
    assert flights.interpret("make that Friday").attributes == []
