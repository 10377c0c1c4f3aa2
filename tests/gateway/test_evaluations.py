import json

import pytest

from sayso_core.errors import ConflictError, InvalidInputError


@pytest.fixture
def labelled(project, calls_csv):
    project.import_files(calls_csv)
    return project


def mislabel(project, utterance, right, wrong):
    project.label(wrong, accept={"utterances": [utterance]})
    project.label(right, clear={"utterances": [utterance]})


def test_every_labelled_utterance_is_tested_and_the_log_adds_up_to_the_metric(labelled):
    model = labelled.train()
    evaluation = labelled.evaluate()
    assert (evaluation.tests, evaluation.metric) == (21, model.metric)
    assert model.threshold in [line.threshold for line in evaluation.routing]
    for line in evaluation.types:
        log = list(labelled.test_log(evaluation, type=line.type))
        assert sum(entry.count for entry in log) == line.tests
        assert sum(e.contribution * e.count for e in log) / line.tests == pytest.approx(
            line.metric, abs=1e-5
        )


def test_the_papers_split_tests_a_fifth(labelled):
    assert labelled.train(split="80/20").utterances == 21
    assert 2 <= labelled.evaluate().tests <= 7


def test_a_wrong_label_is_found_and_stays_in_the_versions_record(labelled):
    lost, slow, _ = (each.id for each in labelled.types())
    mislabel(labelled, 6, lost, slow)
    labelled.train()
    mislabel(labelled, 6, slow, lost)
    evaluation = labelled.evaluate()
    suspect = next(labelled.test_log(evaluation, suspects=True))
    assert (suspect.key, suspect.suspect.labelled, suspect.suspect.suggested) == (6, slow, lost)
    assert evaluation.confusions[0].examples[0].text == "I think I lost my credit card yesterday"
    assert evaluation.confusions[0].merged_metric > evaluation.confusions[0].metric


def test_a_file_may_hold_labels_that_the_model_does_not_know(labelled, write_csv):
    labelled.train()
    rows = [("my card is lost", "LOST_CARD"), ("cancel my plan", "cancel"), ("no label", "")]
    evaluation = labelled.evaluate(1, write_csv(["text", "label"], rows))
    assert (evaluation.tests, evaluation.correct) == (2, 1)
    assert [(line.type, line.name) for line in evaluation.types[:2]] == [
        (-1, "cancel"),
        (1, "lost_card"),
    ]
    assert [entry.text for entry in labelled.test_log(evaluation, correct=False)] == [
        "cancel my plan"
    ]
    with pytest.raises(InvalidInputError, match="No row has a label"):
        labelled.evaluate(1, write_csv(["text"], [["hello"]]))


def test_two_versions_are_compared_by_type_and_by_utterance(labelled, calls_csv):
    lost, slow, thanks = (each.id for each in labelled.types())
    labelled.train()
    labelled.merge_types(slow, [thanks])
    labelled.train()
    on_file = labelled.compare(1, 2, calls_csv)
    assert (on_file.shared, on_file.changed, on_file.broken, on_file.fixed) == (21, 6, 6, 0)
    assert {(*row.first, *row.second) for row in on_file.utterances} == {(thanks, slow)}
    held_out = labelled.compare(1, 2)
    assert [each.name for each in held_out.type_changes.removed] == ["thanks"]
    assert {line.type for line in held_out.types if line.first and line.second} == {lost, slow}


def test_an_audit_is_blind_kept_out_of_training_and_gives_the_accuracy_on_traffic(labelled, http):
    truth = {u.id: [label.type for label in u.labels] for u in labelled.utterances()}
    labelled.train()
    audit = labelled.start_audit(6).id
    items = http.get(f"/v1/projects/{labelled.id}/audits/{audit}/items").json()["items"]
    assert [set(item) for item in items] == [{"utterance", "text"}] * 6
    model = labelled.train()
    assert model.utterances == 15
    with pytest.raises(ConflictError, match="not been labelled yet"):
        labelled.audit_score(audit, 2)

    first, *rest = (item["utterance"] for item in items[:5])
    unknown = labelled.create_type("a type that the model lacks").id
    labelled.answer_audit(audit, {first: [unknown]} | {id_: truth[id_] for id_ in rest})
    assert [item.utterance for item in labelled.audit_items(audit)] == [items[5]["utterance"]]
    score = labelled.audit_score(audit, 2)
    assert (score.answered, score.accuracy_on_traffic) == (5, 0.8)
    assert score.interval == pytest.approx((0.376, 0.964), abs=0.001)
    assert labelled.train().utterances == 15
    with pytest.raises(ConflictError, match="would flatter"):
        labelled.audit_score(audit, 1)


def test_the_commands_train_test_compare_and_promote(sayso, labelled, calls_csv):
    def run(*arguments):
        return sayso(*arguments, "--project", "calls")

    assert "It is in production" in run("train")
    assert json.loads(run("train", "--kind", "boostexter", "--json"))["version"] == 2
    shown = run("metric", "--log", 3)
    assert "Version 2 on held-out labels" in shown
    assert "Test log, worst first" in shown
    assert json.loads(run("metric", "--version", 1, "--file", calls_csv, "--json"))["accuracy"] == 1
    assert "From version 1 to 2" in run("compare", 1, 2)
    assert "Version 2 is in production" in run("promote", 2)
    assert "Version 1 is in production" in run("rollback")
    assert run("models").splitlines()[1].endswith("production")


@pytest.fixture
def audited(labelled):
    """The project, with an audit of eight that is answered as its file was labelled."""
    truth = {u.id: [label.type for label in u.labels] for u in labelled.utterances()}
    audit = labelled.start_audit(8).id
    labelled.train()
    labelled.answer_audit(
        audit, {i.utterance: truth[i.utterance] for i in labelled.audit_items(audit)}
    )
    return labelled


def test_a_merge_does_not_lower_the_audited_accuracy_of_an_older_version(audited):
    before = audited.audit_score(1, 1).correct
    audited.merge_types(3, [1, 2])
    assert audited.audit_score(1, 1).correct == 8 >= before


def test_only_answers_given_in_order_count_and_audits_cannot_use_up_the_labels(labelled):
    audit = labelled.start_audit(6).id
    first, _, third, *_ = (item.utterance for item in labelled.audit_items(audit))
    labelled.answer_audit(audit, {first: [1], third: [1]})
    assert labelled.audits()[0].answered == 1
    with pytest.raises(InvalidInputError, match="earlier ones"):
        labelled.start_audit(6)


def test_an_audits_answers_are_not_offered_to_clones(project, write_csv):
    project.import_files(write_csv(["text"], [["I lost my card"]] * 10))
    lost, audit = project.create_type("lost").id, project.start_audit(2).id
    project.answer_audit(audit, {item.utterance: [lost] for item in project.audit_items(audit)})
    assert list(project.offers()) == []


def test_a_split_that_leaves_nothing_to_learn_from_is_refused(project, write_csv):
    project.import_files(write_csv(["text", "label"], [("hello", "a"), ("hello", "b")]))
    with pytest.raises(ConflictError, match="one clone family"):
        project.train(split="80/20")
