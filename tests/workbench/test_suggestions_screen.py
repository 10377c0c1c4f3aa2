import itertools

from playwright.sync_api import expect

MARKUP = "<b>Lost</b> ضاعت"
FRAMES = {"I lost my {} card in the {}": MARKUP, "the {} router is slow in the {}": "Slow"}
COLOURS = ["blue", "green", "red", "gold", "black"]
PLACES = ["kitchen", "garden", "office", "garage", "hall", "attic", "shop", "cellar"]
LABEL_OF = {
    frame.format(*words): label
    for frame, label in FRAMES.items()
    for words in itertools.product(COLOURS, PLACES)
}


def row(page, text):
    return page.get_by_role("radiogroup", name=text, exact=True)


def shown(page):
    page.wait_for_load_state()
    return page.locator(".suggestion p bdi").all_text_contents()


def test_a_corpus_is_labelled_by_answers_a_spot_check_and_one_click(
    page, project, write_csv, check_page
):
    address = f"/projects/{project.id}/suggestions"
    page.goto(address)
    expect(page.get_by_text("Nothing to label yet")).to_be_visible()
    project.import_files(write_csv(["text"], [[text] for text in LABEL_OF]))
    page.goto(address)

    for label, text in {LABEL_OF[text]: text for text in shown(page)}.items():
        row(page, text).get_by_label("Other…").click()
        page.keyboard.type(f"{label}\n")
    assert project.types() == []  # Enter only ended the name
    page.keyboard.press("s")
    expect(page.locator("#progress")).to_have_text("2 of 80 labelled")
    check_page(page)

    page.get_by_label("Goal").fill("50")
    page.keyboard.press("Enter")
    expect(page.get_by_role("button", name="Accept the 38 surest")).to_be_visible()
    page.get_by_role("link", name="Spot check").click()
    page.wait_for_url("**pick=sample*")
    refused, *others = shown(page)
    for text in others:
        expect(row(page, text).get_by_label(LABEL_OF[text])).to_be_checked()
    row(page, refused).get_by_label("Not these").click()
    page.get_by_role("button", name="Save").click()
    expect(page.locator("#tally")).to_have_text("19 of 20 suggestions right: 95.0%")

    page.get_by_role("button", name="Accept the 19 surest").click()
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_text("The goal is reached")).to_be_visible()
    given = {u.text: each.name for each in project.types() for u in project.labelled(each.id)}
    assert (len(given), refused in given) == (40, False)
    assert given.items() <= LABEL_OF.items()
