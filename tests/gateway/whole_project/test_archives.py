import io
import json
import random
import shutil
import zipfile
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from pydantic_core import to_json

from sayso.client import archives as client_archives
from sayso_core.database import NO_TEAM, Scope, transaction
from sayso_core.errors import ConflictError, InvalidInputError, SaysoError, TooLargeError
from sayso_core.project_tables import PROJECT_COLUMNS, TABLES
from sayso_gateway.access.tokens import caller_of, create_token
from sayso_gateway.archives import format as archive_format
from sayso_gateway.archives.packing import pack
from sayso_gateway.archives.records import is_empty
from sayso_gateway.archives.upgrades import VERSION

KEPT = Path(__file__).parent / "archives"
HEADING = {
    "release": "0",
    "created_at": "2025-01-01T00:00:00Z",
    "project": {"name": "calls", "multi_label": False, "revision": 0, "mask_imports": False}
    | {"pseudonym_key": "0" * 32},
}


def rows_of(scope):
    """All of a project that lasts, apart from the ids that belong to its deployment."""
    with transaction(scope) as db:
        tables = {
            table.name: sorted(
                row
                for (row,) in db.execute(
                    f"""
                    SELECT (to_jsonb(own) - '{{team_id, project_id, job_id}}'::text[])::text
                    FROM {table.name} own WHERE project_id = %(project)s AND {table.lasting}
                    """
                )
            )
            for table in TABLES
            if table.name != "counters"  # the archive's own file has taken an id since
        }
        query = f"SELECT {', '.join(PROJECT_COLUMNS)} FROM projects WHERE id = %(project)s"
        return tables, db.execute(query).fetchone()


def members_of(archive):
    """Tables as lists of rows, the manifest as a dictionary, and blobs as they are."""
    with zipfile.ZipFile(archive) as packed:
        members = {name: packed.read(name) for name in packed.namelist()}
    members["manifest"] = json.loads(members.pop("manifest.json"))
    for table in members["manifest"]["rows"]:
        members[table] = list(map(json.loads, members.pop(f"tables/{table}.jsonl").splitlines()))
    return members


@pytest.fixture
def edited(archive, tmp_path):
    """The archive after a change to its members, packed again with sound checksums."""

    def edit(change):
        change(members := members_of(archive))
        tables = {name: rows for name, rows in members.items() if isinstance(rows, list)}
        manifest = members.pop("manifest") | {"rows": {t: len(rows) for t, rows in tables.items()}}
        with zipfile.ZipFile(
            path := tmp_path / "edited.sayso", "w", zipfile.ZIP_DEFLATED
        ) as packed:
            packed.writestr("manifest.json", json.dumps(manifest))
            for name, content in members.items():
                if name in tables:
                    name, content = f"tables/{name}.jsonl", "\n".join(map(json.dumps, content))
                packed.writestr(name, content)
        return path

    return edit


def with_arrays(members, file_id, change, save=np.savez):
    [chunk] = [row for row in members["file_chunks"] if row["file_id"] == file_id]
    change(arrays := dict(np.load(io.BytesIO(members[chunk["data"]]))))
    save(content := io.BytesIO(), **arrays)
    members[chunk["data"]] = content.getvalue()
    next(row for row in members["files"] if row["id"] == file_id)["size"] = content.tell()


def model_file(members, version):
    return next(row for row in members["model_versions"] if row["version"] == version)["model_file"]


def test_another_team_gets_the_same_rows_and_answers(original, worked, scope, answers):
    source = Scope(caller_of(create_token("archived")).team, original.id)
    assert rows_of(scope) == rows_of(source)
    assert answers(worked) == answers(original)
    assert worked.search("slow wifi") == original.search("slow wifi")


def test_work_goes_on_in_the_restored_project(worked, write_csv):
    renaming = next(change for change in worked.changes() if change.summary.startswith("Renamed"))
    worked.undo(renaming.revision)
    assert "speak_to_agent" in [each.name for each in worked.types()]
    assert worked.roll_back().version == 1
    recut = worked.cluster(clusters=3, min_size=1)
    assert worked.clustering().id == recut.id
    last = max(each.id for each in worked.utterances())
    worked.import_files(write_csv(["text", "label"], [("nothing loads", "slow_internet")]))
    assert max(each.id for each in worked.utterances()) > last
    assert worked.train(kind="boostexter").version == 4


def test_an_archive_of_this_version_is_kept(archive, original, answers):
    kept = KEPT / f"{VERSION}.sayso"
    if not kept.exists():
        shutil.copy(archive, kept)
        kept.with_suffix(".json").write_text(json.dumps(answers(original)) + "\n")
        pytest.fail(f"Wrote {kept.name} and its answers. Commit them, and never change them.")
    members = members_of(kept)
    columns = {table: sorted(members[table][0]) for table in members["manifest"]["rows"]}
    now = {table.name: sorted(table.columns) for table in TABLES}
    assert columns == now, "The tables have changed: add a step to archives/upgrades.py."
    assert set(members["manifest"]["project"]) == {"name", *PROJECT_COLUMNS}


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_version_opens_with_the_answers_that_it_gave(client, answers, version):
    expected = json.loads((KEPT / f"{version}.json").read_text())
    # Another processor rounds the encoder's sums differently.
    expected["probabilities"] = pytest.approx(expected["probabilities"], abs=0.05)
    assert answers(client.restore_project("old", KEPT / f"{version}.sayso")) == expected


def test_what_an_older_archive_lacks_is_empty_or_takes_its_default(project, edited):
    def age(members):
        del members["erasures"]
        for row in members["types"]:
            del row["description"]

    project.restore(edited(age))
    assert list(project.erasures()) == []
    assert {each.description for each in project.types()} == {""}


def test_upgrades_run_in_turn_from_the_archives_version(archive, monkeypatch):
    def renaming(old, new):
        return lambda tables: {new if name == old else name: rows for name, rows in tables.items()}

    steps = {VERSION: renaming("types", "intents"), VERSION + 1: renaming("intents", "reasons")}
    monkeypatch.setattr(archive_format, "UPGRADES", {VERSION - 1: None, **steps})
    monkeypatch.setattr(archive_format, "VERSION", VERSION + 2)
    with archive.open("rb") as file:
        [rows] = archive_format.Reader(file).tables()["reasons"]
    assert rows == members_of(archive)["types"]


def test_the_archive_is_of_one_moment(worked, scope, tmp_path, client):
    revision, labelled = worked.details().revision, []

    def label_meanwhile(*_):
        if len(labelled) < 3:
            labelled.append(worked.create_type(f"type {len(labelled)}", accept={"utterances": [1]}))

    with transaction(scope, snapshot=True) as db, (tmp_path / "moment.sayso").open("wb") as file:
        pack(db, file, label_meanwhile)
    copy = client.restore_project("copy", tmp_path / "moment.sayso")
    assert (copy.details().revision, len(copy.types())) == (revision, len(worked.types()) - 3)


def test_an_archive_travels_in_parts(project, archive, monkeypatch):
    monkeypatch.setattr(client_archives, "PART_BYTES", archive.stat().st_size // 3)
    project.restore(archive)
    assert len(project.models()) == 3


def test_a_project_with_nothing_in_it_moves_too(client, tmp_path):
    client.create_project("leer", language="de").archive(tmp_path / "leer.sayso")
    assert client.restore_project("copy", tmp_path / "leer.sayso").details().language == "de"


def test_an_archive_is_not_among_the_downloads_that_viewers_get(project, http, tmp_path):
    made = project.archive(tmp_path / "calls.sayso")
    assert http.get(f"/v1/projects/{project.id}/downloads/{made.id}").status_code == 404


def test_work_is_never_overwritten(project, archive):
    project.create_type("mine")
    with pytest.raises(ConflictError, match="not empty"):
        project.restore(archive)


def test_unmasked_text_cannot_enter_a_project_that_masks(project, archive, http):
    http.patch(f"/v1/projects/{project.id}", json={"mask_imports": True}).raise_for_status()
    with pytest.raises(ConflictError, match="not masked"):
        project.restore(archive)


def test_the_teams_limit_holds(client, project, scope, archive):
    with transaction(NO_TEAM) as db:
        db.execute("UPDATE teams SET max_utterances = 100 WHERE id = %(id)s", id=scope.team)
    with pytest.raises(TooLargeError, match="its limit is 100"):
        client.restore_project("copy", archive)
    assert [each.name for each in client.projects()] == ["calls"]


def setting(table, **values):
    return lambda members: [row.update(values) for row in members[table]]


EDITS = {
    "from a newer Sayso": lambda m: m["manifest"].update(version=VERSION + 1, project=None),
    "not an archive": lambda m: m["manifest"].update(format="other"),
    "a table that no project has": lambda m: m.update(tokens=[{"name": "mine"}]),
    "labels has columns": setting("labels", team_id=1),
    "types has columns": setting("types", project_id=1),
    "changes has columns": setting("changes", **{"kind) SELECT 1; --": 1}),
    "seats has an impossible value": setting("seats", number="many"),
    "utterances has an impossible value": setting("utterances", text="a\0b"),
    "trees has an impossible value": setting("trees", file_id=999),
    "no import counts": setting("imports", rows=1),
    "label has no utterance": lambda m: m["labels"][0].update(utterance_id=9999),
    "id in .* is out of range": setting("counters", last_id=1),
    "impossible rules": setting("rule_sets", rules={"fillers": 7}),
    "do not form a taxonomy": setting("types", parent_id=1),
    "no vector": lambda m: m["families"][0].update(vector_key=1),
    "a part of it is missing": lambda m: m["file_chunks"][1].update(
        data=m["file_chunks"][0]["data"]
    ),
    "not plain arrays": lambda m: with_arrays(
        m, model_file(m, 1), lambda arrays: arrays.update(format=np.array([{}]))
    ),
    "is not plain arrays": lambda m: with_arrays(
        m, model_file(m, 1), lambda arrays: arrays.update(a=np.zeros(1 << 20)), np.savez_compressed
    ),
    "unpacks to": lambda m: m.update({"blobs/bomb": bytes(200 << 20)}),
}


def test_an_edited_archive_is_refused_with_the_reason_and_leaves_nothing(project, scope, edited):
    for reason, change in EDITS.items():
        with pytest.raises((InvalidInputError, TooLargeError), match=reason):
            project.restore(edited(change))
        with transaction(scope) as db:
            assert is_empty(db), reason
    project.restore(edited(lambda _: None))


def test_arrays_that_would_lead_a_kernel_astray_are_refused_when_they_are_loaded(project, edited):
    def shorten(arrays):
        name = next(name for name in arrays if name.endswith("meanings.codes"))
        arrays[name] = arrays[name][:1]

    def misplace(arrays):
        model = arrays["json"].tobytes().replace(b'"form":4', b'"form":400')
        arrays["json"] = np.frombuffer(model.replace(b'"gap":0', b'"gap":9000'), np.uint8)

    def spoil(members):
        with_arrays(members, model_file(members, 1), shorten)
        with_arrays(members, model_file(members, 3), misplace)
        for tree in members["trees"]:
            with_arrays(members, tree["file_id"], lambda a: a.update(merges=a["merges"] + 9000))

    project.restore(edited(spoil))
    for version in (1, 3):
        with pytest.raises(ConflictError, match="damaged"):
            project.predict(["hello"], version=version)
    with pytest.raises(ConflictError, match="damaged"):
        project.cluster(clusters=2)


def read_through(content):
    reader = archive_format.Reader(io.BytesIO(content))
    tables = {
        name: [row for rows in each for row in rows] for name, each in reader.tables().items()
    }
    blobs = [
        reader.blob(row[column])
        for table in TABLES
        for column in table.blobs.split()
        for row in tables.get(table.name, ())
    ]
    return tables, blobs


def test_a_damaged_file_is_refused_or_reads_the_same(archive):
    content, rng = archive.read_bytes(), random.Random(0)
    sound, refused = read_through(content), 0
    # Every other change is to the directory at the end, which has no checksum.
    for place in (rng.randrange(-4000 if n % 2 else -len(content), 0) for n in range(300)):
        changed = bytearray(content)
        changed[place] ^= 1 << rng.randrange(8)
        for broken in (content[:place], changed):
            try:
                assert read_through(broken) == sound
            except SaysoError:
                refused += 1
    assert refused > 450


VALUES = st.text() | st.integers(-(2**63), 2**63) | st.floats(allow_nan=False, allow_infinity=False)


@settings(derandomize=True, deadline=None, max_examples=50)
@given(st.lists(st.dictionaries(st.text(), VALUES | st.none())), st.integers(1, 200))
def test_rows_come_back_as_they_were_written_wherever_a_batch_ends(rows, batch_bytes):
    with archive_format.writing(file := io.BytesIO()) as writer:
        writer.add_table("types", [[to_json(row)] for row in rows])
        writer.add_manifest(**HEADING)
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(archive_format, "BATCH_BYTES", batch_bytes)
        assert read_through(file.getvalue())[0] == {"types": rows}


def test_the_commands_move_a_project_and_explain_a_wrong_file(worked, sayso, tmp_path, calls_csv):
    out = tmp_path / "new folder" / "calls.sayso"
    assert "3 model versions" in sayso("archive", "--project", "calls", "--out", out)
    assert json.loads(sayso("restore", out, "--project", "copy", "--json"))["model_versions"] == 3
    assert "not an archive" in sayso("restore", calls_csv, "--project", "wrong", status=1)
    out.write_bytes(out.read_bytes()[:-100])
    assert "cut short" in sayso("restore", out, "--project", "wrong", status=1)
