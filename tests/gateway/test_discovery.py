import itertools
import json
import random

import pytest

from sayso_core.errors import ConflictError, InvalidInputError, NotFoundError

PARCELS = [
    "where is my parcel",
    "where is my parcel",
    "my parcel has not been delivered",
    "the parcel delivery is late",
    "when will the courier deliver my parcel",
    "I want to track my parcel",
    "the courier never delivered the parcel",
    "my parcel is late, call me on 020 7946 0958",
]
GREETINGS = ["good morning"] * 3 + ["good afternoon", "good evening"]


@pytest.fixture
def known(utterances):
    return utterances["lost_card"] + utterances["slow_internet"]


@pytest.fixture
def trained(project, write_csv, utterances):
    rows = [(text, name) for name in ("lost_card", "slow_internet") for text in utterances[name]]

    def train(*more, **settings):
        project.import_files(write_csv(["text", "label"], [*rows, *more]))
        return project.train(**settings)

    return train


@pytest.fixture
def traffic(write_csv):
    """A file of these texts, unlike any other file."""
    weeks = itertools.count()
    return lambda texts: write_csv(["text", f"week{next(weeks)}"], [(text, "") for text in texts])


def texts_of(project, group):
    return [utterance.text for utterance in project.group_utterances(group.id)]


@pytest.mark.parametrize("kind", ["hybrid", "boostexter", "sct", "sct-set"])
def test_every_kind_of_model_shows_what_it_does_not_cover(project, trained, traffic, known, kind):
    trained(kind=kind)
    found = project.discover(traffic([*known, *PARCELS, *GREETINGS]))

    [group], [greetings] = project.groups(), project.groups(small_talk=True)
    assert "parcel" in group.name.lower()
    assert sorted(texts_of(project, group)) == sorted(PARCELS)
    assert sorted(texts_of(project, greetings)) == sorted(GREETINGS)
    assert {example.text for example in group.examples} <= set(PARCELS)
    assert group.share == len(PARCELS) / found.utterances
    assert (found.groups, found.grouped, found.small_talk) == (1, len(PARCELS), len(GREETINGS))
    assert sum(family.count for family in project.group_families(group.id)) == len(PARCELS)


def test_a_group_becomes_a_type_that_can_be_undone_and_learned(project, trained, traffic, known):
    trained()
    first = project.discover(traffic([*known, *PARCELS]))
    [group] = project.groups()
    assert (group.labelled, group.type) == (0, None)

    made = project.create_type(group.name, accept={"groups": [group.id]})
    assert (made.accepted, project.group(group.id).type) == (len(PARCELS), made.id)
    project.undo(made.change.revision)
    assert project.group(group.id).labelled == 0

    parcels = project.create_type("parcels").id
    stray = next(each for each in project.group_families(group.id) if "track" in each.text)
    project.label(parcels, accept={"groups": [group.id], "except_families": [stray.family]})
    assert project.group(group.id).labelled == len(PARCELS) - 1

    project.promote(project.train().version)
    again = project.discover()
    assert (again.version, again.imports, again.groups) == (2, first.imports, 0)
    assert project.discoveries() == [first, again]


def test_a_multi_label_model_counts_an_utterance_for_each_type(project, trained, traffic, known):
    both = ["I lost my card and my internet is slow", "slow broadband, and my card is missing"]
    assert trained(*[(text, "lost_card|slow_internet") for text in both]).multi_label
    found = project.discover(traffic([*known, *both, *PARCELS]))
    assert sorted(texts_of(project, project.groups()[0])) == sorted(PARCELS)
    routed = found.utterances - found.declined
    assert sum(trend.utterances for trend in project.trends()) == routed + len(both)


def test_each_look_takes_what_is_new_and_compares_it_with_the_last(
    project, trained, traffic, utterances
):
    trained()
    cards, internet = utterances["lost_card"][:7], utterances["slow_internet"]
    [monday, tuesday] = project.import_files(traffic(cards * 10), traffic(internet * 10))
    first = project.discover()
    assert [file.id for file in first.imports] == [monday.id, tuesday.id]
    assert [trend.change for trend in project.trends()] == [None, None]

    second = project.discover(traffic(cards * 30 + internet * 3))
    assert (second.earlier_imports, second.earlier_utterances) == (first.imports, 140)
    project.edit_type(project.types()[0].id, name="missing card")
    moves = {t.name: (t.change, t.earlier_share, t.utterances) for t in project.trends()}
    assert moves == {"missing card": ("rose", 0.5, 210), "slow_internet": ("fell", 0.5, 21)}

    project.discover(imports=[second.imports[0].id], earlier_imports=[monday.id])
    assert {t.name: t.earlier_share for t in project.trends()}["missing card"] == 1


@pytest.mark.parametrize("split", ["cross-validation", "80/20"])
def test_a_type_that_the_model_only_knows_by_heart_does_not_seem_to_fall(
    project, trained, traffic, utterances, split
):
    """The model routes every training row of `misc` to it, and hardly any new one."""
    rng = random.Random(0)
    words = ["".join(rng.choices("bcdfgklmnprstaeiou", k=7)) for _ in range(900)]
    misc = [" ".join(words[start : start + 3]) for start in range(0, len(words), 3)]
    usual = [(text, name) for name in ("lost_card", "slow_internet") for text in utterances[name]]
    version = trained(
        *usual * 9, *[(text, "misc") for text in misc[:150]], kind="boostexter", split=split
    )
    routed = [project.predict(half).items for half in (misc[:150], misc[150:])]
    by_heart, unseen = (sum(not answer.out_of_scope for answer in half) for half in routed)
    assert by_heart > 100 > 20 > unseen, version

    project.discover(traffic([text for text, _ in usual] * 10 + misc[150:]))
    assert [trend.change for trend in project.trends()] == [None] * 3


def test_new_rules_do_not_change_what_an_older_version_answers(project, trained, traffic, known):
    trained()
    before = project.discover(traffic([*known, *PARCELS]))
    [group] = project.groups()
    project.set_encoder("english")
    project.set_language("und")
    after = project.discover(imports=[before.imports[0].id])
    assert (after.declined, after.grouped) == (before.declined, before.grouped)
    assert sum(family.count for family in project.group_families(group.id)) == len(PARCELS)


def test_each_refusal_says_why(project, trained, traffic, write_csv):
    week = traffic(PARCELS)
    with pytest.raises(ConflictError, match="no model yet"):
        project.discover(week)
    assert project.details().utterances == 0
    trained()
    with pytest.raises(ConflictError, match="Nobody has looked"):
        project.discovery()
    with pytest.raises(ConflictError, match="appended since version 1 was trained"):
        project.discover()
    with pytest.raises(InvalidInputError, match="no file was given"):
        project.discover(text_column="text")
    with pytest.raises(InvalidInputError, match="either files or imports"):
        project.discover(week, imports=[1])
    with pytest.raises(InvalidInputError, match="both new and earlier"):
        project.discover(imports=[1], earlier_imports=[1])
    with pytest.raises(NotFoundError, match="no import 9"):
        project.discover(week, earlier_imports=[9])
    with pytest.raises(NotFoundError, match="no model version 9"):
        project.discover(week, version=9)
    with pytest.raises(NotFoundError, match="no group 9"):
        project.create_type("nothing", accept={"groups": [9]})

    first = project.discover(imports=[1])
    assert (first.earlier_imports, first.earlier_declined_share) == ([], None)
    with pytest.raises(ConflictError, match="appended since the last look"):
        project.discover()
    rows = [("a", "where is my parcel")]
    project.import_files(write_csv(["id", "text"], rows), id_column="id")
    with pytest.raises(ConflictError, match="added no utterance"):
        project.discover(write_csv(["id", "text"], rows * 2), id_column="id")


def test_the_commands_show_the_groups_and_adopt_one(project, trained, traffic, known, sayso):
    trained()
    shown = sayso("new-intents", traffic([*known, *PARCELS]), "--project", project.name)
    assert "Version 1 does not cover 8 of the 23 utterances" in shown
    assert "no type rose or fell" in shown
    last = json.loads(sayso("new-intents", "--last", "--json", "--project", project.name))
    [group] = last["groups"]
    assert group["name"] in shown

    adopt = ("adopt", group["id"], "--project", project.name)
    assert f"Created the type {group['name']}: 8 utterances" in sayso(*adopt)
    assert "Added to the type LOST_CARD" in sayso(*adopt, "--type", "LOST_CARD")
    assert len(project.types()) == 3
