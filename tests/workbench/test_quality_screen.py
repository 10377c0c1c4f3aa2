import pytest
from playwright.sync_api import expect

ODD = "<b>my internet</b> is very slow שלום " + "x" * 1900


@pytest.fixture
def trained(project, calls_csv, write_csv):
    """With one wrong label, which two utterances have."""
    wrong = [["my internet is so slow today", "lost_card"]] * 2
    project.import_files(calls_csv, write_csv(["text", "label"], [*wrong, [ODD, "slow_internet"]]))
    project.train()
    return project


def accepted(project):
    return {each.name: each.accepted for each in project.types()}


def test_a_label_is_fixed_from_the_log_by_keyboard_and_undone(page, trained, check_page):
    page.goto(f"/projects/{trained.id}/quality")
    expect(page.get_by_role("rowheader").first).to_contain_text("lost_card")
    expect(page.get_by_text("Accuracy on traffic")).to_have_count(0)
    check_page(page)
    page.keyboard.press("5")
    expect(page.get_by_text("<b>my internet</b>")).to_be_visible()
    row = page.get_by_role("row").filter(has_text="so slow today")
    row.get_by_role("button", name="Fix label").click()
    check_page(page)
    page.keyboard.type("slow\n")
    expect(row).to_contain_text("now slow_internet")
    expect(page.get_by_role("button", name="Train again")).to_be_visible()
    assert accepted(trained) == {"lost_card": 8, "slow_internet": 10, "thanks": 6}
    page.keyboard.press("z")
    expect(row).not_to_contain_text("now slow_internet")
    assert accepted(trained)["lost_card"] == 10

    page.get_by_role("link", name="Doubtful labels").click()
    row.get_by_role("button", name="Take suggestion").click()
    expect(row).to_contain_text("now slow_internet")
    check_page(page)


def test_two_types_are_merged_and_the_old_test_still_reads(page, trained, check_page):
    page.goto(f"/projects/{trained.id}/quality?view=confusions")
    pair = page.locator("section.card").filter(has_text="so slow today").first
    pair.get_by_role("button", name="Merge…").click()
    pair.get_by_label("Name of the merged type").fill("trouble")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Go ahead").click()
    expect(pair.get_by_role("heading")).to_contain_text("merged into trouble")
    assert accepted(trained) == {"trouble": 18, "thanks": 6}
    check_page(page)

    trained.delete_type(next(each.id for each in trained.types() if each.name == "thanks"))
    for view in ("advice", "suspects", "log", "confusions", "types"):
        assert page.goto(f"/projects/{trained.id}/quality?view={view}").ok
    expect(page.get_by_role("rowheader", name="thanks")).to_contain_text("deleted")


def test_an_audit_is_answered_blind_and_scored(page, project, calls_csv, utterances, check_page):
    project.import_files(calls_csv)
    page.goto(f"/projects/{project.id}/quality")
    page.get_by_role("button", name="Train a model").click()
    page.get_by_role("link", name="Audit", exact=True).click()
    page.get_by_label("Utterances to draw").fill("3")
    page.get_by_role("button", name="Draw a sample").click()
    expect(page.get_by_text("0 of 3 answered")).to_be_visible()
    check_page(page)
    page.keyboard.press("Enter")  # with nothing typed, it answers nothing
    page.keyboard.type("none\n")
    page.keyboard.press("Alt+ArrowUp")
    for _ in range(3):
        text = page.locator("#audit-text").inner_text()
        page.keyboard.type(next(name for name, texts in utterances.items() if text in texts) + "\n")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Train without the sample").click()
    expect(page.get_by_text("Accuracy on traffic")).to_be_visible()
    expect(page.get_by_text("of 3 answers right")).to_be_visible()
    assert accepted(project) == {name: len(texts) for name, texts in utterances.items()}
    check_page(page)
