"""Bots in and out, through the whole stack."""

import json
import zipfile

import pytest

from sayso_core.errors import ConflictError, InvalidInputError
from sayso_gateway.exports import fitting
from sayso_gateway.exports.bots import PLATFORMS

NLU = """\
version: "3.1"
nlu:
- intent: fly
  examples: |
    - from [Oslo]{"entity": "city", "role": "origin"} please
    - a flight
- intent: unused
"""


def labelled(project, tmp_path):
    """Each text's types, or the outcome of one that has none."""
    project.export(path := tmp_path / "labelled.jsonl", format="jsonl")
    rows = map(json.loads, path.read_text().splitlines())
    return {row["text"]: row["types"] or row["outcome"] for row in rows}


def test_every_platform_gets_the_labels_and_accounts_for_each_utterance(
    client, project, write_csv, tmp_path
):
    rows = [
        ("Thanks", "Request(Order_CC)"),
        ("thanks", "thanks"),
        ("thanks ", "thanks"),
        ("=write to ann@example.com", "Request(Order_CC)"),
        ("order one, and thanks", "Request(Order_CC)|thanks"),
        ("x" * 1100, "long"),
        ("sing to me", ""),
        ("hello", ""),
    ]
    project.import_files(write_csv(["text", "label"], rows))
    project.label_none({"utterances": [7]})
    for format, platform in PLATFORMS.items():
        made = project.export(tmp_path / format, format=format)
        assert made.rows + sum(made.left_out.values()) == sum(made.utterances.values()) == 8
        assert (made.masked, made.changed[fitting.MASKED]) == (True, 1)
        assert made.left_out[fitting.SEVERAL_TYPES] == made.left_out[fitting.UNLABELLED] == 1
        if format == "rasa":
            continue
        assert made.left_out[fitting.REPEAT] == made.left_out[fitting.CONFLICT] == 1
        assert made.types_left_out == ["long"]
        copy = client.create_project(format)
        [outcome] = copy.import_files(tmp_path / format)
        assert (outcome.layout.format, outcome.rows) == (format, made.rows)
        order = "Request(Order_CC)" if format.startswith("dialogflow") else "Request_Order_CC"
        assert made.renamed.get("Request(Order_CC)", order) == order
        none = {"sing to me": "none of the types"} if platform.none_intent else {}
        assert labelled(copy, tmp_path) == {"thanks": "thanks", "=write to [email]": order, **none}


@pytest.mark.parametrize("format", ["csv", "xlsx", "jsonl"])
def test_a_table_comes_back_with_today_s_labels_and_not_the_imported_ones(
    client, project, write_csv, tmp_path, format
):
    project.import_files(write_csv(["text", "label"], [("=1+1", "old"), ("hello", ""), ("la", "")]))
    project.edit_type(project.types()[0].id, name="@sums|products")
    project.label_none({"utterances": [3]})
    project.export(tmp_path / "out", format=format)
    (copy := client.create_project("copy")).import_files(tmp_path / "out")
    assert [each.name for each in copy.types()] == ["@sums|products"]
    expected = {"=1+1": "@sums|products", "hello": "unassigned", "la": "none of the types"}
    assert labelled(copy, tmp_path) == expected


def test_the_commands_take_a_folder_and_report_what_an_export_costs(project, sayso, http, tmp_path):
    (tmp_path / "bot/data").mkdir(parents=True)
    (tmp_path / "bot/data/nlu.yml").write_text(NLU)
    assert "2 examples of a bot for Rasa" in sayso("import", "bot", "--project", "calls")
    (tmp_path / "bot/credentials.yml").write_text("token: not to be sent")
    assert project.import_files(tmp_path / "bot")[0].repeated
    assert [each.name for each in project.types()] == ["fly", "unused"]

    project.edit_type(project.types()[0].id, name="fly/book", description="Ask ann@example.com")
    lines = sayso("export", "--project", "calls", "--out", "nlu.yml").splitlines()
    assert lines == [
        "Wrote 2 examples of 1 intent to nlu.yml, masked.",
        "Renamed 'fly/book' to fly_book.",
        "Types with no example in the file: 'unused'.",
    ]
    assert NLU.splitlines()[4] in (tmp_path / "nlu.yml").read_text()

    made = project.export(tmp_path / "lex.zip", format="lex")
    assert made.changed == {fitting.NO_SPANS: 1}
    reply = http.get(f"/v1/projects/{project.id}/downloads/{made.download}")
    assert reply.headers["content-type"] == "application/zip"
    with zipfile.ZipFile(tmp_path / "lex.zip") as archive:
        assert archive.namelist() == [
            "Manifest.json",
            "calls/Bot.json",
            "calls/BotLocales/en_US/BotLocale.json",
            "calls/BotLocales/en_US/Intents/FallbackIntent/Intent.json",
            "calls/BotLocales/en_US/Intents/fly_book/Intent.json",
        ]
        assert json.loads(archive.read(archive.namelist()[-1]))["description"] == "Ask [email]"


def test_masking_is_left_off_only_on_request(project, write_csv, tmp_path):
    with pytest.raises(ConflictError, match="No utterance has a type"):
        project.export(tmp_path / "out", format="rasa")
    project.import_files(write_csv(["text", "label"], [("I am ann@example.com", "hello")]))
    assert not project.export(tmp_path / "out", format="rasa", mask=False).masked
    assert "ann@example.com" in (tmp_path / "out").read_text()
    with pytest.raises(InvalidInputError, match="Only a bot's file is masked"):
        project.export(tmp_path / "out", format="csv", mask=True)


def test_a_large_bot_is_previewed_from_the_whole_file(project, tmp_path):
    examples = [{"text": f"block card number {n} " + "now " * 100} for n in range(3000)]
    workspace = {"intents": [{"intent": "block", "description": "Cards", "examples": examples}]}
    (path := tmp_path / "skill.json").write_text(json.dumps(workspace))
    preview = project.preview(path)
    assert (preview.layout.platform, preview.rows[0].cells[1]) == ("Watson", "block")
    path.write_text(json.dumps({"intents": [workspace["intents"][0] | {"examples": examples[:1]}]}))
    project.import_files(path)
    assert project.types()[0].description == "Cards"
