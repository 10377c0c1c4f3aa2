from concurrent.futures import ThreadPoolExecutor

import openpyxl
import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, InvalidInputError, TooLargeError
from sayso_gateway.imports.reading.limits import MAX_TEXT_LENGTH


def labels(scope):
    """Each labelled utterance's yeses by text, with "." for the mark of being complete."""
    with transaction(scope) as db:
        rows = db.execute("""
            SELECT text, string_agg(coalesce(name, '.'), ' ' ORDER BY name)
            FROM labels JOIN utterances ON utterances.id = utterance_id
                LEFT JOIN types ON types.id = type_id AND types.removed_in IS NULL
            WHERE labels.removed_in IS NULL GROUP BY text
        """)
        return dict(rows.fetchall())


def test_rows_are_kept_as_uploaded_with_their_columns(project, write_csv):
    texts = ["NA", "  two\nlines ", 'say "hi" \\N', "我要退款 👍"]
    [outcome] = project.import_files(
        write_csv(["when", "text"], [*[(f"day\t{n}", t) for n, t in enumerate(texts)], ("x", "")])
    )
    assert (outcome.rows, outcome.skipped) == (4, {"no text": 1})
    assert [(u.text, u.columns) for u in project.utterances()] == [
        (text, {"when": f"day\t{n}"}) for n, text in enumerate(texts)
    ]


def test_the_same_bytes_are_imported_once_and_another_file_appends(project, calls_csv, write_csv):
    project.import_files(calls_csv)
    [again] = project.import_files(calls_csv.rename(calls_csv.with_name("renamed.csv")))
    assert again.repeated
    assert project.details().utterances == 21
    project.import_files(write_csv(["text"], [["I lost my card"]]))
    assert project.details().utterances == project.reduction().utterances == 22


def test_retries_at_the_same_time_do_not_double_the_corpus(project, calls_csv):
    with ThreadPoolExecutor(3) as pool:
        outcomes = list(pool.map(project.import_files, [calls_csv] * 3))
    assert sorted(outcome.repeated for [outcome] in outcomes) == [False, True, True]
    assert project.reduction().utterances == 21


def test_reading_the_same_file_another_way_is_not_taken_for_a_retry(project, calls_csv):
    project.import_files(calls_csv)
    assert project.import_files(calls_csv, text_column="TEXT")[0].repeated
    with pytest.raises(ConflictError, match="--text-column id"):
        project.import_files(calls_csv, text_column="id")


def test_each_sheet_of_a_workbook_is_imported_once(project, tmp_path):
    book = openpyxl.Workbook()
    for month in ("May", "June"):
        sheet = book.create_sheet(month)
        sheet.append(["text"])
        sheet.append([f"my bill for {month} is wrong"])
    book.save(tmp_path / "calls.xlsx")
    outcomes = [
        project.import_files(tmp_path / "calls.xlsx", sheet=sheet)[0].repeated
        for sheet in ("May", "June", "may")
    ]
    assert outcomes == [False, False, True]


def test_one_bad_row_in_the_last_file_imports_nothing(project, scope, calls_csv, write_csv):
    bad = write_csv(["text"], [["fine"]] * 6000 + [["x" * (MAX_TEXT_LENGTH + 1)]])
    with pytest.raises(TooLargeError, match=rf"{bad.name}: Row 6,002"):
        project.import_files(calls_csv, bad)
    assert list(project.utterances()) == []
    assert labels(scope) == {}
    assert not project.import_files(calls_csv)[0].repeated


def test_a_label_cell_is_complete_and_a_blank_one_is_unlabelled(project, scope, write_csv):
    rows = [("pay", "Bill"), ("pay and go", "bill|Leave"), ("hello", "")]
    project.import_files(write_csv(["text", "label"], rows))
    assert labels(scope) == {"pay": "Bill .", "pay and go": "Bill Leave ."}
    assert project.details().multi_label


def test_a_blank_label_can_mean_that_none_applies(project, scope, write_csv):
    file = write_csv(["text", "label"], [("pay", "bill"), ("hello", "")])
    project.import_files(file, blank_label_means_none=True)
    assert labels(scope) == {"pay": "bill .", "hello": "."}
    assert not project.details().multi_label


def test_rows_with_a_known_id_are_matched_and_take_the_new_label(project, scope, write_csv):
    header = ["id", "text", "label"]
    project.import_files(write_csv(header, [(1, "pay", "a"), (2, "go", "b")]), id_column="id")
    later = [(1, "pay", "c"), (2, "go", ""), (3, "stay", "a"), (3, "stay", "a")]
    [outcome] = project.import_files(write_csv(header, later), id_column="id")
    assert outcome.rows == 1
    assert outcome.skipped == {"id already in the project": 2, "id repeated in the file": 1}
    assert labels(scope) == {"pay": "c .", "go": "b .", "stay": "a ."}


def test_an_id_with_two_texts_is_refused(project, write_csv):
    project.import_files(write_csv(["id", "text"], [(1, "pay")]), id_column="id")
    with pytest.raises(ConflictError, match="Row 2 has the id"):
        project.import_files(write_csv(["id", "text"], [(1, "go")]), id_column="id")
    with pytest.raises(InvalidInputError, match="Rows 2 and 3"):
        project.import_files(write_csv(["id", "text"], [(5, "a"), (5, "b")]), id_column="id")


def test_agents_turns_are_kept_but_not_mined_and_shares_are_given_in_calls(project, write_csv):
    calls = [
        "Agent: How can I help?\nCustomer: I lost my card\nAgent: Sorry?\nCustomer: I lost my card",
        "Agent: How can I help?\nCustomer: I lost my card",
        "Agent: How can I help?\nCustomer: the internet is slow",
        "Agent: How can I help?\nCustomer: the internet is slow",
    ]
    [outcome] = project.import_files(write_csv(["call", "transcript"], enumerate(calls)))
    assert (outcome.rows, outcome.other_turns, outcome.conversations) == (5, 5, 4)
    assert len(list(project.utterances())) == 10
    assert project.cluster(method="lexical", min_size=1).conversations == 4
    assert [(c.utterances, c.share, c.conversation_share) for c in project.clusters()] == [
        (3, 0.6, 0.5),
        (2, 0.4, 0.5),
    ]


def test_a_form_is_not_mistaken_for_a_file(http, project):
    reply = http.post(f"/v1/projects/{project.id}/uploads", files={"file": b"text\nhello"})
    assert reply.status_code == 422
    assert "--data-binary" in reply.json()["detail"]


@pytest.mark.parametrize("options", [{}, {"id_column": "id"}], ids=["appended", "matched"])
def test_a_later_export_does_not_reverse_merges_and_renames(project, scope, write_csv, options):
    header, rows = ["id", "text", "label"], [(1, "a", "lost"), (2, "b", "stolen"), (3, "c", "bill")]
    project.import_files(write_csv(header, rows), **options)
    project.merge_types(1, [2], name="gone")
    project.edit_type(3, name="billing")
    project.import_files(write_csv(header, [*rows, (4, "d", "stolen")]), **options)
    assert [each.name for each in project.types()] == ["gone", "billing"]
    assert {text: names.split()[0] for text, names in labels(scope).items()} == {
        "a": "gone",
        "b": "gone",
        "c": "billing",
        "d": "gone",
    }


def test_an_unchanged_cell_does_not_bring_back_a_label_that_was_cleared(project, scope, write_csv):
    header, rows = ["id", "text", "label"], [(1, "a", "lost")]
    project.import_files(write_csv(header, rows), id_column="id")
    project.label(1, clear={"utterances": [1]})
    project.import_files(write_csv(header, [*rows, (2, "b", "")]), id_column="id")
    assert labels(scope) == {}
