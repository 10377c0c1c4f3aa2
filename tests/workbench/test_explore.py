import itertools
import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from playwright.sync_api import expect

from sayso_gateway.workbench.treemap import squarify

AWKWARD = "<b>بطاقتي</b> <script>alert(1)</script> " + "x" * 2000
FOUR_STEPS_FINER = """slider => [1, 2, 3, 4].forEach(() => {
    slider.stepDown();
    slider.dispatchEvent(new Event("change", { bubbles: true }));
})"""


@pytest.fixture
def explore(project, write_csv, utterances):
    texts = [text for texts in utterances.values() for text in texts]
    rows = [(text, "chat" if number % 2 else "phone") for number, text in enumerate(texts)]
    project.import_files(write_csv(["text", "channel"], rows))
    return f"/projects/{project.id}/explore"


@given(st.lists(st.integers(1, 10**6), min_size=1, max_size=25))
@settings(derandomize=True, deadline=None, max_examples=50)
def test_tiles_have_their_share_of_the_frame_and_do_not_overlap(sizes):
    tiles = squarify(sizes, 400, 100)
    shares = [tile.width * tile.height / 40_000 for tile in tiles]
    assert shares == pytest.approx([size / sum(sizes) for size in sizes])
    assert all(t.x + t.width < 400.001 and t.y + t.height < 100.001 for t in tiles)
    for a, b in itertools.combinations(tiles, 2):
        across = min(a.x + a.width, b.x + b.width) - max(a.x, b.x)
        down = min(a.y + a.height, b.y + b.height) - max(a.y, b.y)
        assert min(across, down) < 1e-6


def test_clusters_are_found_set_aside_recut_and_brought_up_to_date(
    page, project, explore, write_csv, check_page
):
    page.goto(explore)
    page.get_by_role("button", name="Find the clusters").click()
    rows = page.locator(".clusters tbody tr")
    expect(rows).to_have_count(2)
    expect(page.locator(".treemap a")).to_have_count(2)
    check_page(page)
    rows.first.get_by_role("button", name="Set aside").click()
    expect(rows).to_have_count(1)
    page.get_by_role("link", name="Small talk").click()
    expect(rows).to_have_count(2)
    rows.first.get_by_role("button", name="Not small talk").click()
    expect(rows).to_have_count(1)

    page.get_by_role("slider").fill("-1")
    expect(page.get_by_role("slider")).to_have_attribute("value", "-1.0")
    assert project.clustering().settings.threshold == 0.5
    page.get_by_role("slider").evaluate(FOUR_STEPS_FINER)
    expect(page.get_by_role("slider")).to_have_attribute("value", "-2.0")
    page.get_by_role("button", name="Advanced…").click()
    page.get_by_label("By shared words").check()
    check_page(page)
    page.get_by_role("button", name="Cluster", exact=True).click()
    expect(page.locator(".toolbar .badge").last).to_have_text("By shared words")

    project.import_files(write_csv(["text"], [["where is my parcel"]]))
    page.reload()
    expect(page.locator(".behind")).to_contain_text("1 newer utterance")
    page.get_by_role("button", name="Cluster again").click()
    expect(page.locator(".behind")).to_have_count(0)
    assert project.clustering().settings.method == "lexical"


def test_several_clusters_become_a_type_without_their_strays(
    page, project, explore, utterances, check_page
):
    project.cluster()
    page.goto(explore)
    for box in page.locator(".clusters input").all():
        box.check()
    page.keyboard.press("t")
    page.get_by_label("my card has gone missing").uncheck()
    page.get_by_role("navigation", name="Chosen clusters").get_by_role("link").last.click()
    page.get_by_label("internet speed is terrible").uncheck()
    expect(page.locator("#exceptions")).to_contain_text("2 families left out")
    check_page(page)
    page.get_by_label("New or existing type").fill("Trouble")
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"/grow/\d+"))
    [trouble] = project.types()
    expected = {*utterances["lost_card"], *utterances["slow_internet"]}
    strays = {"my card has gone missing", "internet speed is terrible"}
    assert {each.text for each in project.labelled(trouble.id)} == expected - strays
    page.goto(explore)
    expect(page.locator(".clusters .progress").first).to_contain_text("87% Trouble")


def test_a_filtered_search_and_a_related_family_join_an_existing_type(page, project, explore):
    slow = project.create_type("Slow")
    page.goto(explore)
    page.get_by_role("searchbox").fill("broadband")
    page.get_by_text("Filters").click()
    page.get_by_label("Column").select_option("channel")
    page.get_by_label("Has the value").fill("phone")
    page.keyboard.press("Enter")
    expect(page.locator(".families input:checked")).to_have_count(2)
    page.get_by_label("my internet is very slow").check()
    page.get_by_label("New or existing type").fill("slow")
    page.get_by_role("button", name="Add to this type").click()
    page.wait_for_url(re.compile(rf"/grow/{slow.id}"))
    assert [each.text for each in project.labelled(slow.id)] == [
        "my internet is very slow",
        "why is my broadband so slow",
        "the broadband speed is much too slow",
    ]


def test_a_clone_opens_in_its_call_as_plain_text(page, project, write_csv, check_page):
    page.goto(f"/projects/{project.id}/explore?q=card")
    expect(page.get_by_role("link", name="Import a file")).to_be_visible()
    turns = [("a", "agent", "How can I help?"), ("a", "customer", AWKWARD)]
    turns += [("b", "customer", "hello"), ("a", "customer", "I lost my card")]
    project.import_files(write_csv(["conversation_id", "speaker", "text"], turns))
    page.reload()
    check_page(page)
    page.locator(".families a").first.click()
    check_page(page)
    page.get_by_role("link", name="Open its call").click()
    expect(page.locator(".turns p")).to_have_text(["How can I help?", AWKWARD, "I lost my card"])
    expect(page.locator("#turn")).to_contain_text("I lost my card")
    check_page(page)
