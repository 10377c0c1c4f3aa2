import csv
import gzip
import io
import json

import openpyxl
import pytest

from sayso_gateway.imports.reading import head
from sayso_gateway.imports.reading.options import ImportOptions
from sayso_gateway.imports.reading.utterances import Reading

ITEMS = [{"id": f"u{n}", "text": f'naïve "line" {n},\nand its second'} for n in range(60)]


def delimited(delimiter):
    buffer = io.StringIO()
    csv.writer(buffer, delimiter=delimiter).writerows([ITEMS[0], *(i.values() for i in ITEMS)])
    return buffer.getvalue()


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16"])
@pytest.mark.parametrize(
    "text",
    [
        delimited(","),
        delimited("\t"),
        json.dumps(ITEMS),
        json.dumps({"count": 60, "data": ITEMS}, indent=1),
        "\n".join(map(json.dumps, ITEMS)),
    ],
    ids=["csv", "tsv", "json", "wrapped", "jsonl"],
)
def test_a_file_cut_anywhere_reads_as_its_first_rows(text, encoding):
    content = text.encode(encoding)
    for cut in range(len(content) // 2, len(content) // 2 + 130, 7):
        start = io.BytesIO(head.closed(content[:cut], encoding))
        read = [row.text for row in Reading(start, "x", ImportOptions(encoding="utf-8"))]
        assert len(read) > 20
        assert read == [item["text"] for item in ITEMS[: len(read)]]


def test_a_preview_gives_the_layout_rows_and_values_and_imports_nothing(project, calls_csv):
    preview = project.preview(calls_csv)
    assert (preview.layout.text_column, preview.layout.label_column) == ("text", "label")
    assert preview.rows[0].cells == ["u0", "I lost my card", "lost_card"]
    assert preview.columns[2].values == {"lost_card": 8, "slow_internet": 7, "thanks": 6}
    assert (preview.utterances, preview.whole, preview.repeated) == (21, True, False)
    assert project.details().utterances == 0
    project.import_files(calls_csv)
    assert project.preview(calls_csv).repeated


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_preview_never_reaches_the_end_of_a_large_file(project, tmp_path, pack):
    path = tmp_path / "large"
    path.write_bytes(pack(b"id\ttext\n" + b"7\tmy card is lost\n" * 300_000 + b"8\t\0\n"))
    preview = project.preview(path)
    assert (preview.problem, preview.whole, preview.utterances) == (None, False, 2000)


def test_an_ambiguous_file_names_the_option_that_settles_it(project, write_csv, tmp_path):
    sentences = ["where is my new card", "it is on its way to you"]
    preview = project.preview(write_csv(["first", "second"], [sentences] * 3), header=True)
    assert (preview.problem.option, preview.problem.choices) == ("text_column", ["first", "second"])
    assert preview.rows[0].cells == sentences

    turns = write_csv(["call", "speaker", "text"], [(1, "AB"[n % 2], "hello") for n in range(4)])
    problem = project.preview(turns).problem
    assert (problem.option, problem.choices) == ("customer", ["A", "B"])
    speakers = project.preview(turns, customer=["B"]).speakers
    assert [(each.name, each.is_customer) for each in speakers] == [("A", False), ("B", True)]

    book = openpyxl.Workbook()
    for name in ["May", "June"]:
        sheet = book.create_sheet(name)
        sheet.append(["text"])
        sheet.append([f"a question in {name}"])
    book.save(path := tmp_path / "months.xlsx")
    assert project.preview(path).problem.choices == ["May", "June"]
    assert project.preview(path, sheet="June").rows[0].cells == ["a question in June"]


@pytest.mark.parametrize("content", [b"%PDF-1.7", b"%PDF-" * 300_000, b"\x1f\x8b broken"], ids=len)
def test_a_file_that_cannot_be_read_is_explained(project, tmp_path, content):
    (path := tmp_path / "odd").write_bytes(content)
    problem = project.preview(path).problem
    assert problem.option is None
    assert "PDF" in problem.detail or "damaged" in problem.detail


def test_rows_can_be_kept_by_any_column(project, write_csv):
    rows = [("my card is lost", "cards"), ("my bill is high", "bills"), ("a new card", "cards")]
    path = write_csv(["text", "queue"], rows)
    [outcome] = project.import_files(path, speaker_column="queue", customer=["cards"])
    assert (outcome.rows, outcome.other_turns) == (2, 1)
