"""Each platform's files, in the shapes that its exports have and that people leave them in."""

import io
import json
import tracemalloc
import zipfile

import pytest

from sayso_core.errors import InvalidInputError, TooLargeError
from sayso_gateway.imports.reading import limits

RASA = """\
version: "3.1"
nlu:
- intent: no
  examples: |
    - no

    - not from [Oslo]{"entity": "city", "role": "origin"}, from [Rome](city:Roma) \t
    stray words
- synonym: Roma
  examples: |
    - Rome
- intent: 1.10
  examples:
  - text: |
      pay [ten][{"entity": "sum"}, {"entity": "count"}] [noise] now
    metadata: {mood: calm}
- intent: nlu_fallback
  examples: |
    - sing to me
"""
RASA_EXAMPLES = [
    ("no", ("no",), []),
    ("not from Oslo, from Rome", ("no",), [("Oslo", "origin.city"), ("Rome", "city")]),
    ("pay ten [noise] now", ("1.10",), [("ten", "sum")]),
    ("sing to me", (), []),
]
ES = {
    "agent.json": {"language": "en"},
    "intents/Book _ table.json": {"name": "Book / table"},
    "intents/Book _ table_usersays_en.json": [
        {
            "data": [
                {"text": "a ", "meta": "@sys.ignore"},
                {"text": "table for"},
                {"text": " two", "meta": "@sys.number", "alias": "guests"},
            ]
        }
    ],
    "intents/Book _ table_usersays_pt-br.json": [{"data": [{"text": "uma mesa"}]}],
    "intents/Fallback.json": {"name": "Fallback", "fallbackIntent": True},
    "intents/Fallback_usersays_en.json": [{"data": [{"text": "sing"}]}],
    "entities/size.json": {"name": "size"},
}
ES_EXAMPLES = [
    ("a table for two", ("Book / table",), [("two", "guests.number")]),
    ("uma mesa", ("Book / table",), []),
    ("sing", (), []),
]
LEX = {
    "Manifest.json": {"metaData": {"fileFormat": "LexJson"}},
    "Bot/BotLocales/en_GB/Intents/Call/Intent.json": {
        "name": "Call",
        "sampleUtterances": [{"utterance": "ring me at {Time}"}],
    },
    "Bot/BotLocales/en_GB/Intents/FallbackIntent/Intent.json": {
        "name": "FallbackIntent",
        "parentIntentSignature": "AMAZON.FallbackIntent",
        "sampleUtterances": None,
    },
}


def zipped(files, compression=zipfile.ZIP_DEFLATED):
    with zipfile.ZipFile(content := io.BytesIO(), "w", compression) as archive:
        for path, value in files.items():
            archive.writestr(path, value if isinstance(value, str | bytes) else json.dumps(value))
    return content.getvalue()


def examples(result):
    return [
        (
            row.text,
            row.labels,
            [(row.text[a:b], role) for a, b, role in json.loads(row.columns.get("spans", "[]"))],
        )
        for row in result.utterances
    ]


@pytest.mark.parametrize(
    "content",
    [
        RASA,
        RASA.replace("\n", "\r\n").encode("utf-8-sig"),
        RASA.encode("utf-16"),
        "# ours\n---\n" + RASA,
        zipped({"bot/data/nlu.yml": RASA, "bot/domain.yml": "a: &x 1\nb: *x", "bot/x.csv": "a,b"}),
    ],
    ids=["plain", "windows", "utf-16", "comment", "project"],
)
def test_rasa_markup_becomes_text_and_spans_and_names_stay_text(read, content):
    result = read(content, "nlu")
    assert (result.layout.format, examples(result)) == ("rasa", RASA_EXAMPLES)
    assert result.skipped == {"a line without `-`, which Rasa skips too": 1}


def test_a_rasa_project_s_tests_are_not_its_examples(read):
    test = "nlu:\n- intent: hi\n  examples: |\n    - hello\n"
    result = read(zipped({"data/a.yml": RASA, "tests/b.yml": test, "c.yml": "nlu:\n  url: x"}))
    assert examples(result) == RASA_EXAMPLES
    assert result.skipped["outside Rasa's data folder"] == 1


@pytest.mark.parametrize(
    "content",
    [
        zipped(ES),
        zipped({f"My agent\\{path}".replace("/", "\\"): value for path, value in ES.items()}),
        zipped(
            {f"a/{path}": value for path, value in ES.items()}
            | {"__MACOSX/a/intents/._Fallback.json": b"\0\5", "a/intents/._x.json": b"\0\5"}
        ),
        zipped({"agent.zip": zipped(ES), "LICENSE": "..."}),
    ],
    ids=["exported", "windows", "mac", "zipped twice"],
)
def test_a_dialogflow_es_agent_is_read_however_it_was_zipped(read, content):
    result = read(content)
    assert (result.layout.format, examples(result)) == ("dialogflow-es", ES_EXAMPLES)
    assert [row.columns["language"] for row in result.utterances] == ["en", "pt-br", "en"]


@pytest.mark.parametrize("delimiter", ",;\t")
def test_a_dialogflow_cx_row_without_a_name_continues_the_intent(read, delimiter):
    rows = [
        "Intent Display Name|Language|Phrase|Note",
        'Order|en|"a (red)[@sys.color, color] hat (please)"',
        "|| Agent: one more|checked",
        "Default Negative Intent|en|sing",
    ]
    assert examples(read("\r\n".join(rows).replace("|", delimiter))) == [
        ("a red hat (please)", ("Order",), [("red", "color")]),
        ("Agent: one more", ("Order",), []),
        ("sing", (), []),
    ]


def test_a_dialogflow_cx_package(read):
    parts = [{"text": "to "}, {"text": "Oslo", "parameterId": "to"}]
    files = {
        "intents/Fly/Fly.json": {
            "displayName": "Fly",
            "parameters": [{"id": "to", "entityType": "@city"}],
        },
        "intents/Fly/trainingPhrases/en.json": {"trainingPhrases": [{"parts": parts}]},
    }
    assert examples(read(zipped(files))) == [("to Oslo", ("Fly",), [("Oslo", "to.city")])]


def test_a_lex_slot_s_name_stands_for_its_value(read):
    assert examples(read(zipped(LEX))) == [("ring me at Time", ("Call",), [("Time", "Time")])]


def test_clu_offsets_count_utf_16_units(read):
    entities = [{"category": "who", "offset": 8, "length": 3}]
    said = [
        {"text": "😀 mail Ann", "language": "en-us", "intent": "a|b", "entities": entities},
        {"text": "sing", "language": "en-us", "intent": "None", "entities": []},
    ]
    expected = [("😀 mail Ann", ("a|b",), [("Ann", "who")]), ("sing", (), [])]
    project = {"projectFileVersion": "2022-05-01", "assets": {"utterances": said}}
    assert examples(read(json.dumps(project))) == examples(read(json.dumps(said))) == expected


def test_a_watson_workspace_has_counterexamples_and_mentions(read):
    example = {"text": "block my visa", "mentions": [{"entity": "card", "location": [9, 13]}]}
    workspace = {
        "intents": [{"intent": "block", "examples": [example]}],
        "counterexamples": [{"text": "sing"}],
        "dialog_nodes": [{"title": "Welcome"}],
    }
    expected = [("block my visa", ("block",), [("visa", "card")]), ("sing", (), [])]
    assert examples(read(json.dumps(workspace, indent=2))) == expected


@pytest.mark.parametrize(
    ("above", "between", "after"),
    [("", ",", ""), ("", ";", ";"), ("", "\t", ""), ("sep=;\n", ";", ""), ("Intents\n\n", ",", "")],
)
def test_watson_s_csv_is_known_by_its_examples_being_together(read, above, between, after):
    rows = [("I lost my card", "lost"), ('"gone, I think"', "lost"), ("thanks", "thank-you")]
    content = above + "".join(f"{text}{between}{intent}{after}\n" for text, intent in rows)
    assert [row.labels for row in read(content).utterances] == [("lost",)] * 2 + [("thank-you",)]
    assert read(content, format="table").layout.label_column is None
    assert read("hi,greet\nbye,leave\n", format="watson").utterances[1].labels == ("leave",)


@pytest.mark.parametrize(
    "content",
    [
        "I lost my card,web\nwhere is my money,phone\nthe app is down,web\n",
        "I lost my card,u1\nI lost it again,u1\nthe app is down,u2\n",
        "I lost my card,en\nI lost it again,en\n",
        'text\n"my file says\nnlu:\nand no more"\n',
        "text,channel\nI lost my card,web\nI lost it again,web\n",
        '[{"text": "I lost my card", "intent": "guess", "entities": [], "score": 0.4}]',
        '{"text": "hi", "intents": [], "dialog_nodes": []}\n{"text": "bye"}\n',
    ],
    ids=["channels", "callers", "one value", "quoted YAML", "header", "log", "log in lines"],
)
def test_a_log_is_not_taken_for_a_bot(read, content):
    result = read(content)
    assert result.utterances
    assert {row.labels for row in result.utterances} == {None}


def test_a_declared_column_reads_the_file_as_a_table(read):
    content = "I lost my card,lost\nit is gone now,lost\nthanks,thanks\n"
    assert read(content, label_column="column_2").layout.format == "csv"
    assert {row.labels for row in read(RASA, label_column="").utterances} == {None}


@pytest.mark.parametrize(
    ("content", "error", "message"),
    [
        ("a: &a [x, x]\nnlu: [*a, *a]", InvalidInputError, "Line 2 has a YAML alias"),
        ("nlu:\n" + "- " * 100_000, TooLargeError, "nests more than 32"),
        ("nlu: " + "[" * 100_000, (TooLargeError, InvalidInputError), "nest"),
        ("nlu:\n- intent: a\n examples: x", InvalidInputError, "Line 3 is not valid YAML"),
        (RASA + RASA, InvalidInputError, "Line 20 has a key that is repeated"),
        ("nlu:\n- examples: x", InvalidInputError, "Item 1 under `nlu` needs `intent:`"),
        ("nlu:\n- intent: a\n  examples:\n  - b: c", InvalidInputError, "'a': An example is not"),
        ('nlu:\n- intent: a\n  examples: "- [b]{c}"', InvalidInputError, "'a'.*Invalid JSON"),
        ('nlu:\n- intent: a\n  examples: "- b\\0"', InvalidInputError, "Example 1 holds a NUL"),
        ("version: '3.1'\nintents:\n- greet", InvalidInputError, "under `nlu:`"),
        ('{"projectFileVersion": "1", "assets": ' + "[" * 100_000, InvalidInputError, "recursion"),
        ('{"projectFileVersion": "1", "assets": []}', InvalidInputError, "assets: Input should"),
        (
            zipped(ES | {"intents/a_usersays_en.json": []}),
            InvalidInputError,
            "a.json: The zip lacks",
        ),
        (zipped(ES | {"intents/x.json": "{"}), InvalidInputError, "intents/x.json: .*Invalid JSON"),
        (zipped(ES) + b"PK\1\2" * 100_000, TooLargeError, "more than 100,000 files"),
        (zipped(ES)[:-30], InvalidInputError, "damaged"),
        (zipped(ES, zipfile.ZIP_BZIP2), InvalidInputError, "Deflate"),
        (zipped(LEX | {"nlu.yml": RASA}), InvalidInputError, "--format: lex, rasa"),
        (zipped({"notes.json": {}}), InvalidInputError, "holds no bot"),
        ("Intent Display Name,Language,Phrase\n,,hi", InvalidInputError, "Row 2 has no intent"),
        ('"a",b\n' * 600 + "c\n", InvalidInputError, "Row 601 is not an example and its intent"),
    ],
    ids=lambda value: value[:20] if isinstance(value, str) else "",
)
def test_a_bad_file_is_refused_with_its_cause(read, content, error, message):
    with pytest.raises(error, match=message):
        read(content, "bot.yml")


@pytest.mark.parametrize("wrap", [bytes, lambda inner: zipped({"inner.zip": inner})])
def test_a_zip_that_unpacks_past_the_limit_is_refused_without_unpacking_it(read, wrap):
    bomb = wrap(zipped({"intents/a.json": b" " * (limits.BOT_RATIO_FROM_BYTES + 1)}))
    tracemalloc.start()
    try:
        with pytest.raises(TooLargeError, match="unpacks to"):
            read(bomb)
        assert tracemalloc.get_traced_memory()[1] < limits.BOT_RATIO_FROM_BYTES / 4
    finally:
        tracemalloc.stop()
