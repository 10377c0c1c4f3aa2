import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.annotations import Span, from_bio
from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_core.rules import MAX_GRAMMARS, RuleSet
from sayso_reducer.defaults import default_rules
from sayso_sct.annotations import Annotated
from sayso_sct.span_grammars import with_span_grammars


def spanned(*marked):
    """Texts and spans from `to [Oslo](destination.city)`."""
    for line in marked:
        text, spans = "", []
        for before, phrase, role in re.findall(r"([^\[]*)(?:\[(.*?)\]\((.*?)\))?", line):
            text += before + phrase
            spans += [Span(len(text) - len(phrase), len(text), role)] if role else []
        yield text, spans


@pytest.fixture
def started(parser_for):
    def start(rules, *marked):
        parsed = parser_for(rules)
        return with_span_grammars(
            rules, [Annotated(parsed(t), spans=s) for t, s in spanned(*marked)]
        )

    return start


def test_bio_tags_become_spans_in_the_joined_text():
    tags = ["B-a", "I-a", "B-a", "O", "I-a", "I-b"]
    assert from_bio(["São", "Paulo", "x", "to", "y", "z"], tags) == (
        "São Paulo x to y z",
        [Span(0, 9, "a"), Span(10, 11, "a"), Span(15, 16, "a"), Span(17, 18, "b")],
    )
    with pytest.raises(InvalidInputError, match="1 tokens and 2 tags"):
        from_bio(["a"], ["O", "O"])
    with pytest.raises(InvalidInputError, match="'city' is no BIO tag"):
        from_bio(["a"], ["city"])


def test_roles_of_one_kind_share_a_grammar(started):
    rules = started(
        RuleSet(),
        "[Oslo](from.city) [St. John's](to.city)",
        "[savings](source) [checking](target) [checking](source) [now](when?)",
    )
    assert [grammar.name for grammar in rules.grammars] == ["city", "source-target", "when_"]


def test_phrases_are_found_again_and_numerals_generalise(started, parser_for):
    gates = (f"[gate {n}](gate)" for n in (1, 22, 35, 4))
    rules = started(
        default_rules().model_copy(update={"grammars": ()}), "[St. John's](to.city)", *gates
    )
    found = parser_for(rules)("gate 71 at st. john's").phrases
    assert [phrase.kind for phrase in found] == ["gate", None, "city"]


def test_a_built_in_grammar_stays_if_it_agrees_with_the_spans_and_goes_if_not(started, parser_for):
    rules = started(default_rules(), "pay [$5](amount) on [June](on.month) [third](on.day)")
    found = parser_for(rules)("pay $70 on June third").phrases
    assert [phrase.kind for phrase in found] == [None, "money", None, "month", "day"]


def test_starting_again_extends_the_same_grammars(started, parser_for):
    first = started(default_rules(), "to [Oslo](to.city) at [dawn](at.time)")
    assert [grammar.name for grammar in first.grammars[-2:]] == ["city", "time_2"]
    assert started(first, "to [Oslo](to.city) at [dawn](at.time)") == first
    second = started(first, "to [Oslo East](to.city) at [dusk](at.time)")
    assert len(second.grammars) == len(first.grammars)
    found = parser_for(second)("Oslo Oslo East dusk").phrases
    assert [phrase.kind for phrase in found] == ["city", "city", "time_2"]


@settings(derandomize=True, deadline=None, max_examples=150)
@given(
    st.lists(st.text("a1 é中;|$\"'/*<{(\\-.", min_size=1, max_size=6) | st.just("uh"), min_size=1),
    st.text("a.-/ é", min_size=1, max_size=4),
)
def test_any_phrases_and_roles_give_grammars_that_compile(parser_for, phrases, role):
    bare = RuleSet(fillers=("uh",))
    parsed = parser_for(bare)
    examples = [Annotated(parsed(p), spans=[Span(0, len(p), role)]) for p in [*phrases, "zed"]]
    rules = with_span_grammars(bare, examples)
    assert [phrase.kind is None for phrase in parser_for(rules)("other zed").phrases] == [
        True,
        False,
    ]


def test_too_many_kinds_are_refused(started):
    with pytest.raises(TooLargeError, match="over 200 grammars"):
        started(RuleSet(), *(f"[w{n}](k{n})" for n in range(MAX_GRAMMARS + 1)))
