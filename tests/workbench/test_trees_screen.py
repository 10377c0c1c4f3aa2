import json
from pathlib import Path

from playwright.sync_api import expect

SENTENCES = Path(__file__).parents[2] / "examples/flights/sentences.jsonl"


def test_trees_are_grown_walked_and_followed_to_a_frame(page, project, check_page):
    project.import_files(SENTENCES)
    project.update(multi_label=False)
    page.goto(f"/projects/{project.id}/trees/spans")
    page.get_by_role("button", name="Start grammars from spans").click()
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_text("now have grammars")).to_be_visible()
    page.get_by_role("link", name="Metarules").click()
    page.locator("[data-field=distinct_roles] input").fill("origin.city, destination.city")
    check_page(page)
    page.get_by_role("button", name="Save the metarules").click()
    expect(page.get_by_text("Saved. Grow trees")).to_be_visible()
    assert project.metarules().distinct_roles == (("origin.city", "destination.city"),)

    page.get_by_role("link", name="Trees and their rules").click()
    page.get_by_role("button", name="Grow trees").click()
    page.get_by_label("Also grow the matcher").check()
    page.get_by_role("button", name="Start").click()
    page.get_by_role("treeitem").first.focus()
    for key in ("+", "End", "Enter"):
        page.keyboard.press(key)
    last = project.outline(1).branches[-1]
    expect(page.locator(".examples")).to_contain_text(project.rule(1, last.leaf).examples[0].text)
    assert page.url.endswith(f"leaf={last.leaf}")

    page.get_by_label("The sentence before").fill("I need a flight from Boston to Chicago")
    page.get_by_label("A sentence to try").fill("what about to Lisbon")
    page.keyboard.press("Enter")
    expect(page.locator("#sentence pre")).to_contain_text("origin.city=boston")
    expect(page.get_by_role("treeitem", selected=True)).to_be_visible()
    check_page(page)
    page.get_by_label("A sentence to try").fill("I need a flight from Boston to Boston")
    page.keyboard.press("Enter")
    expect(page.locator("#sentence pre")).to_contain_text("NO ANSWER")

    page.get_by_role("link", name="See the matcher's trees").click()
    with page.expect_download() as download:
        page.get_by_role("link", name="JSON").click()
    titles = [tree["title"] for tree in json.loads(download.value.path().read_text())["trees"]]
    expect(page.get_by_role("combobox", name="Tree").locator("option")).to_have_text(titles)


def test_spans_are_marked_in_code_points_by_key_and_mouse(page, project, write_csv, check_page):
    text = "👍👍 <b>\r\nfrom New York to Oslo"
    project.import_files(write_csv(["text"], [[text]]))
    [stored] = project.utterances()

    def marks():
        [each] = project.annotations()
        return {stored.text[s.start : s.end]: s.role for s in each.spans}, each.dependent

    page.goto(f"/projects/{project.id}/trees/spans")
    page.locator(".markable").focus()
    for key in ["ArrowRight"] * 7 + ["Shift+ArrowRight", "Enter"]:
        page.keyboard.press(key)
    check_page(page)
    page.keyboard.type("origin.city\n")
    expect(page.locator("mark")).to_have_text("New York")
    page.keyboard.press("d")
    expect(page.get_by_role("button", name="D: depends")).to_have_attribute("aria-pressed", "true")

    first, last = (page.get_by_text(word, exact=True).bounding_box() for word in ("to", "Oslo"))
    page.mouse.move(first["x"] + 1, first["y"] + 5)
    page.mouse.down()
    page.mouse.move(last["x"] + last["width"] / 2, last["y"] + 5)
    page.mouse.up()
    page.keyboard.type("way\n")
    expect(page.locator("mark")).to_have_count(2)
    assert marks() == ({"New York": "origin.city", "to Oslo": "way"}, True)
    check_page(page)
    page.keyboard.press("Delete")
    expect(page.locator("mark")).to_have_count(1)
    assert marks() == ({"New York": "origin.city"}, True)


def test_a_form_is_shown_only_once_its_script_can_save_it(page, project):
    held = []
    page.route("**/metarules.js", lambda route: held.append(route))
    with page.expect_request("**/metarules.js"):
        page.goto(f"/projects/{project.id}/trees/metarules", wait_until="commit")
    expect(page.get_by_role("link", name="Overview")).to_be_visible()
    expect(page.get_by_label("Roles with one value")).to_be_hidden()
    held[0].continue_()
    page.get_by_label("Roles with one value").fill("origin")
    expect(page.get_by_text("not saved yet")).to_be_visible()
    page.get_by_role("button", name="Save the metarules").click()
    expect(page.get_by_text("Saved. Grow trees")).to_be_visible()
    assert project.metarules().single_roles == ("origin",)
