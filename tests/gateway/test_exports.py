import csv
import re

import pytest

from sayso_gateway.exports.spreadsheet import as_text

PRIVATE = [
    f"my name is Tamsin Okafor, ring 415-555-01{n:02} or mail t{n}@example.com about {what}"
    for n, what in enumerate(["my bill", "the bill", "this bill", "a wrong bill", "my last bill"])
]


@pytest.fixture
def mined(project, tmp_path):
    def mine(*files, mask=True, **settings):
        project.import_files(*files)
        project.cluster(mask=mask, **settings)
        return {path.name: path for path in project.save_results(tmp_path / "out", mask=mask)}

    return mine


def rows(path):
    with path.open(newline="", encoding="utf-8") as file:
        return list(csv.DictReader(file))


def test_the_three_tables_agree_with_the_input_and_with_each_other(mined, calls_csv):
    files = mined(calls_csv, min_size=7)
    utterances, families, clusters = (
        rows(files[f"{name}.csv"]) for name in ("utterances", "families", "clusters")
    )
    assert list(utterances[0])[:3] == ["text", "family", "cluster"]
    assert [{key: row[key] for key in ("id", "text", "label")} for row in utterances] == rows(
        calls_csv
    )
    assert [cluster["cluster"] for cluster in clusters] == ["1", "2", "other"]
    for cluster in clusters:
        held = [row for row in utterances if row["cluster"] == cluster["cluster"]]
        assert int(cluster["utterances"]) == len(held)
        assert int(cluster["families"]) == len({row["family"] for row in held})
    for family in families:
        held = [row for row in utterances if row["family"] == family["family"]]
        assert int(family["utterances"]) == len(held)
        assert {row["cluster"] for row in held} == {family["cluster"]}


def test_an_imported_column_never_replaces_one_of_ours(mined, write_csv):
    first = write_csv(["text", "Cluster", "input_cluster"], [("hello", "a", "b")])
    second = write_csv(["text", "city"], [("goodbye", "Oslo")])
    hello, goodbye = rows(mined(first, second)["utterances.csv"])
    assert (hello["cluster"], hello["input_input_Cluster"], hello["input_cluster"]) == (
        "other",
        "a",
        "b",
    )
    assert (hello["city"], goodbye["city"]) == ("", "Oslo")


@pytest.mark.parametrize("cell", ["=1+1", "+44 20", "-2+3", "@SUM(A1)", " =1", "\t1", "\r1", "＝1"])
def test_a_formula_is_written_as_text(cell):
    assert as_text(cell) == f"'{cell}"


@pytest.mark.parametrize("cell", ["", "-12.50", "a = b", "it's"])
def test_other_cells_are_untouched(cell):
    assert as_text(cell) == cell


def test_users_text_stays_text_in_every_file(mined, write_csv):
    hostile = "=cmd() <script>alert(1)</script> {{ 7 * 7 }}"
    files = mined(write_csv(["text", "=note"], [(hostile, "=2+2")] * 6))
    for name in ("utterances.csv", "families.csv", "clusters.csv"):
        assert not [
            cell for row in rows(files[name]) for cell in [*row, *row.values()] if cell[:1] == "="
        ]
    report = files["report.html"].read_text()
    assert "<script" not in report
    assert "&lt;script&gt;alert(1)&lt;/script&gt; {{ 7 * 7 }}" in report


def test_the_report_needs_nothing_from_outside(mined, calls_csv):
    report = mined(calls_csv)["report.html"].read_text()
    assert not re.search(r"\b(src|href)=|url\(|@import", report)
    assert report.index("<h2>Reasons for contact") < report.index("<h2>Small talk")


@pytest.mark.parametrize("min_size", [2, 100], ids=["named cluster", "other"])
def test_what_is_passed_on_is_masked_by_default(mined, write_csv, min_size):
    files = mined(write_csv(["text"], [[text] for text in PRIVATE * 2]), min_size=min_size)
    for name in ("report.html", "clusters.csv"):
        content = files[name].read_text()
        assert "[phone]" in content
        assert not re.search("tamsin|okafor|555-01|example.com", content, re.IGNORECASE)
    assert [row["text"] for row in rows(files["utterances.csv"])] == PRIVATE * 2


def test_masking_can_be_turned_off_and_the_report_says_so(mined, write_csv):
    report = mined(write_csv(["text"], [[text] for text in PRIVATE]), mask=False)["report.html"]
    assert "Tamsin Okafor" in report.read_text()
    assert "Not masked" in report.read_text()
