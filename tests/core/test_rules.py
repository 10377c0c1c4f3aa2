import hashlib

import pytest
from pydantic import ValidationError

from sayso_core.rules import MAX_ENTRIES, Grammar, PhraseRule, RuleSet, WordClasses

# As a project would have stored it. Later releases must open it, and give it the same digest.
STORED = """{
  "language": "en", "markup": ["<x>"], "patterns": [{"pattern": "a+", "to": "a"}],
  "fillers": ["uh"], "spellings": [{"phrases": ["im"], "to": "i am"}],
  "replacements": [{"phrases": ["acct"], "to": "account"}], "synonyms": [], "paraphrases": [],
  "grammars": [{"name": "size", "source": "#ABNF 1.0;", "value_format": "number"}],
  "noise_words": ["the"], "unstemmed_words": ["savings"], "inflections": ["s"],
  "word_classes": {"courtesies": [], "determiners": [], "auxiliaries": [], "function_words": [],
    "directions": ["to"], "genitives": [], "particles": [], "negations": [],
    "question_words": [], "time_words": []},
  "word_order": "flexible"
}"""


def test_a_stored_rule_set_opens_and_survives_a_round_trip():
    rules = RuleSet.model_validate_json(STORED)
    again = RuleSet.model_validate_json(rules.model_dump_json())
    assert rules.replacements == (PhraseRule(phrases=("acct",), to="account"),)
    assert (again, again.digest) == (rules, rules.digest)


def test_the_digest_covers_only_what_differs_from_the_defaults():
    expected = hashlib.sha256(b'{"fillers": ["uh"], "language": "de"}').hexdigest()
    assert RuleSet(language="de", fillers=("uh",)).digest == expected
    assert RuleSet(fillers=("uh",), word_classes=WordClasses(), language="de").digest == expected


def test_every_edit_changes_the_digest():
    rules = RuleSet.model_validate_json(STORED)
    edits = [
        {},
        {"language": "de"},
        {"inflections": ()},
        {"inflections": None},
        {"word_order": "ignored"},
        {"word_classes": WordClasses(directions=("from",))},
    ]
    assert len({rules.model_copy(update=edit).digest for edit in edits}) == len(edits)


def test_a_rule_set_cannot_be_changed():
    with pytest.raises(ValidationError, match="frozen"):
        RuleSet().language = "de"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ({"noisewords": []}, "Extra inputs"),
        ({"fillers": [""]}, "at least 1 character"),
        ({"synonyms": [{"phrases": [], "to": "x"}]}, "at least 1 item"),
        ({"synonyms": [{"phrases": ["x"] * MAX_ENTRIES}] * 2}, "over 20,000 phrases"),
        ({"grammars": [{"name": "a b", "source": ""}]}, "pattern"),
        ({"grammars": [{"name": "a", "source": ""}] * 2}, "2 grammars are named 'a'"),
        ({"grammars": [{"name": n, "source": " " * 1_500_000} for n in "ab"]}, "2,000,000"),
    ],
)
def test_unusable_content_is_refused(content, message):
    with pytest.raises(ValidationError, match=message):
        RuleSet.model_validate(content)


@pytest.mark.parametrize("model", [RuleSet, WordClasses, Grammar, PhraseRule])
def test_every_field_is_described(model):
    assert [name for name, field in model.model_fields.items() if not field.description] == []
