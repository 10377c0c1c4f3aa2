import json

import pytest

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.rules import Grammar, PhraseRule

PLANS = "#ABNF 1.0;\nroot $plan;\npublic $plan = (gold | silver) plan;"


def edited(project, **fields):
    return project.rules().rules.model_copy(update=fields)


def test_new_rules_are_a_new_version_and_change_the_families(project, write_csv):
    project.import_files(write_csv(["text"], [["cancel my policy"], ["terminate my policy"]]))
    assert project.reduction().families == 2
    rules = edited(project, synonyms=(PhraseRule(phrases=("terminate",), to="cancel"),))
    reduction = project.set_rules(rules)
    assert (reduction.rule_version, reduction.families) == (2, 1)
    assert project.set_rules(rules) == reduction
    assert project.rules(1).rules.synonyms == ()
    assert (project.rules().author, project.rules().rules) == ("tester", rules)


def test_an_edit_of_an_old_version_does_not_overwrite_a_newer_one(project):
    project.set_rules(edited(project, fillers=("er",)), replaces=1)
    with pytest.raises(ConflictError, match="version 2"):
        project.set_rules(edited(project, fillers=("hm",)), replaces=1)


def test_a_draft_grammar_gives_spans_and_values_without_being_saved(project):
    text = "👍 move me to the Gold Plan"
    [analysis] = project.analyze(
        [text], edited(project, grammars=(Grammar(name="plan", source=PLANS),))
    )
    [entity] = analysis.entities
    assert (entity.kind, text[entity.start : entity.end]) == ("plan", "Gold Plan")
    assert project.analyze([text])[0].entities == []


def test_a_bad_grammar_is_refused_with_its_place(project):
    broken = Grammar(name="plan", source=PLANS.replace(")", ""))
    with pytest.raises(InvalidInputError, match=r"line 3, column \d+"):
        project.set_rules(edited(project, grammars=(broken,)))
    assert project.rules().version == 1


def test_the_language_picks_the_stemmer_but_never_discards_edits(project):
    def terms():
        return [analysis.terms for analysis in project.analyze(["Rechnungen", "Rechnung"])]

    assert terms()[0] != terms()[1]
    project.set_language("de")
    assert terms()[0] == terms()[1]
    project.set_rules(edited(project, fillers=("tja",)))
    with pytest.raises(ConflictError, match="its own rules"):
        project.set_language("en")


def test_rules_go_out_to_a_file_and_back_by_the_command(sayso, project, tmp_path):
    rules = json.loads(sayso("rules", "show", "--project", "calls"))
    rules["replacements"].append({"phrases": ["telly"], "to": "television"})
    (tmp_path / "rules.json").write_text(json.dumps(rules), encoding="utf-16")
    assert "Version 2" in sayso("rules", "set", "rules.json", "--project", "calls")
    assert "tokens  my television" in sayso("rules", "try", "my telly", "--project", "calls")


def test_a_preview_shows_the_merges_and_splits_that_saving_then_makes(project, write_csv):
    assert project.preview_rules(edited(project)).families_before == 0
    texts = ["cancel my policy"] * 2 + ["terminate my policy", "uh call me", "call me", "thanks"]
    project.import_files(write_csv(["text"], [[text] for text in texts]))
    rules = edited(project, synonyms=(PhraseRule(phrases=("terminate",), to="cancel"),), fillers=())
    preview = project.preview_rules(rules)
    assert [[(part.text, part.count) for part in group.parts] for group in preview.merges] == [
        [("cancel my policy", 2), ("terminate my policy", 1)]
    ]
    assert [[part.text for part in group.parts] for group in preview.splits] == [
        ["call me", "uh call me"]
    ]
    assert (project.rules().version, project.reduction().families) == (1, preview.families_before)
    assert project.set_rules(rules).families == preview.families_after
    with pytest.raises(InvalidInputError, match="line 1"):
        project.preview_rules(edited(project, grammars=(Grammar(name="plan", source="?"),)))
