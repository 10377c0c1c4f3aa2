"""Tables written by other libraries read back unchanged, and no input breaks the reader."""

import csv
import gzip
import io
import json
from unittest import mock

from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import decoding, json_cursor

repeatable = settings(derandomize=True, deadline=None, database=None, max_examples=150)

cells = st.text("ab 1,;|\t\n\"'\\[{é語🙂", max_size=12)
tables = st.lists(st.tuples(cells.filter(str.strip), cells), min_size=1, max_size=8)
PIECES = [
    *[
        "text",
        "label",
        "id",
        "speaker",
        "call_id",
        "turns",
        "Agent:",
        "Customer:",
        "agent",
        "user",
        "hi",
        "1",
        "sep=",
        "null",
        "#",
        "é",
    ],
    *',;|\t\n\n\r"" :[]{}\0',
    *['"text":', '"turns":', '"role":', '"user"', '"\\ud800"', "my card is lost"],
]
json_values = st.recursive(
    st.none() | st.integers() | st.floats() | st.sampled_from(PIECES),
    lambda inner: (
        st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(PIECES), inner, max_size=3)
    ),
)
options = st.fixed_dictionaries(
    {},
    optional={
        "header": st.booleans(),
        "delimiter": st.sampled_from([",", " ", "tab", "none"]),
        "customer": st.just(["hi"]),
        "id_column": st.just("id"),
        "text_column": st.sampled_from(["text", "column_1"]),
    },
)


def pairs(result):
    return [(u.text, u.columns["note"]) for u in result.utterances]


@repeatable
@given(
    tables,
    st.sampled_from(",;\t|"),
    st.sampled_from(["\n", "\r\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["utf-8", "utf-8-sig", "utf-16"]),
    st.sampled_from([bytes, gzip.compress]),
)
def test_delimited_tables_read_back(read, table, delimiter, ending, quoting, encoding, pack):
    file = io.StringIO(newline="")
    writer = csv.writer(file, delimiter=delimiter, lineterminator=ending, quoting=quoting)
    writer.writerows([("text", "note"), *table])
    assert pairs(read(pack(file.getvalue().encode(encoding)))) == table


@repeatable
@given(tables, st.integers(1, 9))
def test_one_column_reads_back_wherever_the_blocks_end(read, table, block_bytes):
    file = io.StringIO(newline="")
    csv.writer(file).writerows([["text"], *([text] for text, _ in table)])
    with mock.patch.object(decoding, "BLOCK_BYTES", block_bytes):
        result = read(file.getvalue(), encoding="utf-8")
    assert [(u.row, u.text) for u in result.utterances] == [
        (row, text) for row, (text, _) in enumerate(table, 2)
    ]


@repeatable
@given(tables, st.sampled_from([None, 2]), st.booleans())
def test_json_reads_back_wherever_the_buffer_ends(read, table, indent, escaped):
    items = [{"text": text, "note": note} for text, note in table]

    def dump(value):
        return json.dumps(value, indent=indent, ensure_ascii=escaped)

    with (
        mock.patch.object(decoding, "BLOCK_BYTES", 16),
        mock.patch.object(json_cursor, "MAX_RECORD_LENGTH", 350),
    ):
        for content in dump(items * 5), dump({"data": items * 5}), "\n".join(map(dump, items * 5)):
            assert pairs(read(content, "calls.json", encoding="utf-8")) == table * 5


@settings(repeatable, max_examples=30)
@given(tables)
def test_workbooks_read_back(read, workbook, table):
    assert pairs(read(workbook(Calls=[("text", "note"), *table]))) == table


@settings(repeatable, max_examples=800)
@given(
    st.binary(max_size=60)
    | st.lists(st.sampled_from(PIECES), max_size=30).map("".join)
    | json_values.map(json.dumps),
    st.sampled_from(["a.csv", "a.txt", "a.json", "a"]),
    options,
)
def test_any_input_gives_storable_text_or_an_error_for_the_user(read, content, name, options):
    try:
        result = read(content, name, **options)
    except (InvalidInputError, TooLargeError) as error:
        stored = [str(error)]
    else:
        stored = [*result.texts, *result.skipped, *result.layout.columns]
        stored += [value for u in result.utterances for value in u.columns.values()]
        assert all(tuple(u.columns) == result.layout.columns for u in result.utterances)
    assert b"\0" not in "".join(stored).encode()
