import pytest

from sayso_core.errors import InvalidInputError, NotFoundError


@pytest.fixture
def family(project, write_csv, utterances):
    """The family of each text, in a project without labels."""
    texts = [text for label in ("lost_card", "slow_internet") for text in utterances[label]]
    project.import_files(write_csv(["text"], [[text] for text in texts]))
    return {hit.text: hit.family for hit in project.search(limit=100).items}


def texts(project, type_id, verdict=True):
    return sorted(utterance.text for utterance in project.labelled(type_id, verdict))


def test_a_few_answers_label_the_rest_in_a_change_that_can_be_undone(project, family, utterances):
    first = project.suggestions()
    assert {item.family: item.types for item in first.items} == {f: [] for f in family.values()}
    assert (first.labelled, first.open, first.sure) == (0, 15, 0)
    assert project.accept_suggestions().revision is None

    examples = {
        "I lost my card": "Lost",
        "my card has gone missing": "LOST",
        "my internet is very slow": "Slow",
        "why is my broadband so slow": "Slow",
    }
    answers = [{"family": family[text], "name": name} for text, name in examples.items()]
    lost, slow = project.answer_suggestions(answers).effect.new_types
    sample = project.suggestions("sample", goal=1)
    assert (sample.labelled, sample.open, sample.sure) == (6, 9, len(sample.items))
    assert project.suggestions("sample", goal=1) == sample
    assert project.accept_suggestions(0.5, dry_run=True).effect.utterances == 2

    change = project.accept_suggestions(1)
    assert change.effect.utterances == sample.sure
    for item in sample.items:
        true_type = lost if item.text in utterances["lost_card"] else slow
        assert (item.types[0], item.text in texts(project, true_type)) == (true_type, True)
    # Any later judgement is closer than a label that nobody read.
    later = project.label(true_type, reject={"search": {"q": item.text, "mode": "phrase"}})
    assert (later.effect.utterances, later.effect.kept) == (1, 0)
    project.undo(change.revision, keep_later=True)
    assert project.suggestions().labelled == 6


def test_what_was_rejected_or_has_no_type_is_not_accepted(project, family):
    lost = project.create_type("Lost", accept=[family["I lost my card"]]).id
    missing, misplaced = "my card has gone missing", "I have misplaced my bank card"
    project.answer_suggestions(
        [
            {"family": family[missing], "reject": [lost]},
            {"family": family[misplaced], "none": True},
            {"family": family["I need to report a lost card"], "type": lost},
        ]
    )
    shown = {item.text: item.types for item in project.suggestions().items}
    assert (shown[missing], misplaced in shown) == ([], False)
    project.accept_suggestions(1)
    assert "I need to report a lost card" in texts(project, lost)
    assert {missing, misplaced}.isdisjoint(texts(project, lost))


def test_one_bad_answer_saves_none(project, family):
    one, other, *_ = family.values()
    for bad, error, message in [
        ({"family": other}, InvalidInputError, "just one of"),
        ({"family": other, "name": "Slow", "none": True}, InvalidInputError, "just one of"),
        ({"family": one, "none": True}, InvalidInputError, "answered 2 times"),
        ({"family": other, "type": 99}, NotFoundError, "type 99"),
        ({"family": 999, "none": True}, NotFoundError, "family 999"),
    ]:
        with pytest.raises(error, match=message):
            project.answer_suggestions([{"family": one, "name": "Lost"}, bad])
    assert project.types() == []


def test_a_lone_family_is_listed_and_so_are_those_that_come_later(project, write_csv):
    project.import_files(write_csv(["text"], [["I lost my card"]]))
    [alone] = project.suggestions().items
    [lost] = project.answer_suggestions([{"family": alone.family, "name": "Lost"}]).effect.new_types
    project.import_files(write_csv(["text"], [["my card has gone missing"]]))
    [later] = project.suggestions().items
    assert (later.text, later.types) == ("my card has gone missing", [lost])
