"""Whatever is exported reads back with the same labels, or is reported."""

import io
import json
import re
from collections import Counter
from dataclasses import replace
from datetime import UTC, datetime

import pytest
import yaml
from hypothesis import given, settings
from hypothesis import strategies as st

from sayso_core.annotations import Span, moved_spans
from sayso_core.masking import mask
from sayso_core.taxonomy import TypeState, name_key
from sayso_gateway.exports import fitting
from sayso_gateway.exports.bot_examples import NO_TYPE, Census
from sayso_gateway.exports.bots import PLATFORMS
from sayso_gateway.exports.rows import Rows
from sayso_gateway.exports.spreadsheet import as_text, from_text, write_csv, write_json_lines
from sayso_gateway.exports.verdicts import Outcome, Turn, Verdict
from sayso_gateway.exports.workbook import write_workbook
from sayso_gateway.imports.schemas import Import, Layout
from sayso_gateway.platforms.bot import Outline

QUICK = settings(max_examples=60, derandomize=True, deadline=None, database=None)

AWKWARD = [
    *"[](){}\n\r\t \"'\\,;|#:-=+@*&!%/.😀é中\x07\x85\u2028\ufeff",
    *["no", "null", "1.10", "None", "text", "label", "nlu:", "- ", "card", "Agent: ", "_x000D_"],
    *["=SUM(A1)", "[a](b)", '[a]{"entity": "b"}', "(a)[@b, c]", "{slot}", "<r>", " (person)"],
    *["FallbackIntent", "nlu_fallback", "Request(Order_CC)", "_usersays_en", "x" * 60],
]
texts = st.lists(st.sampled_from(AWKWARD), min_size=1, max_size=6).map("".join).filter(str.strip)
names = st.lists(
    texts.map(lambda name: name.strip()[:200].strip()), min_size=1, max_size=4, unique_by=name_key
)


def types_of(names):
    return {id_: TypeState(name, "", None, 1, 1) for id_, name in enumerate(names, 1)}


def export(platform, types, said, mask=str):
    """`said` holds a type, a text and its spans for each utterance."""
    census = Census(Counter(type_id for type_id, *_ in said), 0, 0)
    fitted = fitting.Fitting(platform, types, census, mask)
    wordings = [(*each, 1, False) for each in sorted(said, key=lambda each: each[0])]
    platform.write(output := io.BytesIO(), Outline("bot", "en"), fitted.intents(wordings))
    return output.getvalue(), fitted


@pytest.mark.parametrize("format", PLATFORMS)
@QUICK
@given(names=names, data=st.data())
def test_a_bot_s_file_reads_back_as_reported(read, format, names, data):
    platform, types = PLATFORMS[format], types_of(names)
    said = data.draw(st.lists(st.tuples(st.integers(0, len(names)), texts), max_size=8))
    said.append((1, "an example"))
    content, fitted = export(platform, types, [(*each, None) for each in said])
    result = read(content, "exported")
    assert result.layout.format == format

    renamed = fitted.renamed()
    labels = {id_: (renamed.get(state.name, state.name),) for id_, state in types.items()}
    wanted = Counter((platform.fit(text), labels.get(id_, ())) for id_, text in said)
    got = Counter((row.text, row.labels) for row in result.utterances)
    assert got <= wanted
    assert got.total() == fitted.rows == len(said) - fitted.left_out.total()
    unchanged = {text for _, text in said}
    assert sum(text not in unchanged for text, _ in got.elements()) <= fitted.changed.total()
    used = {name for _, found in got for name in found}
    assert len(set(map(name_key, used))) == len(names) - len(fitted.types_left_out())
    assert all(platform.legal_name.fullmatch(name) for name in used)
    assert all(re.fullmatch("[A-Za-z](_?[A-Za-z0-9]){0,49}", name) for name in renamed.values())


@pytest.mark.parametrize("format", ["rasa", "clu"])
@QUICK
@given(parts=st.tuples(texts, texts, texts), role=st.sampled_from(["city", "to.city", "a:b"]))
def test_spans_read_back_or_are_reported(read, format, parts, role):
    before, inside, after = parts[0], f"a{parts[1]}z", parts[2]
    spans = [(len(before), len(before + inside), role)]
    platform = PLATFORMS[format]
    content, fitted = export(platform, types_of(["t"]), [(1, before + inside + after, spans)])
    [row] = read(content).utterances
    found = [(row.text[a:b], name) for a, b, name in json.loads(row.columns.get("spans", "[]"))]
    assert row.text == platform.fit(before + inside + after)
    assert found == ([] if fitted.changed[fitting.NO_SPANS] else [(platform.fit(inside), role)])


def test_a_span_follows_its_words_through_masking():
    text = "my name is Ann Lee, on 0161 496 0123, flying to Oslo"
    spans = [Span(text.index(w), text.index(w) + len(w), w) for w in ("Ann", "496", "Oslo")]
    masked = mask(text)
    moved = [masked[span.start : span.end] for span in moved_spans(spans, text, masked)]
    assert moved == ["[name]", "[phone]", "Oslo"]


def test_any_yaml_reader_takes_rasa_s_names_for_text():
    said = [(1, "no", None), (2, "two\nlines", None), (2, "# not: a comment", None)]
    content, _ = export(PLATFORMS["rasa"], types_of(["no", "1.10"]), said)
    assert yaml.safe_load(content) == {
        "version": "3.1",
        "nlu": [
            {"intent": "no", "examples": "- no\n"},
            {"intent": "1.10", "examples": "- # not: a comment\n"},
            {"intent": "1.10", "examples": [{"text": "two\nlines"}]},
        ],
    }


@pytest.mark.parametrize(
    ("format", "expected"),
    [
        ("rasa", {"a/b": "a_b_2"}),
        ("watson", {"Request(Order_CC)": "Request_Order_CC", "a/b": "a_b_2"}),
        ("clu", {"Request(Order_CC)": "Request_Order_CC", "a/b": "a_b_2", "none": "none_2"}),
        ("lex", {"Request(Order_CC)": "Request_Order_CC", "a/b": "a_b_2", "账单": "intent"}),
    ],
)
def test_only_the_names_that_a_platform_refuses_are_changed(format, expected):
    types = types_of(["Request(Order_CC)", "a/b", "A_b", "none", "账单"])
    _, fitted = export(PLATFORMS[format], types, [(id_, f"text {id_}", None) for id_ in types])
    assert fitted.renamed() == expected


@pytest.mark.parametrize(
    ("limit", "kept"),
    [
        ({"max_examples": 12}, {"a": 2, "b": 5, "c": 5}),
        ({"max_in_intent": 3}, {"a": 2, "b": 3, "c": 3}),
        ({"max_intents": 2}, {"b": 10, "c": 20}),
        ({"max_bytes": 12 * len('"a 00",a\r\n')}, {"a": 2, "b": 5, "c": 5}),
        ({"max_text": 4}, {"a": 2, "b": 10, "c": 20}),
    ],
)
def test_a_limit_is_shared_fairly_and_its_cost_is_counted(read, limit, kept):
    sizes = {1: 2, 2: 10, 3: 20}
    said = [(id_, f"{id_} {n:02}", None) for id_, size in sizes.items() for n in range(size)]
    said += [(3, "😀 00", None)] if "max_text" in limit else []
    content, fitted = export(replace(PLATFORMS["watson"], **limit), types_of("abc"), said)
    assert Counter(row.labels[0] for row in read(content).utterances) == kept
    assert list((+fitted.left_out).values()) == [len(said) - sum(kept.values())]


def test_texts_that_masking_makes_alike_are_one_example(read):
    said = [(1, "card 12345", None), (1, "Card 67890", None), (2, "card 5555", None)]
    said.append((NO_TYPE, "sing", None))
    content, fitted = export(PLATFORMS["lex"], types_of("ab"), said, mask)
    assert read(content).texts == ["card [number]"]
    assert +fitted.left_out == {fitting.REPEAT: 1, fitting.CONFLICT: 1, fitting.NO_PLACE: 1}
    assert fitted.types_left_out() == ["b"]


def test_a_personal_detail_in_a_type_s_name_is_masked():
    types = types_of(["mail ann@example.com", "error_4012"])
    _, fitted = export(PLATFORMS["rasa"], types, [(id_, "text", None) for id_ in types], mask)
    assert fitted.renamed() == {"mail ann@example.com": "mail_email"}


@QUICK
@given(texts)
def test_a_guarded_cell_is_no_formula_and_comes_back(text):
    assert from_text(as_text(text)) == text
    assert not re.match(r"\s*[=+@]|\s*-\D", as_text(text))


WRITERS = {
    "csv": write_csv,
    "jsonl": write_json_lines,
    "xlsx": lambda *given: write_workbook(*given, [[["Project", "p"]]], rows_a_sheet=3),
}


@pytest.mark.parametrize("format", WRITERS)
@QUICK
@given(names=names, data=st.data())
def test_a_table_reads_back_with_the_labels_that_people_gave(read, format, names, data):
    given_types = st.dictionaries(st.integers(1, len(names)), st.sampled_from([None, 0.5]))
    verdicts = given_types.map(
        lambda types: Verdict(
            Outcome.LABELLED if None in types.values() else Outcome.PREDICTED, types
        )
    ) | st.just(Verdict(Outcome.NONE, {}))
    said = data.draw(st.lists(st.tuples(texts, verdicts), min_size=1, max_size=5))
    layout = Layout(**dict.fromkeys(Layout.model_fields, "") | {"columns": ["label", "speaker"]})
    counts = {"rows": len(said), "other_turns": 0, "conversations": 0, "skipped": {}}
    source = Import(id=1, name="a.csv", layout=layout, created_at=datetime.now(UTC), **counts)
    rows = Rows([source], types_of(names), "utterance")
    columns = {"label": "an old label", "speaker": "agent"}
    judged = [(Turn(1, 1, None, None, True, text, columns, None, None), v) for text, v in said]
    WRITERS[format](output := io.BytesIO(), rows.header(), rows.of(judged))

    def labels(verdict):
        given = tuple(names[id_ - 1] for id_, chance in verdict.types.items() if chance is None)
        return given or (() if verdict.outcome is Outcome.NONE else None)

    # A file of a few bytes with a control character among them is taken for binary.
    encoding = "utf-8" if b"\x07" in output.getvalue() else None
    result = read(output.getvalue(), f"types.{format}", encoding=encoding)
    assert [(row.text, row.labels) for row in result.utterances] == [
        (text, labels(verdict)) for text, verdict in said
    ]
