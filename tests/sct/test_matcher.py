"""The flight-booking example of docs/matcher.md, from annotated text to frames."""

import json
from dataclasses import replace
from pathlib import Path

import pytest
from pydantic import ValidationError

from sayso_core.annotations import Span, from_bio
from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_core.metarules import Metarules
from sayso_reducer.defaults import default_rules
from sayso_sct.annotations import Annotated
from sayso_sct.export import to_text
from sayso_sct.frames import Constraint, combine
from sayso_sct.learning import TreeSettings
from sayso_sct.matcher import MAX_HYPOTHESES, MAX_PARSED_PHRASES, Matcher, train_matcher
from sayso_sct.span_grammars import with_span_grammars

ROOT = Path(__file__).parents[2]
METARULES = Metarules.model_validate_json((ROOT / "examples/flights/metarules.json").read_text())
REPAIR = "flights from Boston no sorry from New York to Chicago"


def annotated(parsed):
    for line in (ROOT / "examples/flights/sentences.jsonl").read_text().splitlines():
        row = json.loads(line)
        text, spans = from_bio(row["tokens"], row["slots"])
        attributes = row["intent"].split("|") if row["intent"] else None
        yield Annotated(parsed(text), attributes, spans, row["context"] == "D")


@pytest.fixture(scope="module")
def parsed(parser_for):
    rules = default_rules()
    return parser_for(with_span_grammars(rules, [*annotated(parser_for(rules))]))


@pytest.fixture(scope="module")
def matcher(parsed):
    return Matcher.from_arrays(train_matcher([*annotated(parsed)]).to_arrays())


@pytest.fixture
def say(matcher, parsed):
    def interpret(*texts, previous=None):
        return matcher.interpret([*map(parsed, texts)], METARULES, previous)

    return interpret


@pytest.mark.parametrize("kind", ["sct", "sct-set"])
@pytest.mark.parametrize("method", ["default", "paper"])
def test_a_city_that_is_taken_back_is_scrap(parsed, kind, method):
    matcher = train_matcher([*annotated(parsed)], TreeSettings(kind, method))
    assert matcher.interpret([parsed(REPAIR)]).constraints == (
        Constraint("origin.city", "city", "new york", "New York", 34, 42),
        Constraint("destination.city", "city", "chicago", "Chicago", 46, 53),
    )


def test_the_documented_tree_and_dialogue_are_what_the_example_gives(matcher, say):
    page = (ROOT / "docs/matcher.md").read_text()
    assert to_text([t for t in matcher.titled() if t.title == "role of city"]) in page
    lines = page.splitlines()
    turns = [(line[2:], lines[at + 1]) for at, line in enumerate(lines) if line.startswith("> ")]
    assert len(turns) > 5
    frame = None
    for text, reply in turns:
        frame = say(text, previous=frame)
        assert str(frame) == reply


@pytest.mark.parametrize(
    ("text", "reason"),
    [
        ("flights from Oslo from Lima", 'origin.city can have one value, but is both "Oslo" and'),
        ("a flight from Lima to lima", "origin.city and destination.city must differ"),
        ("a direct flight to Lima stopping in Oslo", "cannot both hold"),
        ("a taxi to Oslo", 'destination.city "Oslo" does not go with the attribute transport'),
        ("um", "no words"),
    ],
)
def test_a_clash_gives_no_answer_and_its_reason(say, text, reason):
    frame = say(text)
    assert reason in frame.no_answer
    assert frame.attributes == frame.clauses == ()


def test_alternatives_and_repeats_do_not_clash(say):
    assert say("a flight from Oslo or Lima to Lima").no_answer is None
    assert say("a flight from Oslo from Oslo to Lima").no_answer is None


def test_the_first_hypothesis_without_a_clash_is_taken(say):
    frame = say("", "a flight from Lima to Lima", "a flight from Oslo to Lima", "a taxi in Oslo")
    assert (frame.hypothesis, frame.attributes) == (2, ("flight",))
    assert "must differ" in say("a flight from Lima to Lima", "a taxi to Oslo").no_answer


def test_a_dependent_sentence_inherits_what_it_does_not_override(say):
    first = say("the direct fare from Oslo to Lima on Monday")
    second = say("what about stopping in Lisbon instead", previous=first)
    assert (second.dependent, second.attributes) == (True, ("fare",))
    assert [(c.value, c.inherited) for c in second.constraints] == [
        ("oslo", True),
        ("lima", True),
        ("monday", True),
        ("lisbon", False),
    ]
    assert str(say("and a taxi", previous=second)) == "transport WHERE day=monday"
    assert str(say("a flight to Boston", previous=second)) == "flight WHERE destination.city=boston"


def test_marking_only_the_dependent_sentences_is_enough(parsed):
    examples = [replace(e, dependent=e.dependent or None) for e in annotated(parsed)]
    matcher = train_matcher(examples)
    assert matcher.is_dependent(parsed("make that Monday"))
    assert not matcher.is_dependent(parsed(REPAIR))


def test_spans_alone_make_a_matcher(parsed):
    matcher = train_matcher([Annotated(e.sentence, spans=e.spans) for e in annotated(parsed)])
    assert str(matcher.interpret([parsed("to Lima")])) == "WHERE destination.city=lima"
    assert all(titled.title.startswith("role of") for titled in matcher.titled())


@pytest.mark.parametrize("method", ["default", "paper"])
def test_kinds_share_a_tree_that_can_ask_for_the_kind_and_the_attributes(sentence_of, method):
    def example(kind, attribute, role=""):
        sentence = sentence_of("at x")
        phrases = (sentence.phrases[0], replace(sentence.phrases[1], kind=kind))
        sentence = replace(sentence, phrases=phrases, symbols=("at", f"<{kind}=x>"))
        return Annotated(sentence, [attribute], [Span(3, 4, f"{role}.{kind}")])

    cases = [("city", "taxi", "site"), ("city", "flight", "stop")]
    cases += [("airport", "taxi", "site"), ("airport", "flight", "origin")]
    examples = [replace(example(*case), group=n) for n, case in enumerate(cases * 8)]
    matcher = train_matcher(examples, TreeSettings(method=method))
    assert [tree.kinds for tree in matcher.role_trees] == [("airport", "city")]
    for kind, attribute, role in cases:
        found = matcher.constraints(example(kind, attribute).sentence, [attribute])
        assert found[1].role == f"{role}.{kind}"


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("a1 b1", "a=1 & b=1"),
        ("a1 or a2 b1", "(a=1 OR a=2) & b=1"),
        ("b1 a1 a2 or a3", "b=1 & (a=1 OR a=2 OR a=3)"),
        ("a1 or a2 or a3", "(a=1 OR a=2 OR a=3)"),
        ("c1 a1 b1 or a2 b2 c2", "c=1 & (a=1 AND b=1 OR a=2 AND b=2) & c=2"),
        ("a1 b1 or a2 b2 or a3 b3", "(a=1 AND b=1 OR a=2 AND b=2 OR a=3 AND b=3)"),
        ("a1 b1 or from a2", "b=1 & (a=1 OR a=2)"),
        ("a1 or on b1", "(a=1 OR b=1)"),
        ("a1 fares or flights b1", "a=1 & b=1"),
        ("or a1 or", "a=1"),
    ],
)
def test_an_or_word_joins_the_constraints_that_are_alternatives(sentence_of, text, expected):
    found = {
        at: Constraint(word[0], "kind", word[1], word, 0, 0)
        for at, word in enumerate(text.split())
        if word[1].isdigit()
    }
    assert " & ".join(map(str, combine(sentence_of(text), found, ["OR"]))) == expected


def test_bad_input_is_explained(matcher, parsed):
    with pytest.raises(InvalidInputError, match="no sentence"):
        matcher.interpret([])
    with pytest.raises(TooLargeError, match="hypotheses"):
        matcher.interpret([parsed("Oslo")] * (MAX_HYPOTHESES + 1))
    with pytest.raises(TooLargeError, match="201 parsed phrases"):
        matcher.interpret([parsed("to Oslo " * (MAX_PARSED_PHRASES + 1))])
    with pytest.raises(ConflictError, match="No sentence has an attribute"):
        train_matcher([Annotated(parsed("to Oslo"))])
    with pytest.raises(InvalidInputError, match="does not fit a text of 4"):
        Annotated(parsed("Oslo"), spans=[Span(2, 9, "city")])
    with pytest.raises(ValidationError, match="single_role"):
        Metarules.model_validate({"single_role": ["origin"]})
