"""A project that masks at import stores no personal detail, in any table."""

import pytest
from psycopg import sql

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, InvalidInputError
from sayso_core.jobs import queue
from sayso_core.masking import mask
from sayso_gateway.imports.masking import Masker, project_masker
from sayso_gateway.imports.reading.utterances import Layout, Utterance

HEADER = ["id", "call_id", "speaker", "text", "Customer Name", "note", "when", "dob", "queue"]
ABOUT = ["Zebedee Oyelaran", "wants post at 12 Elm Road", "2025-03-01 09:30", "2001-02-03", "cards"]
TURNS = [
    ["ann@example.com", "07700900123", "customer", "my card 4929123412345678 is lost", *ABOUT],
    ["t2", "07700900123", "Agent Quillfeather", "is your email ann@example.com?", *ABOUT],
]
DETAILS = [
    "ann@example",
    "07700900123",
    "49291234",
    "Oyelaran",
    "Quillfeather",
    "Elm Road",
    "2001-02",
]


@pytest.fixture
def project(client):
    return client.create_project("calls", mask_imports=True)


def stored_details(scope):
    """The details that any row which the team can read holds, as text or as bytes."""
    with transaction(scope) as db:
        tables = db.execute(
            """
            SELECT table_name::text FROM information_schema.columns
            WHERE table_schema = 'public' AND column_name = 'team_id'
            """
        ).fetchall()
        query = sql.SQL("SELECT string_agg(t::text, '') FROM {} t WHERE team_id = %(team)s")
        held = "".join(db.value(query.format(sql.Identifier(name))) or "" for (name,) in tables)
    return [detail for detail in DETAILS if detail in held or detail.encode().hex() in held]


def test_no_detail_outlives_the_import_and_rows_can_still_be_matched(project, scope, write_csv):
    path = write_csv(HEADER, TURNS)
    preview = project.preview(path)
    assert preview.rows[0].cells[3] == "my card [number] is lost"
    assert [speaker.name for speaker in preview.speakers] == [turn[2] for turn in TURNS]
    assert stored_details(scope) == DETAILS
    project.import_files(path, id_column="id")
    assert stored_details(scope) == []

    customer, agent = project.turns(1)
    assert (customer.text, customer.speaker) == ("my card [number] is lost", "customer")
    assert agent.text == "is your email [email]?"
    kept = {name: customer.columns[name] for name in ("note", "when", "queue")}
    assert kept == {"note": mask(ABOUT[1]), "when": ABOUT[2], "queue": "cards"}
    with transaction(scope) as db:
        pseudonym = project_masker(db).pseudonym("07700900123")
    assert customer.columns["call_id"] == agent.columns["call_id"] == mask(pseudonym) == pseudonym

    [again] = project.import_files(write_csv(HEADER, TURNS[::-1]), id_column="id")
    assert again.skipped == {"id already in the project": 2}
    with pytest.raises(ConflictError, match="fixed by its first import"):
        project.update(mask_imports=False)


def test_only_a_turn_s_number_stays_behind_the_pseudonym_of_an_id():
    masker = Masker(b"key")
    rows = [Utterance(1, "hi", {"id": "case#7"}, None, key) for key in ("case#7", "case#7#2")]
    row, turn = (masker.utterance(each, Layout("csv", "text")).external_id for each in rows)
    assert (row, turn) == (masker.pseudonym("case#7"), f"{row}#2")


def test_the_uploads_of_a_failed_import_go_and_its_error_is_masked(project, scope, write_csv):
    turns = [(1, speaker, "hello") for speaker in ("ann@example.com", "07700900123")]
    unclear = write_csv(["call_id", "speaker", "text"], turns)
    with pytest.raises(InvalidInputError, match=r"\[email\].*--customer"):
        project.import_files(unclear, write_csv(HEADER, TURNS))
    assert stored_details(scope) == []


def test_the_upload_goes_when_its_job_is_cancelled_or_given_up_on(http, scope):
    def queued():
        path = f"/v1/projects/{scope.project}/uploads"
        upload = http.post(path, content="ann@example.com").json()["id"]
        never = queue.submit(scope, "which no worker takes")
        return queue.submit(scope, "import", {"request": {"uploads": [upload]}}, after=[never])

    first, second = queued(), queued()
    http.post(f"/v1/jobs/{first}/cancel").raise_for_status()
    assert stored_details(scope) == ["ann@example"]  # the second still needs its copy
    with transaction(scope) as db:
        lost = "state = 'running', losses = 9, lease_until = now()"
        db.execute(f"UPDATE jobs SET {lost} WHERE id = %(id)s", id=second)
    assert http.get(f"/v1/jobs/{second}?wait=30").json()["state"] == "failed"
    assert stored_details(scope) == []


def test_an_upload_cannot_be_downloaded_under_an_export_s_name(http, project):
    path = f"/v1/projects/{project.id}"
    upload = http.post(f"{path}/uploads?name=types.csv", content="ann@example.com").json()["id"]
    assert http.get(f"{path}/downloads/{upload}").status_code == 404


def test_files_to_predict_and_to_test_on_are_masked_too(
    project, scope, calls_csv, write_csv, tmp_path
):
    project.import_files(calls_csv)
    project.train()
    path = write_csv(["text", "label"], [("I lost card 4929123412345678", "lost_card")])
    project.predict_file(path, tmp_path / "out.csv")
    assert "I lost card [number],lost_card" in (tmp_path / "out.csv").read_text()
    project.evaluate(file=path)
    assert stored_details(scope) == []


@pytest.mark.parametrize("kind", ["hybrid", "sct"])
def test_a_model_of_masked_text_is_asked_in_masked_text(project, write_csv, kind):
    leads = ["it is", "try", "use", "that would be", "put down", "note", "sure", "yes", "okay"]
    rows = [(f"{lead} ann@example.com", "contact") for lead in leads]
    rows += [(f"{lead} the blue one", "choice") for lead in leads]
    project.import_files(write_csv(["text", "label"], rows))
    project.train(kind=kind)
    text = "this is Mrs Okafor, use zebedee.oyelaran@mail.example.org"
    sent, masked = project.predict([text, mask(text)]).items
    assert (sent.label, sent.out_of_scope) == ("contact", masked.out_of_scope)
    assert (sent.probability, sent.confidence) == (masked.probability, masked.confidence)
    assert len(sent.matched) == len(masked.matched)
    assert all(text[words.start : words.end] == words.text for words in sent.matched)


def test_the_command_masks_a_new_project_and_spans_follow(client, sayso, tmp_path):
    nlu = "nlu:\n- intent: fly\n  examples: |\n    - card 4929123412345678 to [Oslo](city)\n"
    (tmp_path / "nlu.yml").write_text(nlu)
    sayso("import", "nlu.yml", "--project", "new", "--mask-imports")
    client.project("new").export(tmp_path / "out.yml", format="rasa")
    assert "- card [number] to [Oslo](city)" in (tmp_path / "out.yml").read_text()
