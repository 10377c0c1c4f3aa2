from collections import Counter

import pytest

from sayso_core.database import transaction
from sayso_core.errors import NotFoundError

# Each line differs from the one before by what one more stage removes.
CLONES = [
    "give me extension 12345",
    "give me extension 12345",
    "Uh, give me extension 12345!",
    "give me extension 54321",
    "please give me extension 54321",
]


def table_one(project):
    return [count for _, count in project.reduction().stages()]


def test_table_one_counts_what_each_stage_leaves(project, write_csv):
    project.import_files(write_csv(["text"], [[text] for text in [*CLONES, "goodbye"]]))
    assert table_one(project) == [6, 5, 4, 3, 2]
    assert project.reduction().redundancy == pytest.approx(4 / 6)


def test_a_family_has_its_most_frequent_wording_and_expands_to_its_members(project, write_csv):
    project.import_files(write_csv(["text"], [[text] for text in ["goodbye", *CLONES]]))
    largest, smallest = project.families()
    assert (largest.text, largest.count, smallest.count) == (CLONES[0], 5, 1)
    assert [member.text for member in project.members(largest.family)] == CLONES


@pytest.mark.parametrize("split", [1, 3, 4])
def test_appending_gives_the_counts_of_importing_at_once(project, write_csv, split):
    texts = [*CLONES, "goodbye"]
    project.import_files(write_csv(["text"], [[text] for text in texts[:split]]))
    first = project.reduction().id, next(project.families()).family
    project.import_files(write_csv(["text"], [[text] for text in texts[split:]]))
    assert (project.reduction().id, next(project.families()).family) == first
    assert table_one(project) == [6, 5, 4, 3, 2]
    assert Counter(family.count for family in project.families()) == {5: 1, 1: 1}


def test_vectors_outlive_reductions_and_old_reductions_go(project, scope, calls_csv):
    project.import_files(calls_csv)
    oldest = next(project.families()).family
    rules = project.rules().rules
    for word in ("zig", "zag"):
        project.set_rules(rules.model_copy(update={"fillers": (*rules.fillers, word)}))
    with pytest.raises(NotFoundError, match="no longer"):
        next(project.members(oldest))
    with transaction(scope) as db:
        assert db.value("SELECT count(*) FROM vector_chunks") == 1
        assert db.value("SELECT count(*) FROM members") == 2 * 21


def test_a_conversation_lists_its_own_turns_in_order(project, http, write_csv):
    rows = [("a", "agent", "hello"), ("b", "customer", "bye"), ("a", "customer", "my bill")]
    project.import_files(write_csv(["conversation_id", "speaker", "text"], rows))
    [turn] = [each for each in project.utterances() if each.text == "my bill"]
    assert project.utterance(turn.id) == turn
    assert [each.text for each in project.turns(turn.conversation_id)] == ["hello", "my bill"]
    path = f"/v1/projects/{project.id}/conversations/{turn.conversation_id}/turns"
    cursor = http.get(path, params={"limit": 1}).json()["next_cursor"]
    assert [each["id"] for each in http.get(path, params={"cursor": cursor}).json()["items"]] == [
        turn.id
    ]
    with pytest.raises(NotFoundError, match="no conversation 99"):
        next(project.turns(99))
    with pytest.raises(NotFoundError, match="no utterance 99"):
        project.utterance(99)
