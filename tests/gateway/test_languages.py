"""Which encoder reads a project, and what that does for text that is not English."""

from importlib.util import find_spec

import pytest

from sayso_core.errors import ConflictError, InvalidInputError

HAS_EXTRA = bool(find_spec("sentence_transformers"))
GERMAN = {
    "karte": [
        "Ich habe meine Karte verloren",
        "Meine Kreditkarte wurde gestohlen",
        "Bitte sperren Sie sofort meine Bankkarte",
        "Ich finde meine Karte nicht mehr",
    ],
    "wetter": [
        "Regnet es morgen früh",
        "Wie wird das Wetter am Wochenende",
        "Brauche ich heute einen Regenschirm",
        "Wird es nächste Woche schneien",
    ],
}
ENDINGS = ["", " bitte", " und danke schön"]


@pytest.fixture
def german_csv(write_csv):
    rows = [(text + end, label) for label in GERMAN for text in GERMAN[label] for end in ENDINGS]
    return write_csv(["text", "label"], rows)


def model_of(project):
    return project.reduction().encoder.partition("@")[0]


def test_a_project_in_another_language_is_read_by_meaning(client, german_csv):
    project = client.create_project("anrufe", language="de")
    project.import_files(german_csv)
    project.train()
    assert project.reduction().encoder_note("de") is None
    answers = project.predict(["我的银行卡丢了", "明天会下雨吗"]).items
    assert [answer.label for answer in answers] == ["karte", "wetter"]


def test_foreign_text_in_a_project_left_at_english_is_noticed(
    sayso, project, calls_csv, german_csv
):
    project.import_files(calls_csv)
    project.train()
    before = project.predict(["I lost my card"]).items
    assert (model_of(project), project.reduction().encoder_note("en")) == ("all-MiniLM-L6-v2", None)

    project.import_files(german_csv)
    reduction = project.reduction()
    assert (model_of(project), reduction.utterances) == (
        "paraphrase-multilingual-MiniLM-L12-v2",
        45,
    )
    assert "set that" in reduction.encoder_note("en-GB")
    assert project.predict(["I lost my card"]).items == before


def test_a_chosen_encoder_holds_through_a_change_of_language(sayso, client, german_csv):
    sayso("import", german_csv, "--project", "anrufe", "--encoder", "english")
    project = client.project("anrufe")
    assert model_of(project) == "all-MiniLM-L6-v2"
    project.set_language("de")
    assert "English encoder" in project.reduction().encoder_note("de")
    project.set_encoder("auto")
    assert "multilingual" in model_of(project)


@pytest.mark.parametrize("name", ["klingon", "../model", "/etc/model", "a/b/c", "a/.."])
def test_only_a_models_name_is_an_encoder(project, name):
    with pytest.raises(InvalidInputError, match="encoder"):
        project.set_encoder(name)


def test_the_operator_decides_whose_models_may_be_loaded(project):
    with pytest.raises(ConflictError, match="adds it to SAYSO_ENCODERS"):
        project.set_encoder("someone/large-model")
    assert project.rules().version == 1


@pytest.mark.skipif(HAS_EXTRA, reason="the extra `encoders` is installed")
def test_another_model_needs_the_extra(project):
    with pytest.raises(ConflictError, match="extra `encoders`"):
        project.set_encoder("sentence-transformers/all-mpnet-base-v2")


@pytest.mark.skipif(not HAS_EXTRA, reason="needs the extra `encoders`, with PyTorch")
def test_another_model_serves_the_whole_job(project, calls_csv):
    project.set_encoder("sentence-transformers/all-mpnet-base-v2")
    project.import_files(calls_csv)
    project.cluster()
    project.train()
    assert model_of(project) == "sentence-transformers/all-mpnet-base-v2"
    assert project.purity().acp == 1
    assert "card" in project.search("misplaced plastic", mode="meaning").items[0].text
    assert project.predict(["my connection crawls"]).items[0].label == "slow_internet"
