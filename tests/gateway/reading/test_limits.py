import gzip
import json

import pytest

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import limits, table, unpacking

LONGEST = "a" * limits.MAX_TEXT_LENGTH
RECORD = "a" * (2 * limits.MAX_RECORD_LENGTH)


def test_the_longest_utterance_is_read_whole(read):
    assert read(f"text\n{LONGEST}\n").texts == [LONGEST]


def test_a_conversation_may_be_far_longer_than_an_utterance(read):
    call = f"Agent: {LONGEST}\nCustomer: {LONGEST}\n" * 20
    assert read(f'id,text\n1,"{call}"\n').texts == [LONGEST] * 40


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (f"text\nhi\n{LONGEST}a\n", "Row 3 has an utterance of 20,001"),
        (f"text\nAgent: hi Customer: {LONGEST}a\n", "Row 2 has an utterance of 20,001"),
        (f"text\n{RECORD}", "Line 2 is longer"),
        (json.dumps(["hi", RECORD]), "item at line 1 is longer"),
        ("text" + ",x" * limits.MAX_COLUMNS, "columns to 1,001"),
        (json.dumps([{str(n): "a"} for n in range(2000)]), "columns to 1,001"),
        ('[{"text": "a", "b": ' + "[" * 40 + "]" * 40 + "}]", "levels deep"),
        ('[{"a":' * 50_000, "levels deep"),
        ('{"a":' * 50_000, "levels deep"),
    ],
    ids=lambda value: value[:24],
)
def test_input_past_a_limit_is_refused(read, content, message):
    with pytest.raises(TooLargeError, match=message):
        read(content)


@pytest.mark.parametrize(
    ("module", "limit", "content"),
    [
        (unpacking, "MAX_FILE_BYTES", "hi\n" * 1000),
        (unpacking, "MAX_UNPACKED_BYTES", gzip.compress(b"hi\n" * 1000)),
        (limits, "MAX_ROWS", "hi\n" * 1000),
        (limits, "MAX_CELLS", "text,a,b\n" + "hi\n" * 400),
        (table, "MAX_ROWS", "text,a\n" + "hi,1\n" * 600 + "\n" * 400),
        (table, "MAX_ROWS", "text\n" + "Agent: hi Customer: ho " * 500),
        (table, "MAX_UNPACKED_BYTES", "note,text\n" + "n" * 99 + "," + "Agent: a User: b " * 9),
    ],
    ids=lambda value: value[:18] if isinstance(value, str) else "",
)
def test_sizes_are_held_to_their_limits(read, monkeypatch, module, limit, content):
    assert read(content).texts
    monkeypatch.setattr(module, limit, 900)
    with pytest.raises(TooLargeError):
        read(content)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (b"\xd0\xcf\x11\xe0\xa1\xb1\x1a\xe1", r"\.xls"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<html><table><tr><td>hi", "HTML"),
        (b"```csv\ntext\nhi\n```\n", "Markdown"),
        (bytes(range(256)) * 8, "binary"),
        (gzip.compress(b"text\nhi\n", mtime=0)[:-6], "cut short"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_other_kinds_of_file_are_named_and_refused(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content)
