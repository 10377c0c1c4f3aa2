import random
from collections import defaultdict
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.errors import InvalidInputError
from sayso_core.rules import RuleSet
from sayso_reducer import memo, patterns
from sayso_reducer.analysis import Analyzer
from sayso_reducer.defaults import default_rules
from sayso_reducer.entities import automaton

ENGLISH = Analyzer(default_rules())
PIECES = [
    *("one", "1", "two", "2", "hundred", "100", "$", "€", "dollars", "may", "5th", "pm", "oh"),
    *("uh", "[noise]", "can't", "can", "not", "of", "the", "to", "from", "off", "why", "card"),
    *("<number>", "?", ",", "退", "👍", "a@b.co", "1,000", "I", "need", "\ud83d", "\x1c", "\u0301"),
]


def edited(**changes):
    return Analyzer(RuleSet.model_validate(default_rules().model_dump() | changes))


def located(analyzer, text):
    return [(token.text, text[token.start : token.end]) for token in analyzer.analyze(text).tokens]


def random_texts(count):
    chance = random.Random(0)
    return [" ".join(chance.choices(PIECES, k=chance.randrange(5))) for _ in range(count)]


def test_tokens_point_into_the_original_text():
    assert located(ENGLISH, "😀 [noise] Um, I CAN’T find my P I N, Straße!") == [
        ("😀", "😀"),
        ("i", "I"),
        ("can", "CAN’T"),
        ("not", "CAN’T"),
        ("find", "find"),
        ("my", "my"),
        ("pin", "P I N"),
        ("strasse", "Straße"),
    ]


def test_patterns_apply_in_turn_and_keep_offsets():
    analyzer = edited(
        patterns=[{"pattern": r"ref:(\d+)", "to": r"réf \1"}, {"pattern": "réf", "to": "reference"}]
    )
    assert located(analyzer, "é <unk> REF:77 ok") == [
        ("é", "é"),
        ("reference", "REF:77"),
        ("77", "REF:77"),
        ("ok", "ok"),
    ]


def test_mappings_take_the_longest_phrase_however_it_is_spelled():
    analyzer = edited(
        replacements=[
            {"phrases": ["can't"], "to": "unable"},
            {"phrases": ["can't log in", "locked out"], "to": "lockout"},
            {"phrases": ["to be honest"]},
        ]
    )
    assert analyzer.reduce("To be honest I cannot, uh, log in").normalized == "i lockout"
    assert analyzer.reduce("I cannot log off").normalized == "i unable log off"


def test_synonyms_apply_only_when_given():
    analyzer = edited(synonyms=[{"phrases": ["invoice"], "to": "bill"}])
    assert analyzer.reduce("my invoice").family == analyzer.reduce("my bill").family
    assert ENGLISH.reduce("my invoice").family != ENGLISH.reduce("my bill").family


@pytest.mark.parametrize(
    ("text", "to_encode"),
    [
        ("Um, I can't [laughter] pay $5... uh today", "I can't pay $5... today"),
        ("Close  [savings]\n", "Close [savings]"),
        ("uh huh", "uh huh"),
        ("um [noise]?", "um [noise]?"),
        ("", ""),
    ],
)
def test_the_encoder_sees_the_wording_without_markup_and_fillers(text, to_encode):
    assert ENGLISH.reduce(text).to_encode == to_encode


def test_each_stage_only_merges_what_the_one_before_kept_apart():
    following = defaultdict(set)
    for reduced in map(ENGLISH.reduce, random_texts(20_000)):
        following["normalized", reduced.normalized].add(reduced.generalized)
        following["generalized", reduced.generalized].add((reduced.family, reduced.terms))
    assert {key: values for key, values in following.items() if len(values) > 1} == {}


@settings(derandomize=True, deadline=None, max_examples=400, database=None)
@given(st.lists(st.sampled_from([*PIECES, " ", " "]) | st.text(max_size=4)).map("".join))
def test_any_text_gives_ordered_spans_inside_it(text):
    analysis = ENGLISH.analyze(text)
    for items in (analysis.tokens, analysis.entities):
        spans = [(item.start, item.end) for item in items]
        assert spans == sorted(spans)
        assert all(0 <= start < end <= len(text) for start, end in spans)
    assert all(token.text.split() == [token.text] for token in analysis.tokens)
    reduced = ENGLISH.reduce(text)
    if analysis.tokens and not analysis.entities:
        assert reduced.normalized.split() == [token.text for token in analysis.tokens]
    assert reduced.to_encode.encode() or not text


def test_threads_and_full_caches_change_no_result(monkeypatch):
    texts = random_texts(1_500)
    expected = [ENGLISH.reduce(text) for text in texts]
    monkeypatch.setattr(memo, "_MAX_KEYS", 20)
    monkeypatch.setattr(automaton, "_MAX_WORK_KEPT", 20_000)
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(Analyzer(default_rules()).reduce, texts)) == expected


@pytest.mark.parametrize("unit", ["7", "7 ", "1-", "nine ", "x.", "x@", "[", "card of ", "退"])
def test_a_long_repetitive_text_is_read_to_its_end(unit):
    text = unit * (20_000 // len(unit)) + " goodbye"
    assert ENGLISH.analyze(text).tokens[-1].end == len(text)
    assert ENGLISH.reduce(text).terms[-1] == "goodby"


def test_a_pattern_that_would_backtrack_for_ever_is_harmless():
    assert edited(patterns=[{"pattern": "(x+)+y"}]).reduce("x" * 5_000).normalized == "x" * 5_000


@pytest.mark.parametrize(
    ("changes", "message"),
    [
        ({"patterns": [{"pattern": "(ab"}]}, r"'\(ab' in patterns is not valid: missing \)"),
        ({"markup": ["(?<=a)b"]}, "in markup is not valid.*look-around"),
        ({"patterns": [{"pattern": "(x{900}){900}"}]}, "is not valid"),
        ({"patterns": [{"pattern": "x*"}]}, "matches empty text"),
        ({"patterns": [{"pattern": "(x)", "to": r"\2"}]}, "has no group 2"),
        ({"replacements": [{"phrases": ["?!"]}]}, "in replacements can never match"),
    ],
)
def test_a_bad_rule_is_refused_by_name(changes, message):
    with pytest.raises(InvalidInputError, match=message):
        edited(**changes)


def test_patterns_cannot_grow_a_text_without_bound():
    with pytest.raises(InvalidInputError, match="'x' in patterns makes a text over 10 times"):
        edited(patterns=[{"pattern": "x", "to": "xx"}] * 100).reduce("x")


def test_a_pattern_that_runs_out_of_time_is_named(monkeypatch):
    analyzer = edited(patterns=[{"pattern": "x*y|x"}])
    monkeypatch.setattr(patterns, "_MAX_CPU_SECONDS", -1)
    with pytest.raises(InvalidInputError, match=r"'x\*y\|x' in patterns is too slow"):
        analyzer.reduce("xxx")
