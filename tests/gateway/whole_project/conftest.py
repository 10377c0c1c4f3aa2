"""A project in which every table has rows, made once from the demo's text."""

import csv
import io
import json
import zipfile
from pathlib import Path

import pytest

from sayso import Client
from sayso_core.database import transaction
from sayso_core.metarules import Metarules
from sayso_core.rules import Grammar
from sayso_gateway.access.tokens import create_token

DEMO = Path(__file__).parents[3] / "demo" / "calls.csv"
LEARNED, UNSEEN, EACH = ("slow_internet", "speak_to_agent", "thanks_goodbye"), 3, 12
COLUMNS = ["id", "call", "Customer", "speaker", "text", "label"]
# The person to be erased is K-70413, who alone says "quillonby".
PLANTED = [
    ("customer", "quillonby here, my internet is slow", "slow_internet"),
    ("agent", "Sorry to hear that, Mr Quillonby.", ""),
    ("customer", "put quillonby through to an agent", "speak_to_agent"),
    ("customer", "quillonby wants the internet faster", "speak_to_agent"),
    ("customer", "quillonby quillonby quillonby", "slow_internet"),
    ("customer", "UM I want a refund", ""),  # its family's text, though it has another member
]
PLANTED_LATER = [("customer", f"the quillonby parcel {fate}", "") for fate in ("is lost", "broke")]
PROBES = ["the wifi crawls", "get me a human", "cheers, bye", "where is my parcel"]


def write_calls(path, calls):
    """`calls` has the turns of one call for each customer. Only the first turn names them."""
    with path.open("w", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(COLUMNS)
        for customer, turns in calls.items():
            call = f"{path.stem}-{list(calls).index(customer)}"
            for place, turn in enumerate(turns):
                writer.writerow([f"{call}-{place}", call, "" if place else customer, *turn])
    return path


def demo_calls(labels, *, labelled):
    with DEMO.open(newline="") as file:
        rows = list(csv.DictReader(file))
    texts = {
        label: list(dict.fromkeys(row["text"] for row in rows if row["label"] == label))[:EACH]
        for label in labels or sorted({r["label"] for r in rows} - set(LEARNED))[1:UNSEEN]
    }
    return {
        f"{label}-{number}": [("customer", text, label * labelled), ("agent", "One moment.", "")]
        for label in texts
        for number, text in enumerate(texts[label])
    }


def work_on(project, folder):
    calls = {"K-70413": PLANTED} | demo_calls(LEARNED, labelled=True)
    calls["K-2"] = [("customer", "erm, well, I want a refund", ""), ("customer", "bye", "")]
    options = {"id_column": "id", "conversation_column": "call"}
    project.import_files(write_calls(folder / "first.csv", calls), **options)
    project.erase("slow_internet-0", column="Customer")
    project.cluster()
    rules = project.rules().rules
    surname = Grammar(name="surname", source="#ABNF 1.0;\nroot $r;\n$r = quillonby | fernwick;")
    project.set_rules(rules.model_copy(update={"grammars": (*rules.grammars, surname)}))
    project.set_rules(rules)
    project.cluster(min_size=1)

    slow, agent, _ = (each.id for each in project.types())
    project.edit_type(slow, description="As in “Quillonby here, my internet is slow”, of K-70413.")
    project.edit_type(agent, name="quillonby_agent")
    project.undo(project.create_type("mistake").change.revision)
    project.annotate(1, spans=[{"start": 0, "end": 9, "role": "caller"}])
    project.annotate(9, dependent=True)
    project.set_metarules(Metarules(single_roles=("caller",)))
    for kind in ("hybrid", "boostexter", "sct"):
        project.train(kind=kind)
    project.promote(2)
    tested = {"K-70413": PLANTED[:4], "K-3": [("customer", "thanks quillonby", "thanks_goodbye")]}
    project.evaluate(1, write_calls(folder / "test of K-70413.csv", tested))

    project.draft_guide()
    project.write_guidance(slow, "Callers like Quillonby.")
    project.add_example(1, "Quillonby at his best")
    project.add_example(9, "Compare Quillonby")
    project.publish_guide()
    project.plan_batch(name="after quillonby", which="all", clones=False)
    for item in project.take(50).items:
        project.answer(item.utterance, [slow])
    audit = project.start_audit(20).id
    project.answer_audit(audit, {item.utterance: [] for item in project.audit_items(audit)})

    later = {"K-70413": PLANTED_LATER * 3} | demo_calls((), labelled=False)
    project.discover(write_calls(folder / "later.csv", later), version=1, **options)
    project.cluster(min_size=1)


@pytest.fixture(scope="session")
def original(stack, tmp_path_factory):
    """Tests only read it."""
    with Client(stack.url, create_token("archived", "tester")) as client:
        project = client.create_project("calls")
        work_on(project, tmp_path_factory.mktemp("original"))
        yield project


@pytest.fixture(scope="session")
def archive(original, tmp_path_factory):
    path = tmp_path_factory.mktemp("archive") / "calls.sayso"
    original.archive(path)
    return path


@pytest.fixture
def worked(project, archive):
    """The test's own copy."""
    project.restore(archive)
    return project


@pytest.fixture
def answers():
    """What a project says of itself, as plain values."""

    def read(project):
        said = {
            "utterances": [
                [u.id, u.text, u.complete, [[each.type, each.verdict] for each in u.labels]]
                for u in project.utterances()
            ],
            "types": [[t.id, t.name, t.description] for t in project.types()],
            "history": [[c.revision, c.summary, c.undone_by] for c in project.changes()],
            "grammars": [grammar.name for grammar in project.rules(2).rules.grammars],
            "clusters": [[c.id, c.name, c.utterances] for c in project.clusters()],
            "production": project.model().version,
            "guide": [each.version for each in project.guide_versions()],
            "answers": [each.answers for each in project.batches()],
            "groups": [[each.id, each.name] for each in project.groups()],
        }
        predicted = [project.predict(PROBES, version=m.version).items for m in project.models()]
        said["labels"] = [[item.label for item in items] for items in predicted]
        said["probabilities"] = [item.probability for items in predicted for item in items]
        return json.loads(json.dumps(said))

    return read


def unpacked(value):
    """A value as lower-case bytes. Archives, workbooks and arrays are zips, which are opened."""
    data = value.encode() if isinstance(value, str) else value or b""
    if data.startswith(b"PK\x03\x04"):
        with zipfile.ZipFile(io.BytesIO(data)) as packed:
            return b" ".join(unpacked(packed.read(name)) for name in packed.namelist())
    return data.replace(b"\0", b"").lower()  # NumPy's strings take four bytes a character


@pytest.fixture
def places_with(scope):
    """Searches every column of every table that the team can see. A file is one chunk here."""

    def search(word):
        with transaction(scope) as db:
            columns = db.execute(
                """
                SELECT table_name::text, column_name::text,
                    CASE data_type WHEN 'bytea' THEN '' ELSE '::text' END
                FROM information_schema.columns WHERE table_schema = 'public'
                """
            ).fetchall()
            own = {"jobs": "WHERE team_id = %(team)s"}
            return {
                f"{table}.{column}"
                for table, column, cast in columns
                for (value,) in db.execute(
                    f'SELECT DISTINCT "{column}"{cast} FROM {table} {own.get(table, "")}'
                )
                if word.lower().encode() in unpacked(value)
            }

    return search
