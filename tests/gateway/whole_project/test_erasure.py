import json
import time
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from sayso import Client
from sayso.local.home import Home
from sayso_core import files
from sayso_core.database import Scope, transaction
from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError
from sayso_core.jobs import queue
from sayso_core.jobs.attempt import Attempt, SupersededError
from sayso_core.models import calling
from sayso_core.project_tables import TABLES
from sayso_core.records.reductions import current_reduction, load_families
from sayso_core.records.vectors import all_stored_keys, load_vectors
from sayso_core.rules import PhraseRule

WORD, STEM, PERSON = "quillonby", "quillonb", "K-70413"
NOT_COUNTS = ("id", "rule_version", "last_utterance_id")
SCREENS = (
    "data overview explore grow taxonomy taxonomy/history guide labelling quality quality?version=1"
    " quality?version=1&view=log models new-intents deliver rules trees trees/spans settings"
)


def eventually(condition):
    """A replica hears of an erasure a moment after its commit."""
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.05)


@pytest.fixture
def people(project, write_csv):
    """Four customers, without conversations."""
    rows = [
        ("1", "Ann@example.com", "I lost my card", "lost"),
        ("2", " ann@example.com ", "uh I lost my card", "lost"),
        ("3", "bo@example.com", "where is my card", "lost"),
        ("4", "cy@example.com", "my internet is slow", "slow"),
    ]
    project.import_files(write_csv(["Ref", "E-mail", "text", "label"], rows), id_column="ref")
    return project


def test_a_planted_word_is_left_only_in_the_versions_that_are_named(
    worked, scope, http, places_with, write_csv, tmp_path
):
    rules = worked.rules().rules
    draft = rules.model_copy(update={"replacements": (PhraseRule(phrases=(WORD,), to="the"),)})
    worked.preview_rules(draft)
    with pytest.raises(InvalidInputError, match=WORD):
        worked.import_files(
            write_csv(["text", WORD, PERSON], [("a", "b", "c")]), text_column="none"
        )
    worked.export(tmp_path / "types.xlsx")
    worked.predict_file(write_csv(["text"], [[f"I am {WORD}"]]), tmp_path / "predicted.csv")
    worked.archive(tmp_path / "calls.sayso")
    assert worked.search(WORD, mode="words").items
    with transaction(scope) as db:  # a corpus this small does not give such a group by itself
        db.execute(
            """
            UPDATE discovery_groups
            SET name = %(word)s, utterance_ids = 1 || utterance_ids, example_ids = 1 || example_ids
            """,
            word=WORD,
        )
    planted = places_with(STEM)

    outcome = worked.erase(PERSON, column="customer")
    assert (outcome.utterances, outcome.other_turns, outcome.conversations) == (11, 1, 2)
    assert [(each.version, each.holds, each.production) for each in outcome.versions] == [
        (1, "vectors", False),
        (2, "hashes", True),
        (3, "words", False),
    ]
    assert places_with(PERSON) == set()
    assert places_with(STEM) <= {"file_chunks.data"}
    assert not worked.search(WORD, mode="words").items
    for screen in SCREENS.split():
        page = http.get(f"/projects/{worked.id}/{screen}", follow_redirects=True)
        assert page.status_code == 200, screen
        assert screen == "trees" or WORD not in page.text.lower(), screen

    worked.delete_model(3)
    assert places_with(STEM) == set()
    assert [each.version for each in next(worked.erasures()).versions] == [1, 2]
    assert planted >= {  # or the search would prove little
        *("utterances.text", "families.text", "families.terms", "clusters.name", "types.name"),
        *("types.description", "changes.summary", "rule_sets.rules", "test_rows.text"),
        *("evaluations.report", "model_versions.types", "file_chunks.data", "jobs.arguments"),
        *("jobs.error", "guide_entries.guidance", "guide_notes.text", "guide_quotes.note"),
        *("guide_choices.note", "batches.name", "discovery_groups.name"),
    }
    log = Home.open().log.read_text().lower()
    assert WORD not in log
    assert PERSON.lower() not in log


def test_everything_still_works_afterwards(worked, write_csv, tmp_path, client):
    texts = ["quillonby here, my internet is slow", "get me a human"]
    before = [worked.predict(texts, version=version).items for version in (1, 2, 3)]
    outcome = worked.erase(PERSON, column="Customer")
    assert {"k 70413", WORD, f"{WORD} here my internet is slow"} <= set(outcome.replaced)
    assert all(WORD in each for each in outcome.replaced[1:])

    for version, earlier in enumerate(before, 1):
        items = worked.predict(texts, version=version, explain=True).items
        assert [(i.type, i.probability) for i in items] == [
            (i.type, i.probability) for i in earlier
        ]
        assert all(WORD not in near.text for item in items for near in item.examples)
        assert len(list(worked.test_log(worked.evaluate(version)))) == 35
    eventually(lambda: WORD not in worked.predict(texts, version=1).model_dump_json())
    assert worked.compare(1, 2).shared == 35
    assert [audit.answered for audit in worked.audits()] == [worked.audits()[0].size]
    assert sum(c.utterances for c in worked.clusters()) == worked.details().utterances
    for view in (worked.agreement(), worked.guide(), worked.traffic(), *worked.groups()):
        assert WORD not in view.model_dump_json().lower()

    for change in list(worked.changes())[:-1]:
        if not (change.undone_by or change.undoes):
            worked.undo(change.revision, keep_later=True)
    assert all(WORD not in each.model_dump_json().lower() for each in worked.types())
    worked.import_files(write_csv(["text", "label"], [("the line is slow", "slow_internet")]))
    assert worked.train().version == 4
    assert [each.version for each in next(worked.erasures()).versions] == [1, 2, 3]
    worked.archive(tmp_path / "erased.sayso")
    copy = client.restore_project("copy", tmp_path / "erased.sayso")
    assert copy.details().utterances == worked.details().utterances


def test_the_families_are_those_of_a_project_that_never_had_the_person(
    worked, scope, client, write_csv
):
    kept = worked.search("erm, well, I want a refund", limit=1).items[0]
    assert (kept.text, kept.count) == ("UM I want a refund", 2)
    worked.erase(PERSON, column="Customer")
    assert [(f.text, f.count) for f in worked.families() if f.family == kept.family] == [
        ("erm, well, I want a refund", 1)
    ]

    fresh = client.create_project("fresh")
    said = [[u.text] for u in worked.utterances() if u.is_customer]
    fresh.import_files(write_csv(["text"], said))
    states = []
    for project in (worked, fresh):
        with transaction(Scope(scope.team, project.id)) as db:
            reduction = current_reduction(db)
            families = load_families(db, reduction.id)
            keys = np.sort(all_stored_keys(db, reduction.encoder))
            vectors = load_vectors(db, reduction.encoder, keys)
        counts = [value for name, value in vars(reduction).items() if name not in NOT_COUNTS]
        rows = sorted(zip(families.texts, families.terms, families.sizes.tolist(), strict=True))
        states.append((counts, rows, keys.tolist(), vectors.tolist()))
    assert states[0] == states[1]


def test_a_dry_run_says_the_same_and_changes_nothing(worked, answers):
    before = answers(worked)
    dry = worked.erase(PERSON, "nobody", column="Customer", dry_run=True)
    assert answers(worked) == before
    assert (dry.id, dry.unmatched) == (None, ["nobody"])
    assert dry.examples[0] == "quillonby here, my internet is slow"
    done = worked.erase(PERSON, "nobody", column="Customer")
    differing = {"id", "job", "examples", "created_at"}
    assert done.model_dump(exclude=differing) == dry.model_dump(exclude=differing)


def test_only_versions_that_learned_from_the_person_are_named(project, calls_csv, write_csv):
    project.import_files(calls_csv, id_column="id")
    project.train(kind="boostexter")
    later = [("late", "my card fell in the sea", "lost_card"), ("mute", "is it raining", "")]
    project.import_files(write_csv(["id", "text", "label"], later), id_column="id")
    project.train(kind="boostexter")
    project.undo(next(project.changes()).revision)
    project.train(kind="boostexter")
    named = {
        id_: [each.version for each in project.erase(id_, dry_run=True).versions]
        for id_ in ("u0", "late", "mute")
    }
    assert named == {"u0": [1, 2, 3], "late": [2], "mute": []}


def test_a_version_is_tested_on_the_rows_that_are_left(project, scope, calls_csv, utterances):
    project.import_files(calls_csv, id_column="id")
    project.train()
    before = {row.key: row.predicted for row in project.test_log(project.evaluate())}
    with transaction(scope) as db:  # as if its test had been cancelled
        db.execute("DELETE FROM evaluations")
    project.erase(*(f"u{n}" for n in range(len(utterances["lost_card"]))))  # all of one type
    after = {row.key: row.predicted for row in project.test_log(project.evaluate())}
    assert after == {key: predicted for key, predicted in before.items() if key > 8}


def test_ids_match_exactly_apart_from_outer_space(people):
    outcome = people.erase("ann@example.com ", "dee@example.com", column=" e-mail")
    assert (outcome.utterances, outcome.other_case) == (1, 1)
    assert outcome.unmatched == ["dee@example.com"]
    assert people.erase(3).utterances == 1
    assert [each.id for each in people.utterances()] == [1, 4]
    assert people.details().utterances == 2


def test_an_id_that_nobody_has_changes_nothing(people, scope):
    outcome = people.erase("5")
    assert (outcome.id, outcome.files, list(people.erasures())) == (None, 0, [])
    with transaction(scope) as db:
        assert files.exists(db, 1)


def test_a_column_that_is_not_there_is_an_error(client, people, write_csv):
    with pytest.raises(InvalidInputError, match=r"No file has a column 'mail'.*'E-mail'"):
        people.erase("x", column="mail")
    undeclared = client.create_project("undeclared")
    undeclared.import_files(write_csv(["id", "text"], [("1", "hello there")]))
    with pytest.raises(InvalidInputError, match="No file has a declared id column"):
        undeclared.erase("1")
    with pytest.raises(InvalidInputError, match=r"ids\.0"):
        people.erase(" ")


def test_a_project_that_masks_at_import_finds_people_by_their_real_ids(http, client, write_csv):
    http.post("/v1/projects", json={"name": "masked", "mask_imports": True}).raise_for_status()
    project = client.project("masked")
    rows = [(f"r{n}", f"person{n}@example.com", "my card is lost") for n in range(3)]
    project.import_files(write_csv(["id", "email", "text"], rows), id_column="id")
    assert project.erase("r0").unmatched == []
    assert project.erase("person2@example.com", column="email").unmatched == []
    assert [each.id for each in project.utterances()] == [2]


def test_erasing_everyone_leaves_a_project_that_can_start_again(people, http, calls_csv):
    people.cluster()
    assert people.erase(1, 2, 3, 4).job is None
    for screen in ("data", "overview", "explore", "taxonomy", "deliver", "settings"):
        assert http.get(f"/projects/{people.id}/{screen}").status_code == 200
    people.import_files(calls_csv)
    assert people.search("card").items


def test_the_same_id_in_another_project_or_team_stays(people, client, stack, new_token, write_csv):
    file = write_csv(["Ref", "text"], [("1", "I lost my card")])
    with Client(stack.url, new_token()) as stranger:
        others = [client.create_project("other"), stranger.create_project("calls")]
        for other in others:
            other.import_files(file, id_column="Ref")
        people.erase(1)
        assert [[f.text for f in other.families()] for other in others] == [["I lost my card"]] * 2


def running(scope, kind):
    """A job as if a worker had claimed it, and read the project."""
    with transaction(scope) as db:
        job = db.value(
            """
            INSERT INTO jobs (
                team_id, project_id, kind, arguments, after, state, attempt, lease_until
            ) VALUES (
                %(team)s, %(project)s, %(kind)s, '{"format": "csv"}', '{}', 'running', 1, 'infinity'
            ) RETURNING id
            """,
            kind=kind,
        )
    fields = dict.fromkeys(queue.Claim.__dataclass_fields__)
    own = {"id": job, "team_id": scope.team, "project_id": scope.project, "attempt": 1}
    return Attempt(queue.Claim(**fields | own | {"inherited": {}}))


def test_a_running_job_starts_again_and_cannot_write_what_it_had_read(people, scope, http):
    export, prediction = running(scope, "export"), running(scope, "predict")
    people.erase(4)
    for attempt in (export, prediction):
        with pytest.raises(SupersededError), attempt.finishing():
            pass
    ended = [http.get(f"/v1/jobs/{a.claim.id}?wait=30").json() for a in (export, prediction)]
    assert [job["state"] for job in ended] == ["succeeded", "cancelled"]
    assert ended[0]["result"]["export"]["rows"] == 3


def test_an_erasure_waits_for_a_job_that_is_saving_and_removes_what_it_saved(
    people, scope, places_with, tmp_path
):
    (tmp_path / "made").write_text("my internet is slow")
    waiting = "SELECT count(*) FROM pg_locks WHERE NOT granted AND objid = %(project)s::oid"
    with ThreadPoolExecutor() as pool:
        with running(scope, "export").finishing() as db, (tmp_path / "made").open("rb") as made:
            erasure = pool.submit(people.erase, 4)
            eventually(lambda: db.value(waiting))
            files.save(db, "types.csv", made, lifetime=queue.LEASE)
        assert erasure.result().utterances == 1
    assert places_with("internet is slow") == set()


def is_served(scope, model):
    """Asks the service itself, since the gateway looks in the database first."""
    try:
        return bool(list(calling.predict(scope, model.version, model.settings, ["hello"])))
    except NotFoundError:
        return False


def test_deleting_a_project_empties_its_tables_and_the_services_caches(worked, scope, places_with):
    models = worked.models()
    assert all(is_served(scope, model) for model in models)
    worked.delete()
    eventually(lambda: not any(is_served(scope, model) for model in models))
    assert places_with(STEM) == set()
    with transaction(scope) as db:
        assert not any(db.value(f"SELECT count(*) FROM {table.name}") for table in TABLES)


def test_deleting_versions_keeps_production_and_rollbacks_sound(worked, scope, http, tmp_path):
    with pytest.raises(ConflictError, match="in production"):
        worked.delete_model(2)
    worked.promote(3)
    worked.promote(2)  # by now production has been 1, 2, 3 and 2
    third, made = worked.model(3), worked.archive(tmp_path / "calls.sayso")
    worked.delete_model(3)
    eventually(lambda: not is_served(scope, third))
    assert http.get(f"/v1/projects/{worked.id}/archives/{made.id}").status_code == 404
    with pytest.raises(NotFoundError, match="no model version 3"):
        worked.delete_model(3)
    assert worked.roll_back().version == 1
    worked.delete_model(2)
    worked.delete_model(1)
    with transaction(scope) as db:
        assert db.value("SELECT count(*) FROM test_rows") == 0
        assert db.value("SELECT count(*) FROM files WHERE name <> 'tree.npz'") == 0
    assert worked.train(kind="boostexter").production


def test_the_command_is_a_dry_run_until_it_is_told_yes(worked, sayso):
    command = ("erase", PERSON, "--column", "customer", "--project", "calls")
    said = sayso(*command)
    assert "This would erase 11 utterances and 1 other turn in 2 conversations" in said
    assert "Version 2 (boostexter, in production) still holds hashes of their words." in said
    assert json.loads(sayso(*command, "--yes", "--json"))["utterances"] == 11
    assert f"No utterance has the id '{PERSON}'. Nothing was erased." in sayso(*command, status=1)
    sayso("delete-model", 3, "--project", "calls")
    assert sayso("erasures", "--project", "calls").splitlines()[1].endswith("1, 2")
