import pytest

from sayso_core.errors import ConflictError, NotFoundError


@pytest.fixture
def tested(project, calls_csv, write_csv):
    """Utterances 1, 3 and 22 have the same text, and 22 has another label."""
    project.import_files(calls_csv, write_csv(["text", "label"], [["I lost my card", "thanks"]]))
    project.train()
    return project.evaluate()


def test_a_fix_moves_the_label_of_its_row_alone_in_one_change(project, tested, state):
    ids = {each.name: each.id for each in project.types()}
    before = state()
    change = project.fix_label(tested, 1, [ids["slow_internet"]])
    assert change.effect.utterances == 2
    assert dict(state()[1].items() - before[1].items()) == {
        (utterance, name): name == "slow_internet"
        for utterance in (1, 3)
        for name in ("slow_internet", "lost_card")
    }
    assert state()[1][1, "*"] is False
    project.undo(change.revision)
    assert state() == before

    project.fix_label(tested, 22, [])
    assert {key: held for key, held in state()[1].items() if key[0] == 22} == {(22, "*"): False}


def test_a_fix_needs_a_live_type_and_a_row_of_the_projects_own(project, tested, calls_csv):
    with pytest.raises(NotFoundError, match="no type 99"):
        project.fix_label(tested, 1, [99])
    with pytest.raises(NotFoundError, match="no row with the key 99"):
        project.fix_label(tested, 99, [1])
    with pytest.raises(ConflictError, match="in the file"):
        project.fix_label(project.evaluate(1, calls_csv), 1, [1])
