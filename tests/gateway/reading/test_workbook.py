import datetime
import gzip
import io
import subprocess
import sys
import zipfile

import pytest

from sayso_core.errors import InvalidInputError, TooLargeError

SHEET = "xl/worksheets/sheet1.xml"
ROWS = [["text", "label"], ["my card", "card"], ["NA", "other"]]


def edited(data, old, new):
    """A workbook with a piece of its first sheet's XML replaced."""
    file = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(data)) as source, zipfile.ZipFile(file, "w") as target:
        assert old in source.read(SHEET)
        for name in source.namelist():
            part = source.read(name)
            part = part.replace(old, new) if name == SHEET else part
            target.writestr(name, part, zipfile.ZIP_DEFLATED)
    return file.getvalue()


def test_cells_of_every_type_become_text(read, workbook):
    day, moment = datetime.date(2024, 3, 1), datetime.datetime(2024, 3, 1, 9, 30)
    rows = [["text", *"abcde"], [1234, 0.1 + 0.2, day, moment, True, "x_x000D_\ny"]]
    (utterance,) = read(workbook(Calls=rows)).utterances
    assert utterance.text == "1234"
    expected = ["0.3", "2024-03-01", "2024-03-01 09:30:00", "TRUE", "x\r\ny"]
    assert list(utterance.columns.values()) == expected


def test_a_table_may_start_anywhere_under_a_title(read, workbook):
    data = workbook(Calls=[["Week 3"], [], *([None, None, *row] for row in ROWS)])
    result = read(gzip.compress(data), "calls")
    assert [(u.row, u.text) for u in result.utterances] == [(4, "my card"), (5, "NA")]
    assert (result.layout.format, result.layout.columns) == ("xlsx", ("label",))


def test_rows_beyond_the_declared_size_are_read(read, workbook):
    assert read(edited(workbook(Calls=ROWS), b"A1:B3", b"A1:A1")).texts == ["my card", "NA"]


def test_a_sheet_of_notes_is_skipped_and_reported(read, workbook):
    result = read(workbook(Notes=[["Exported on Monday"]], Empty=[], Calls=ROWS))
    assert result.texts == ["my card", "NA"]
    assert result.skipped == {"on the sheet 'Notes'": 1}


def test_several_sheets_of_data_are_chosen_between(read, workbook):
    data = workbook(May=ROWS, June=ROWS[:2])
    with pytest.raises(InvalidInputError, match=r"'May', 'June'. Choose one with --sheet"):
        read(data)
    assert read(data, sheet="june").texts == ["my card"]
    with pytest.raises(InvalidInputError, match="no sheet 'July'"):
        read(data, sheet="July")


@pytest.mark.parametrize(
    ("extra", "message"),
    [
        (b'<row r="9"><c r="XFD9"><v>1</v></c></row>', "columns to 16,384"),
        (b'<row r="99999999999"><c><v>1</v></c></row>', "spans more than"),
        (b'<row><c r="XFD4"/></row>' * 4000, "spans more than"),
        (b" " * (17 << 20), "unpacks to"),
    ],
    ids=["far column", "far row", "wide blanks", "packed tightly"],
)
def test_a_small_workbook_that_is_huge_inside_is_refused(read, workbook, extra, message):
    with pytest.raises(TooLargeError, match=message):
        read(edited(workbook(Calls=ROWS), b"</sheetData>", extra + b"</sheetData>"))


def test_a_damaged_workbook_is_refused(read, workbook):
    data = workbook(Calls=ROWS)
    for damaged in data[:-40], edited(data, b"</sheetData>", b"<row>"):
        with pytest.raises(InvalidInputError, match="damaged workbook"):
            read(damaged)


def test_a_zip_of_other_files_is_refused(read):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        archive.writestr("calls.csv", "text\nhi\n")
    with pytest.raises(InvalidInputError, match="unpack it"):
        read(file.getvalue())


def test_the_spreadsheet_library_is_not_imported_until_needed():
    code = "import sys, sayso_gateway.imports.reading.utterances; print('openpyxl' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "False"
