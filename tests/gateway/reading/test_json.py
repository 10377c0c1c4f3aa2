import json

import pytest

from sayso_core.errors import InvalidInputError

ITEMS = [{"text": "my card", "label": "card"}, {"text": "NA"}]
TURNS = [{"role": "assistant", "content": "Hello"}, {"role": "user", "content": "My card"}]


@pytest.mark.parametrize("name", ["calls.json", "calls.csv", "calls"])
@pytest.mark.parametrize(
    "content",
    [
        json.dumps(["my card", "NA"]),
        json.dumps(ITEMS, indent=2),
        json.dumps(ITEMS).encode("utf-16"),
        json.dumps({"count": 2, "result": {"anything": ITEMS}}),
        json.dumps([["text", "label"], ["my card", "card"], ["NA", None]]),
        json.dumps([{"intent": "card", "examples": ["my card", "NA"]}]),
        "\n\n".join(map(json.dumps, ITEMS)),
        "".join(json.dumps(item, indent=2) for item in ITEMS),
    ],
)
def test_the_usual_shapes_give_the_same_utterances(read, content, name):
    result = read(content, name)
    assert result.texts == ["my card", "NA"]
    assert result.utterances[0].conversation is None


def test_json_lines_may_be_strings_or_a_single_object(read):
    assert read('"a\\nb"\n"c"\n', "calls.jsonl").texts == ["a\nb", "c"]
    assert read('{"text": "my card", "tokens": ["my", "card"]}').texts == ["my card"]


def test_values_of_every_type_become_text(read):
    item = {"text": 12, "label": ["a", "b"], "id": 2**70, "meta": {"ok": True, "spans": [[0, 1]]}}
    (utterance,) = read(json.dumps([item | {"score": float("nan"), "note": None}])).utterances
    assert (utterance.text, utterance.labels) == ("12", ("a", "b"))
    assert utterance.columns == {
        "label": "a|b",
        "id": str(2**70),
        "meta.ok": "true",
        "meta.spans": "[[0, 1]]",
        "score": "",
        "note": "",
    }


def test_a_key_that_first_appears_late_is_a_column(read):
    result = read('{"text": "hi"}\n' * 2000 + '{"text": "bye", "label": "end"}')
    assert (result.utterances[-1].row, result.utterances[-1].labels) == (2001, ("end",))


def test_a_wrapped_array_streams_past_the_size_of_one_item(read):
    texts = [f"{number} " + "é" * 9000 for number in range(700)]
    content = json.dumps({"data": [{"text": text} for text in texts]}, ensure_ascii=False)
    assert read(content).texts == texts


@pytest.mark.parametrize(
    ("calls", "ids"),
    [
        ([{"id": "a", "messages": TURNS}, {"id": "b", "messages": TURNS}], ["a", "b"]),
        ({"calls": [{"call_id": n, "log": TURNS} for n in (5, 6)]}, ["5", "6"]),
        ([TURNS, TURNS], ["1", "2"]),
        ([{"turns": ["Agent: Hello", "Customer: My card"]}] * 2, ["1", "2"]),
        ({"id": "a", "label": "card", "turns": TURNS}, ["a"]),
    ],
)
def test_nested_conversations_give_a_row_for_each_turn(read, calls, ids):
    found = read(json.dumps(calls)).utterances
    assert [(u.conversation, u.position, u.text, u.is_customer, u.labels) for u in found] == [
        turn
        for id in ids
        for turn in [(id, 1, "Hello", False, None), (id, 2, "My card", True, None)]
    ]


def test_other_arrays_are_reported_or_chosen_between(read):
    result = read(json.dumps({"tags": ["x"], "data": ITEMS}))
    assert result.skipped == {"in the array 'tags', not 'data'": 1}
    content = json.dumps({"train": ITEMS, "test": ["bye"]})
    with pytest.raises(InvalidInputError, match=r"'train', 'test'. Choose one with --sheet"):
        read(content)
    assert read(content, sheet="test").texts == ["bye"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ('[{"text": "a"},\n{"text": "b"', "Line 2 is not valid JSON"),
        ('{"text": "a"}\n{"text": b}\n', "Line 2 is not valid JSON"),
        ('// note\n["a"]', "Line 1 is not valid JSON"),
        ('{"text": "a", "text": "b"}', "the key 'text' twice"),
        ('[{"text": "a", "b.c": 1, "b": {"c": 2}}]', "Row 1 has a key with a dot"),
        ('["a", "b\\u0000"]', r"Row 2 holds .*\\u0000"),
        ('["a", "b\\ud83d"]', r"Row 2 holds .*\\ud83d"),
        ('[{"text": "a", "\\ud83d": 1}]', "A key holds"),
        ('{"text": {"0": "a", "1": "b"}}', "no array of utterances"),
    ],
)
def test_faulty_json_is_refused_with_its_place(read, content, message):
    with pytest.raises(InvalidInputError, match=message):
        read(content, "calls.json")


@pytest.mark.parametrize("extra", [{"comments": ["seen"]}, {"replies": TURNS}])
def test_an_item_with_its_own_text_is_not_replaced_by_what_it_lists(read, extra):
    assert read(json.dumps([{"message": "my card"} | extra])).texts == ["my card"]
