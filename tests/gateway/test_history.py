import random
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import pytest

from sayso_core.errors import ConflictError, InvalidInputError


def some(*utterances):
    return {"utterances": utterances}


def random_change(project, draw):
    def utterances():
        return some(*draw.sample(range(1, 22), 5))

    name, ids = f"type {draw.random()}", [each.id for each in project.types()]
    if len(ids) < 2:
        return project.create_type(name, accept=utterances()).change
    a, b = draw.sample(ids, 2)
    operations = [
        lambda: project.create_type(name, parent=a, accept=utterances()).change,
        lambda: project.label(a, **{draw.choice(["accept", "reject", "clear"]): utterances()}),
        lambda: project.label_none(utterances()),
        lambda: project.edit_type(a, name=name, parent=b),
        lambda: project.merge_types(a, [b]),
        lambda: project.split_type(a, {name: utterances()}, nest=draw.random() < 0.5),
        lambda: project.delete_type(a),
    ]
    with suppress(InvalidInputError):  # a cycle, or an empty part
        return draw.choice(operations)()


@pytest.mark.parametrize("seed", range(3))
def test_any_run_of_changes_can_be_undone_and_redone(project, calls_csv, state, seed):
    project.import_files(calls_csv)
    draw, steps = random.Random(seed), []
    while len(steps) < 12:
        before = state()
        if (change := random_change(project, draw)) and change.revision:
            steps.append((before, change.revision, state()))
    undos = []
    for before, revision, _ in reversed(steps):
        undos.append(project.undo(revision).revision)
        assert state() == before
    for undo, (_, _, after) in zip(reversed(undos), steps, strict=True):
        project.undo(undo)
        assert state() == after


def test_a_change_is_undone_past_unrelated_ones(corpus, colleague, state):
    type_id = corpus.create_type("old").id
    labelled = corpus.label(type_id, accept=some(1, 2))
    renamed = corpus.edit_type(type_id, name="new")
    colleague.label(type_id, accept=some(3))
    colleague.edit_type(type_id, description="Theirs")
    corpus.undo(labelled.revision)
    corpus.undo(renamed.revision)
    assert state() == ({"old": ("Theirs", None)}, {(3, "old"): True})
    assert [(c.author, c.undone_by) for c in corpus.changes()][2:5] == [
        ("colleague", None),
        ("colleague", None),
        ("tester", 7),
    ]


@pytest.mark.parametrize("verdict", ["reject", "accept"], ids=["disagrees", "confirms"])
def test_an_undo_does_not_overwrite_a_colleagues_later_label(corpus, colleague, state, verdict):
    type_id = corpus.create_type("a").id
    mine = corpus.label(type_id, accept=some(1, 2)).revision
    colleague.label(type_id, **{verdict: some(2)})
    with pytest.raises(ConflictError, match=r"1 label\. See change 3 by colleague"):
        corpus.undo(mine)
    assert corpus.undo(mine, keep_later=True).effect.kept == 1
    assert state()[1] == {(2, "a"): verdict == "accept"}


def test_a_type_that_later_work_rests_on_is_not_undone_away(corpus, colleague, state):
    created = corpus.create_type("a", accept=some(1))
    colleague.label(created.id, accept=some(2))
    with pytest.raises(ConflictError, match="colleague"):
        corpus.undo(created.change.revision)
    corpus.undo(created.change.revision, keep_later=True)
    assert state() == ({"a": ("", None)}, {(2, "a"): True})


def test_an_undo_cannot_take_a_name_that_is_now_in_use_or_happen_twice(project):
    deleted = project.delete_type(project.create_type("a").id).revision
    second = project.create_type("A")
    with pytest.raises(ConflictError, match="already has a type named"):
        project.undo(deleted)
    project.undo(second.change.revision)
    project.undo(deleted)
    with pytest.raises(ConflictError, match="already undone"):
        project.undo(deleted)


def test_changes_at_the_same_time_are_all_kept_in_one_order(corpus):
    type_id = corpus.create_type("a").id
    with ThreadPoolExecutor(8) as pool:
        changes = list(pool.map(lambda id_: corpus.label(type_id, accept=some(id_)), range(1, 17)))
    assert sorted(change.revision for change in changes) == list(range(2, 18))
    assert corpus.types()[0].accepted == 16


def test_an_undo_does_not_overrule_a_later_none_of_the_types(corpus, colleague):
    type_id = corpus.create_type("a", accept=some(1)).id
    cleared = corpus.label(type_id, clear=some(1)).revision
    colleague.label_none(some(1))
    with pytest.raises(ConflictError, match="colleague"):
        corpus.undo(cleared)


def test_an_undo_does_not_invent_a_none_of_the_types(project, calls_csv):
    project.import_files(calls_csv)
    added = project.label(2, accept=some(1)).revision
    project.label(1, clear=some(1))
    project.undo(added)
    assert not next(project.utterances()).complete
