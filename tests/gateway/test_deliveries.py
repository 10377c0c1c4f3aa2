import csv
import io
import json
import re

import openpyxl
import pytest

from sayso_gateway.exports.workbook import write_workbook


def sheets(source):
    book = openpyxl.load_workbook(source)
    assert {cell.data_type for sheet in book for row in sheet for cell in row} <= {"s", "n"}
    return {sheet.title: list(sheet.values) for sheet in book}


@pytest.fixture
def exported(project, tmp_path):
    """The rows of the xlsx as dicts, and the summary's rows by their first cell."""

    def export(**options):
        project.export(tmp_path / "out.xlsx", **options)
        book = sheets(tmp_path / "out.xlsx")
        header, *rows = book["Rows"]
        summary = {row[0]: row[1:] for row in book["Summary"]}
        return [dict(zip(header, row, strict=True)) for row in rows], summary

    return export


def test_without_a_model_only_labels_are_given_and_totals_agree(project, write_csv, exported):
    rows = [("=1+1", "card", "007"), ("hello", "", "https://example.com"), ("", "", "x")]
    project.import_files(path := write_csv(["text", "label", "types"], rows))
    (first, second), summary = exported()
    assert first == {
        "text": "=1+1",
        "types": "card",
        "given_by": "person",
        "probability": None,
        "outcome": "labelled",
        "each_type": "card (person)",
        "file": path.name,
        "row": 2,
        "label": "card",
        "input_types": "007",
    }
    assert (second["types"], second["given_by"], second["outcome"]) == (None, None, "unassigned")
    assert summary["All files"] == (2, 0, 1, 3, 0)
    assert (summary["no text"][0], summary["All utterances"][0]) == (1, 2)


def test_the_model_types_only_what_people_left_open(project, calls_csv, write_csv, exported):
    project.import_files(calls_csv)
    project.train()
    texts = [["I lost my card"]] * 3 + [["photosynthesis in volcanic geology"]]
    project.import_files(write_csv(["text"], texts))
    *_, rejected, none, _ = (utterance.id for utterance in project.utterances())
    card, internet, _ = (each.id for each in project.types())
    project.label(card, reject={"utterances": [rejected]})
    project.label_none({"utterances": [none]})
    known, strange = project.predict([texts[0][0], texts[-1][0]]).items
    assert strange.out_of_scope

    rows, summary = exported()
    assert [(row["types"], row["given_by"], row["outcome"]) for row in rows[20:]] == [
        ("thanks", "person", "labelled"),
        ("lost_card", "model", "predicted"),
        (None, None, "unassigned"),
        (None, "person", "none of the types"),
        (None, "model", "out of scope"),
    ]
    assert rows[21]["probability"] == known.probability
    assert summary["lost_card"][:3] == (9, 8, 1)

    project.merge_types(internet, [card], name="trouble")
    assert exported()[0][21]["types"] == "trouble"
    project.delete_type(internet)
    assert exported()[0][21]["outcome"] == "unassigned"


def test_a_call_is_one_row_with_the_types_of_its_turns(project, calls_csv, write_csv, exported):
    project.import_files(calls_csv)
    project.train()
    turns = [
        ("a", "customer", "I lost my card", ""),
        ("b", "agent", "Is anybody there?", ""),
        ("a", "agent", "I will block it", ""),
        ("a", "customer", "and the wifi crawls", "slow_internet"),
    ]
    project.import_files(write_csv(["call_id", "speaker", "text", "label"], turns))
    rows, summary = exported()
    call, silent = rows[21:]
    assert call["text"] == "I lost my card\nand the wifi crawls"
    assert (call["types"], call["given_by"]) == ("lost_card|slow_internet", "both")
    assert (call["call_id"], call["utterances"], call["agent_turns"]) == ("a", 2, 1)
    assert (silent["utterances"], silent["outcome"]) == (0, "unassigned")
    assert summary["All files"] == (23, 2, 0, 25, 2)
    assert sum(row["utterances"] for row in rows) == summary["All utterances"][0] == 23
    assert len(exported(per="utterance")[0]) == 23


@pytest.mark.parametrize(("count", "sizes"), [(0, [0]), (4, [2, 2]), (5, [2, 2, 1])])
def test_rows_beyond_a_sheet_go_on_to_the_next(count, sizes):
    write_workbook(output := io.BytesIO(), ["n"], ([n] for n in range(count)), [], rows_a_sheet=2)
    _, *filled = sheets(output).values()
    assert [len(rows) - 1 for rows in filled] == sizes
    assert [n for rows in filled for (n,) in rows[1:]] == list(range(count))


def test_awkward_text_stays_text_and_cut_cells_are_counted():
    texts = ["=A1", "{=A1}", "<r><t>a</r>", " 1e5 ", "a & b", "שלום"]
    rows = [texts, ["bell\a", "x" * 40_000]]
    output = io.BytesIO()
    assert write_workbook(output, list("abcdef"), rows, []) == 1
    book = sheets(output)
    assert list(book["Rows"][1]) == texts
    assert book["Summary"][0][1] == 1


def test_the_command_writes_the_same_rows_as_csv_and_json_lines(
    project, write_csv, sayso, tmp_path
):
    project.import_files(write_csv(["text", "label"], [("=lost card", "card"), ("hello", "")]))
    assert "Wrote 2 utterances" in sayso("export", "--project", "calls", "--out", "new/a.csv")
    sayso("export", "--project", "calls", "--format", "jsonl", "--out", "b")
    table = list(csv.DictReader((tmp_path / "new/a.csv").read_text().splitlines()))
    lines = [json.loads(line) for line in (tmp_path / "b").read_text().splitlines()]
    assert [row["types"] for row in table] == [row["types"] for row in lines] == ["card", ""]
    assert (table[0]["text"], lines[0]["text"]) == ("'=lost card", "=lost card")
    assert "Give --format" in sayso("export", "--project", "calls", "--out", "b", status=1)


def test_the_report_is_masked_escaped_and_current(project, write_csv, tmp_path):
    rows = [("write to ann@example.com about my card", "card"), ("my wifi is slow", "wifi")]
    project.import_files(write_csv(["text", "label"], rows))
    project.edit_type(project.types()[0].id, name="<b>cards</b>")
    project.save_report(path := tmp_path / "report.html")
    page = path.read_text()
    assert "&lt;b&gt;cards" in page
    assert "write to [email]" in page
    assert "ann@example.com" not in page
    project.save_report(path, mask=False)
    assert "ann@example.com" in path.read_text()


@pytest.mark.parametrize(
    ("unlabelled", "lead"),
    [([], "is card, with 66.7% of"), (["the wifi is off", "slow wifi again"], "appears to be")],
    ids=["counted", "estimated"],
)
def test_the_report_is_as_sure_of_the_top_reason_as_the_intervals_are(
    project, write_csv, tmp_path, unlabelled, lead
):
    rows = [("I lost my card", "card"), ("my card is stuck", "card"), ("my wifi is slow", "wifi")]
    project.import_files(write_csv(["text", "label"], rows + [(text, "") for text in unlabelled]))
    project.save_report(path := tmp_path / "report.html")
    words = re.sub("<[^>]+>", "", path.read_text()).split()
    assert f"The most common reason {lead}" in " ".join(words)
