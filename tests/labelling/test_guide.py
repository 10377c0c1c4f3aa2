import pytest

from sayso_core.database import transaction
from sayso_core.errors import ConflictError, ForbiddenError, NotFoundError

CARDS = {
    "card_lost": [
        "I have lost my card",
        "my card is lost somewhere",
        "I lost the card on the bus",
        "lost card, please help",
        "my name is Maria Jones and I lost my card, call 415 555 0132",
    ],
    "card_stolen": [
        "my card was stolen",
        "somebody has stolen my card",
        "the card got stolen on the bus",
        "stolen card, please help",
    ],
    "opening_hours": ["when do you open", "are you open on sunday", "what are the opening hours"],
}


@pytest.fixture
def cards(project, write_csv):
    """Utterances 1 to 5, 6 to 9 and 10 to 12 have a type each. 13 has none yet."""
    rows = [(text, label) for label, texts in CARDS.items() for text in texts]
    project.import_files(write_csv(["text", "label"], [*rows, ("I lost my PIN for the card", "")]))
    return [each.id for each in project.types()]


def entries(guide):
    return {entry.name: entry for entry in guide.entries}


def shown(entry):
    return {example.utterance for example in entry.typical + entry.varied + entry.cases}


def test_a_draft_needs_no_model_and_rests_on_labels_vectors_and_rejections(project, cards):
    lost, stolen, _ = cards
    project.label(lost, reject={"utterances": [13, 6]})
    guide = project.draft_guide()
    entry = entries(guide)["card_lost"]
    assert entry.share == next(r.share for r in project.traffic().reasons if r.id == lost)
    assert entry.typical
    assert shown(entry) <= {1, 2, 3, 4, 5}
    assert "lost" in entry.words
    assert 13 in [miss.utterance for miss in entry.near_misses]
    assert {miss.utterance for miss in entry.near_misses} <= {6, 7, 8, 9, 13}

    [contrast] = entry.contrasts
    assert (contrast.type, contrast.evidence.rejections, contrast.evidence.model) == (stolen, 1, 0)
    assert (contrast.words[0], contrast.rival_words[0]) == ("lost", "stolen")
    assert "card" not in contrast.words + contrast.rival_words
    assert (contrast.example.types, contrast.rival_example.types) == (
        ["card_lost"],
        ["card_stolen"],
    )
    assert entries(guide)["opening_hours"].contrasts == []
    assert project.draft_guide().entries == guide.entries


def test_shares_are_counted_where_every_utterance_has_been_judged(project, calls_csv):
    project.import_files(calls_csv)
    assert [entry.share for entry in project.draft_guide().entries] == [8 / 21, 7 / 21, 6 / 21]


def test_a_models_mistakes_and_labellers_splits_are_evidence(project, cards, member, write_csv):
    lost, stolen, hours = cards
    strays = [("thieves have stolen my card", "card_lost"), ("stolen card!!! help", "card_lost")]
    project.import_files(write_csv(["text", "label"], strays))
    project.train()
    project.evaluate()
    project.publish_guide()
    project.plan_batch(which="all", size=2, overlap=2)
    for labeller, type_id in [(member("ana"), lost), (member("bo"), hours)]:
        for item in labeller.take().items:
            labeller.answer(item.utterance, [type_id])

    entry = entries(project.draft_guide())["card_lost"]
    evidence = {contrast.type: contrast.evidence for contrast in entry.contrasts}
    assert evidence[stolen].model > 0
    assert evidence[hours].labellers == 2
    assert not shown(entry) & {14, 15}


def test_edits_outlive_a_new_draft_a_rename_a_merge_and_a_deletion(project, cards):
    lost, stolen, hours = cards
    hidden = entries(project.draft_guide())["card_lost"].typical[0].utterance
    project.hide_example(hidden)
    project.write_introduction("Read it all.")
    project.write_guidance(lost, "Mislaid.")
    project.write_guidance(stolen, "Taken.")
    project.write_contrast(hours, stolen, "Times are never thefts.")
    project.write_contrast(lost, stolen, hidden=True)
    project.add_example(7, "A thief is named.", near_miss_of=[hours])
    project.edit_type(lost, name="missing")

    def edited(guide):
        return {
            entry.name: (
                entry.guidance,
                {contrast.name: contrast.advice for contrast in entry.contrasts},
                [each.utterance for each in entry.cases + entry.near_misses if each.note],
            )
            for entry in guide.entries
        }

    guide = project.draft_guide()
    assert guide.introduction == "Read it all."
    assert f'"utterance":{hidden},' not in guide.model_dump_json()
    assert (first := edited(guide)) == {
        "missing": ("Mislaid.", {}, []),
        "card_stolen": ("Taken.", {"opening_hours": "Times are never thefts."}, [7]),
        "opening_hours": ("", {"card_stolen": "Times are never thefts."}, [7]),
    }

    merge = project.merge_types(lost, [stolen])
    merged = project.guide("draft")
    assert edited(merged) == {
        "missing": ("Mislaid.\n\nTaken.", {"opening_hours": "Times are never thefts."}, [7]),
        "opening_hours": ("", {"missing": "Times are never thefts."}, [7]),
    }
    assert sum(e.share for e in merged.entries) == pytest.approx(
        sum(e.share for e in guide.entries)
    )
    assert entries(merged)["missing"].near_misses == []
    project.write_guidance(lost, "Gone.")
    assert entries(project.guide("draft"))["missing"].guidance == "Gone."
    project.undo(merge.revision)
    project.write_guidance(lost, "Mislaid.")
    assert edited(project.guide("draft")) == first

    deletion = project.delete_type(stolen)
    assert edited(project.draft_guide())["opening_hours"] == ("", {}, [])
    project.undo(deletion.revision)
    assert edited(project.draft_guide()) == first


def test_an_example_leaves_the_draft_with_its_label(project, cards):
    lost, _, hours = cards
    first = entries(project.draft_guide())["card_lost"].typical[0].utterance
    project.label(lost, clear={"utterances": [first]})
    assert f'"utterance":{first},' not in project.guide("draft").model_dump_json()
    with pytest.raises(ConflictError, match=f"Label utterance {first}"):
        project.add_example(first)
    with pytest.raises(ConflictError, match="no near miss"):
        project.add_example(10, near_miss_of=[hours])
    with pytest.raises(NotFoundError):
        project.hide_example(99)


def test_an_edit_of_stale_text_is_refused(project, cards, http):
    project.write_introduction("One.\r\nTwo.")
    path = f"/v1/projects/{project.id}/guide/draft/introduction"
    assert http.put(path, json={"text": "Mine.", "was": ""}).status_code == 409
    assert http.put(path, json={"text": "Mine.", "was": "One.\nTwo."}).status_code == 204


def test_a_published_version_changes_only_by_erasure(project, cards, scope, http):
    lost, stolen, _ = cards
    project.add_example(5, "Ask for Maria on 415 555 0199.")
    project.draft_guide()
    assert project.publish_guide(title="Cards", note="The first.").version == 1
    path = f"/v1/projects/{project.id}/guide"

    def read():
        return [http.get(f"{path}{kind}?version=1").text for kind in ("", ".html", ".md")]

    before = read()
    project.write_guidance(lost, "New.")
    project.merge_types(lost, [stolen], name="gone")
    project.draft_guide()
    assert project.publish_guide().title == "Cards"
    assert [each.version for each in project.guide_versions()] == [2, 1]
    assert list(entries(project.guide())) == ["gone", "opening_hours"]
    assert read() == before

    with transaction(scope) as db:
        for table in ("guides", "guide_entries", "guide_quotes", "guide_notes", "guide_choices"):
            assert not db.value(f"SELECT count(*) FROM {table} r WHERE r::text ~ 'bus|sunday'")
        db.execute("DELETE FROM utterances WHERE id = 5")
    assert all("and I lost my card, call" in text for text in before)
    assert not any("call" in text or "Ask for" in text for text in read())


def test_personal_details_are_masked_unless_a_reader_of_the_project_asks(
    project, cards, member, tmp_path
):
    project.add_example(5)
    project.write_guidance(cards[0], "As when jo@example.org wrote.")
    project.publish_guide()
    labeller = member("ana")
    for name in ("guide.html", "guide.md"):
        labeller.save_guide(tmp_path / name)
        masked = (tmp_path / name).read_text()
        project.save_guide(tmp_path / name, mask=False)
        for detail in ("Maria Jones", "0132", "example.org"):
            assert detail in (tmp_path / name).read_text()
            assert detail not in masked
    with pytest.raises(ForbiddenError, match="only read the guide masked"):
        labeller.guide(mask=False)


def test_there_is_nothing_to_draft_or_publish_without_types(project):
    with pytest.raises(ConflictError, match="nothing to draft"):
        project.draft_guide()
    with pytest.raises(ConflictError, match="no types"):
        project.publish_guide()
    with pytest.raises(NotFoundError, match="No guide"):
        project.guide()
