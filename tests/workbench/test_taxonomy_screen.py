import pytest
from playwright.sync_api import expect

AWKWARD = '<i>"فقدت"</i> ' + "x" * 180


@pytest.fixture
def ids(project, calls_csv):
    project.import_files(calls_csv)
    return {each.name: each.id for each in project.types()}


@pytest.fixture
def taxonomy(project):
    return f"/projects/{project.id}/taxonomy"


def press(page, name):
    page.get_by_role("button", name=name, exact=True).first.click()


def agree(page, counts):
    expect(page.locator("#confirm")).to_be_visible()
    expect(page.locator("#confirm p")).to_contain_text(counts)
    press(page, "Go ahead")


def sizes(project):
    return {each.name: each.accepted for each in project.types()}


def test_a_type_is_created_renamed_and_nested_without_undoing_a_colleagues_edit(
    page, project, ids, taxonomy, check_page
):
    page.goto(taxonomy)
    page.keyboard.press("n")
    page.keyboard.type("Cards\n")
    expect(page.locator("#type-title")).to_have_text("Cards")
    page.get_by_role("link", name="lost_card").click()
    press(page, "Rename or move")
    project.edit_type(ids["lost_card"], description="Theirs")
    page.locator("#edit-type").get_by_label("Name").fill(AWKWARD)
    page.get_by_label("Nest it under").select_option(label="Cards")
    check_page(page)
    press(page, "Save")
    expect(page.locator("#types a")).to_have_text(["Cards", AWKWARD, "slow_internet", "thanks"])
    expect(page.locator(".description")).to_have_text("Theirs")
    check_page(page)
    page.get_by_label("Filter the types").fill("THEIRS")
    expect(page.locator("#types a")).to_have_text(["Cards", AWKWARD])
    press(page, "Allow several")
    agree(page, "No label changes")
    expect(page.locator("#multi-label")).to_have_text("Expect one")
    assert project.details().multi_label


def test_merging_splitting_and_deleting_are_counted_first(page, project, ids, taxonomy, check_page):
    page.goto(f"{taxonomy}?type={ids['lost_card']}")
    press(page, "Merge")
    page.get_by_label("Type to absorb").select_option(label="slow_internet")
    check_page(page)
    press(page, "Count the changes")
    agree(page, "7 utterances")
    expect(page.locator("#types a")).to_have_count(2)
    page.get_by_role("link", name="Split").click()
    page.get_by_label("with 8 utterances").fill("lost_card")
    page.get_by_label("with 7 utterances").fill("Slow")
    check_page(page)
    press(page, "Split into 2")
    agree(page, "7 utterances")
    expect(page.locator("#types a")).to_have_count(3)
    press(page, "Remove")
    expect(page.locator("#type tbody tr")).to_have_count(7)
    assert sizes(project) == {"lost_card": 7, "Slow": 7, "thanks": 6}
    press(page, "Delete")
    agree(page, "1 type and the labels of 7 utterances")
    expect(page.get_by_text("Deleted lost_card")).to_be_visible()
    expect(page.get_by_role("heading", name="That type is gone")).to_be_visible()
    page.keyboard.press("z")
    expect(page.locator("#type-title")).to_have_text("lost_card")


def test_history_undoes_only_the_rest_around_later_work_and_redoes(
    page, project, ids, taxonomy, check_page, console_errors
):
    mine = project.label(ids["thanks"], reject={"utterances": [1, 2, 3]}).revision
    project.label(ids["thanks"], accept={"utterances": [1]})
    page.goto(f"{taxonomy}/history")
    check_page(page)
    button = page.locator(f"#undo-{mine}")
    button.click()
    expect(page.locator("#confirm h2")).to_have_text("Undo only the rest?")
    agree(page, f"change {mine + 1} by tester")
    expect(button).to_have_text("Redo")
    assert (sizes(project)["thanks"], list(project.labelled(ids["thanks"], False))) == (7, [])
    button.click()
    agree(page, "2 utterances")
    expect(button).to_have_text("Undo")
    assert [each.id for each in project.labelled(ids["thanks"], False)] == [2, 3]
    assert "409" in console_errors.pop()


def test_later_clones_are_offered_their_familys_label(
    page, project, ids, taxonomy, write_csv, check_page
):
    project.import_files(write_csv(["text"], [["I lost my card"], ["internet speed is terrible"]]))
    page.goto(f"{taxonomy}/offers")
    check_page(page)
    press(page, "Accept")
    expect(page.locator("tbody tr")).to_have_count(1)
    press(page, "Accept all")
    agree(page, "1 utterance")
    expect(page.get_by_role("heading", name="No offers")).to_be_visible()
    assert sizes(project) == {"lost_card": 9, "slow_internet": 8, "thanks": 6}


def test_a_thousand_types_come_a_page_at_a_time(page, project, taxonomy, write_csv):
    project.import_files(write_csv(["text", "label"], [("hi", f"t{n:03}") for n in range(1000)]))
    chosen = next(each.id for each in project.types() if each.name == "t950")
    page.goto(f"{taxonomy}?type={chosen}")
    expect(page.locator("#types a.clamp")).to_have_count(100)
    expect(page.locator("#types [aria-current] a")).to_have_text("t950")
    page.get_by_role("link", name="Previous").click()
    expect(page.locator("#types a").first).to_have_text("t800")
    page.get_by_label("Filter the types").fill("t01")
    expect(page.locator("#types a")).to_have_count(10)
