import json
import shutil
from pathlib import Path

DEMO = Path(__file__).parents[2] / "demo/calls.csv"


def test_mining_a_file_prints_a_table_and_writes_the_results(sayso, calls_csv, tmp_path):
    output = sayso("mine", calls_csv, "--out", "results/today")
    assert "Reasons for contact: 2 clusters" in output
    assert "Small talk: 1 cluster" in output
    assert "(ACP) 100.0%" in output
    assert sorted(path.name for path in (tmp_path / "results/today").iterdir()) == [
        "clusters.csv",
        "families.csv",
        "report.html",
        "utterances.csv",
    ]


def test_the_same_file_gives_the_same_tables(sayso, tmp_path):
    first, second = (json.loads(sayso("mine", DEMO, "--out", out, "--json")) for out in "ab")
    assert first["project"] != second["project"]
    assert first["rows"] == sum(cluster["utterances"] for cluster in first["clusters"]) > 2000
    for name in ("utterances.csv", "families.csv", "clusters.csv"):
        assert (tmp_path / "a" / name).read_bytes() == (tmp_path / "b" / name).read_bytes()


def test_a_project_is_imported_into_and_then_mined(sayso, client, calls_csv):
    imported = json.loads(sayso("import", calls_csv, "--project", "help desk", "--json"))
    assert (imported["project"], imported["rows"]) == (client.project("help desk").id, 21)
    assert json.loads(sayso("import", calls_csv, "--project", "help desk", "--json"))["rows"] == 0
    mined = json.loads(sayso("mine", "--project", "help desk", "--clusters", 2, "--json"))
    assert len(mined["clusters"]) == 2
    marked = sayso("small-talk", mined["clusters"][0]["id"], "--project", "help desk")
    assert "is listed as small talk" in marked
    assert "help desk" in sayso("projects")
    sayso("delete", "--project", "help desk")
    assert list(client.projects()) == []


def test_a_file_that_cannot_be_read_leaves_no_project(sayso, client, calls_csv):
    error = sayso("mine", calls_csv, "--text-column", "speech", status=1)
    assert "speech" in error
    assert "Traceback" not in error
    assert list(client.projects()) == []


def test_mistakes_on_the_command_line_are_named(sayso, calls_csv):
    assert "absent.csv: No such file" in sayso("mine", "absent.csv", status=1)
    assert "folder or document that holds no bot" in sayso("mine", ".", status=1)
    assert "give --project" in sayso("mine", status=1)
    assert "no project named 'typo'" in sayso("mine", "--project", "typo", status=1)
    assert "clusters" in sayso("mine", calls_csv, "--clusters", 0, status=1)


def test_the_results_never_overwrite_the_input(sayso, calls_csv, tmp_path):
    shutil.copy(calls_csv, tmp_path / "utterances.csv")
    assert "overwrite" in sayso("mine", "utterances.csv", "--out", ".", status=1)
    assert (tmp_path / "utterances.csv").read_bytes() == calls_csv.read_bytes()


def test_an_utterance_cannot_steer_the_terminal(sayso, write_csv):
    output = sayso("mine", write_csv(["text"], [["my \x1b[2J [bold]wrong" + " bill" * 40]] * 6))
    assert "\x1b" not in output
    assert "[bold]wrong" in output
