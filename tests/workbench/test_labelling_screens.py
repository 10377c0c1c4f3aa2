import pytest
from playwright.sync_api import expect

from sayso_core.database import transaction


@pytest.fixture
def ids(project, calls_csv, write_csv):
    unlabelled = [["pages load at a crawl"], ["<b>cheers</b> for that"], ["is it raining"]]
    project.import_files(calls_csv, write_csv(["text"], unlabelled))
    return {each.name: each.id for each in project.types()}


def edit(page, title, text):
    page.get_by_role("button", name=f"Edit: {title}").click()
    page.get_by_role("dialog").get_by_role("textbox").fill(text)
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    expect(page.locator("main p").get_by_text(text)).to_be_visible()


def choose(page, name):
    page.keyboard.type(name)
    page.keyboard.press("Enter")


def saved(page):
    expect(page.locator("#saving")).to_have_text("All labels saved")


def test_an_analyst_drafts_edits_and_publishes_the_guide(page, project, ids, check_page):
    page.goto(f"/projects/{project.id}/guide")
    page.get_by_role("button", name="Draft the guide").click()
    expect(page.get_by_role("button", name="Draft again")).to_be_enabled()
    edit(page, "Introduction", "Read <i>all</i> of it.")
    check_page(page)

    page.get_by_role("link", name="lost_card").click()
    edit(page, "Description", "A card is gone.")
    edit(page, "Guidance", "Theft counts.")
    hidden = page.locator("#typical bdi").first.inner_text()
    page.locator("#typical").get_by_role("button", name="Hide").first.click()
    expect(page.get_by_text(hidden, exact=True)).to_have_count(0)
    page.get_by_label("Words to find").fill("YESTERDAY")
    page.keyboard.press("Enter")
    page.get_by_role("button", name="Add as a case").click()
    edit(page, "Why it is labelled so", "A doubt is enough.")
    page.get_by_role("button", name="Add a type").click()
    page.get_by_label("The other type").select_option(label="thanks")
    page.get_by_label("How to tell them apart").fill("Thanks ask for nothing.")
    page.get_by_role("dialog").get_by_role("button", name="Save").click()
    page.get_by_role("button", name="Leave out").click()
    page.get_by_role("button", name="Put back").click()
    expect(page.get_by_role("button", name="Leave out")).to_be_visible()
    check_page(page)

    page.get_by_role("button", name="Publish…").click()
    page.get_by_role("dialog").get_by_role("button", name="Publish").click()
    page.goto(page.get_by_role("link", name="Read or print").get_attribute("href"))
    for text in ("Read <i>all</i>", "is gone", "Theft counts", "A doubt is", "ask for nothing"):
        expect(page.locator("main")).to_contain_text(text)
    check_page(page)


def test_labellers_answer_by_keyboard_and_an_analyst_settles(
    page, open_page, project, ids, check_page
):
    project.write_guidance(ids["slow_internet"], "Speed, not outages.")
    project.publish_guide()
    page.goto(f"/projects/{project.id}/labelling")
    page.get_by_label("Items to share").select_option(label="All")
    page.get_by_role("button", name="Put them in the queue").click()
    expect(page.get_by_text("0 of 6 answers")).to_be_visible()
    first, second, third = project.batch_items(1)

    ana = open_page("ana", "labeller")
    ana.goto(f"/projects/{project.id}/queue")
    expect(ana.locator("#queue-text")).to_have_text(first.text)
    ana.keyboard.type("slow")
    expect(ana.locator("#guide")).to_contain_text("Speed, not outages.")
    check_page(ana)
    ana.keyboard.press("Enter")
    choose(ana, "lost")
    expect(ana.locator("#queue-text")).to_have_text(third.text)
    saved(ana)
    ana.reload()
    expect(ana.locator("#queue-text")).to_have_text(third.text)
    ana.keyboard.press("Alt+ArrowUp")
    expect(ana.locator("#queue-earlier")).to_have_text("You answered: lost_card")
    choose(ana, "thanks")
    ana.keyboard.press("Alt+KeyU")
    expect(ana.locator("#queue-text")).to_contain_text("Nothing is waiting")
    saved(ana)
    for item in project.take().items:
        project.answer(item.utterance, [ids["slow_internet"]])
    assert [
        answer.types
        for item in project.batch_items(1)
        for answer in item.answers
        if answer.labeller == "ana"
    ] == [[ids["slow_internet"]], [ids["thanks"]], None]

    page.reload()
    check_page(page)
    page.get_by_role("button", name="Settle 1 agreed item").click()
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_role("link", name="Settled 1")).to_be_visible()
    page.get_by_role("button", name="thanks", exact=True).click()
    expect(page.get_by_role("link", name="Settled 2")).to_be_visible()
    page.keyboard.press("d")
    page.get_by_label("say why").fill("Nobody asks us that.")
    page.get_by_label("It is", exact=True).fill("none")
    page.keyboard.press("Enter")
    expect(page.get_by_text("Nothing is disputed")).to_be_visible()
    assert [case.utterance for case in project.guide("draft").of_no_type] == [third.utterance]
    assert second.utterance in [each.id for each in project.labelled(ids["thanks"])]

    for path in ("/batches/1?view=agreement", "/agreement"):
        page.goto(f"/projects/{project.id}/labelling{path}")
        expect(page.get_by_role("row", name="ana")).to_contain_text("0.000")
    check_page(page)
    page.get_by_role("link", name="Batches").click()
    check_page(page)


def test_the_queue_outlasts_an_outage_and_follows_lost_leases_and_new_guides(
    open_page, project, ids, scope, http, console_errors
):
    http.patch(f"/v1/projects/{project.id}", json={"multi_label": True})
    project.publish_guide()
    project.plan_batch()
    first, second, third = project.batch_items(1)
    ana = open_page("ana", "labeller")
    ana.goto(f"/projects/{project.id}/queue")
    expect(ana.locator("#queue-text")).to_have_text(first.text)
    ana.context.set_offline(True)
    choose(ana, "thanks")
    choose(ana, "lost")
    ana.keyboard.press("Enter")
    expect(ana.locator("#queue-text")).to_have_text(second.text)
    expect(ana.locator("#saving")).to_contain_text("Offline")
    ana.context.set_offline(False)
    saved(ana)
    [item] = project.batch_items(1, "agreed")
    assert item.answers[0].types == [ids["lost_card"], ids["thanks"]]

    with transaction(scope) as db:
        db.execute("UPDATE seats SET labeller = 'bo' WHERE position = 2")
    ana.evaluate("dispatchEvent(new Event('focus'))")
    expect(ana.locator("#queue-text")).to_have_text(third.text)
    project.create_type("weather")
    project.publish_guide()
    ana.keyboard.press("Alt+KeyN")
    expect(ana.locator("option", has_text="weather")).to_be_attached()
    saved(ana)
    assert project.batch(1).agreed == 2
    console_errors[:] = [error for error in console_errors if "DISCONNECTED" not in error]
