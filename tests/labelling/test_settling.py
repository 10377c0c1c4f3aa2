import json

import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, InvalidInputError


@pytest.fixture
def answered(project, ids, member):
    """Plans a batch of the given utterances, in which two labellers answer as given, by name."""
    project.publish_guide()
    labellers = [member("ana"), member("bo")]

    def answered(answers, **fields):
        among = {"utterances": list(answers)}
        batch = project.plan_batch(which="all", among=among, overlap=2, **fields)
        for number, labeller in enumerate(labellers):
            for item in labeller.take(50).items:
                names = answers[item.utterance][number]
                types = None if names is None else [ids[name] for name in names.split()]
                labeller.answer(item.utterance, types)
        return batch.id

    answered.labellers = labellers
    return answered


def states(project, batch):
    return {item.utterance: item.dispute or item.state for item in project.batch_items(batch)}


def test_agreed_answers_become_labels_of_items_and_clones_in_one_undoable_change(
    project, ids, answered, labels
):
    batch = answered(
        {
            4: ("thanks", "thanks"),
            22: ("lost_card", "thanks"),
            23: ("slow_internet", "slow_internet"),
            25: ("thanks", None),
            26: ("", ""),
        }
    )
    before = {4: "contradiction", 22: "disagreement", 23: "agreed", 25: "unsure", 26: "agreed"}
    assert (states(project, batch), labels()) == (before, {})
    assert {item.utterance for item in project.batch_items(batch, "disputed")} == {4, 22, 25}
    assert project.settle_agreed(batch, dry_run=True).effect.utterances == 3
    assert project.batch(batch).agreed == 2

    change = project.settle_agreed(batch)
    assert labels() == {23: [ids["slow_internet"]], 24: [ids["slow_internet"]], 26: []}
    assert states(project, batch) == before | {23: "settled", 26: "settled"}
    assert project.settle_agreed(batch).revision is None
    with pytest.raises(ConflictError, match="has settled"):
        answered.labellers[0].answer(23, [])

    undoing = project.undo(change.revision)
    assert (states(project, batch), labels()) == (before, {})
    project.undo(undoing.revision)
    assert project.batch(batch).settled == 2


def test_a_decision_replaces_the_label_and_can_become_a_case_in_the_guide(
    project, ids, answered, labels
):
    batch = answered({4: ("thanks", "slow_internet")})
    change = project.settle(batch, 4, [ids["thanks"]], add_to_guide=True, note="It is polite.")
    entries = {entry.name: entry for entry in project.guide("draft").entries}
    [case] = entries["thanks"].cases
    assert (case.utterance, case.note, case.types) == (4, "It is polite.", ["thanks"])
    assert entries["slow_internet"].near_misses == [case]
    assert 4 not in [each.id for each in project.labelled(ids["lost_card"])]

    project.undo(change.revision)
    assert not any(entry.cases or entry.near_misses for entry in project.guide("draft").entries)
    project.settle(batch, 4, [], add_to_guide=True)
    assert [case.utterance for case in project.guide("draft").of_no_type] == [4]
    with pytest.raises(InvalidInputError, match="one type"):
        project.settle(batch, 4, ids.values())


def test_a_clone_follows_each_decision_until_it_is_judged_itself(project, ids, answered, labels):
    batch = answered({23: ("thanks", "lost_card")})
    project.settle(batch, 23, [ids["thanks"]])
    project.settle(batch, 23, [ids["lost_card"]])
    assert labels() == {23: [ids["lost_card"]], 24: [ids["lost_card"]]}
    project.label(ids["lost_card"], accept={"utterances": [24]})
    assert project.settle(batch, 23, []).effect.kept == 1
    assert labels() == {23: [], 24: [ids["lost_card"]]}


def test_an_item_that_waits_for_an_answer_cannot_be_settled(project, ids):
    project.publish_guide()
    batch = project.plan_batch(among={"utterances": [22]}, overlap=2).id
    project.answer(project.take().items[0].utterance, [])
    assert project.settle_agreed(batch).revision is None
    with pytest.raises(ConflictError, match="still waits"):
        project.settle(batch, 22, [])


def test_answers_follow_merges_and_are_doubted_after_a_split_or_a_deletion(project, ids, answered):
    batch = answered({22: ("lost_card", "slow_internet"), 25: ("thanks", "thanks")})
    merge = project.merge_types(ids["lost_card"], [ids["slow_internet"]])
    deletion = project.delete_type(ids["thanks"])
    assert states(project, batch) == {22: "agreed", 25: "outdated"}
    assert project.agreement().alpha == 1

    project.undo(deletion.revision)
    project.undo(merge.revision)
    assert states(project, batch) == {22: "disagreement", 25: "agreed"}
    project.split_type(ids["thanks"], {"many thanks": {"utterances": [21]}})
    assert states(project, batch)[25] == "outdated"


def test_none_of_the_types_says_nothing_of_a_type_that_the_labellers_never_saw(
    project, ids, answered, labels
):
    batch = answered({26: ("", "")})
    weather = project.create_type("weather").id
    project.settle_agreed(batch)
    [hit] = project.search("what is the weather like", limit=1).items
    project.label(weather, accept=[hit.family])
    assert [each.id for each in project.labelled(weather)] == [26]


def test_settling_never_overrides_an_audit(project, ids, answered, scope, labels):
    batch = answered({25: ("thanks", "thanks")})
    project.settle(batch, 25, [ids["lost_card"]])
    with transaction(scope) as db:
        db.execute("UPDATE labels SET source = 'audit' WHERE utterance_id = 25")
    with pytest.raises(ConflictError, match="An audit gave"):
        project.settle(batch, 25, [ids["thanks"]])
    assert labels() == {25: [ids["lost_card"]]}


def test_several_types_are_settled_together(project, ids, http, request, labels):
    http.patch(f"/v1/projects/{project.id}", json={"multi_label": True})
    answers = {22: ("lost_card thanks", "thanks lost_card"), 25: ("thanks", "thanks lost_card")}
    batch = request.getfixturevalue("answered")(answers)
    project.settle_agreed(batch)
    assert labels() == {22: [ids["lost_card"], ids["thanks"]]}
    assert states(project, batch) == {22: "settled", 25: "disagreement"}


def test_agreement_is_given_by_type_and_by_labeller(project, ids, answered, sayso):
    answered({22: ("lost_card", "thanks"), 23: ("slow_internet",) * 2, 25: ("thanks",) * 2})
    second = answered({26: ("", None)})
    found = project.agreement()
    assert (found.items, found.unanimous, found.alpha) == (3, 2, pytest.approx(6 / 11))
    assert [(t.name, t.items, t.alpha, t.confused_with) for t in found.types] == [
        ("lost_card", 1, 0, ids["thanks"]),
        ("thanks", 2, pytest.approx(4 / 9), ids["lost_card"]),
        ("slow_internet", 1, 1, None),
    ]
    assert [(p.labeller, p.answers, p.unsure, p.shared) for p in found.labellers] == [
        ("ana", 4, 0, 3),
        ("bo", 4, 1, 3),
    ]
    assert project.agreement(second).alpha is None
    assert "Alpha is 0.545 over 3 shared" in sayso("batch", "agreement", "--project", "calls")


def test_the_hand_off_can_be_scripted(project, ids, sayso, labels, tmp_path):
    def run(*arguments):
        return sayso(*arguments, "--project", "calls")

    assert "3 types" in run("guide", "draft")
    assert json.loads(run("guide", "publish", "--note", "First", "--json"))["version"] == 1
    run("guide", "save", "--out", "out/guide.md")
    assert "## lost_card" in (tmp_path / "out/guide.md").read_text()
    assert "0 of 6 answers" in run("batch", "plan", "--overlap", 2, "--overlap-share", 0.5)
    for item in project.take().items:
        project.answer(item.utterance, [])
    assert "0 waiting, 4 agreed" in run("batch", "close", 1)
    assert "settled 4 agreed items" in run("batch", "settle", 1)
    assert len(labels()) == 5
