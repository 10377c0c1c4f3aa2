import itertools
import re

import pytest
from playwright.sync_api import expect

from sayso_gateway.access.sessions import Member, open_session
from sayso_gateway.access.tokens import caller_of

LABELS = re.compile(r"/types/\d+/labels$")
MARKUP = "<img src=x onerror=alert(1)> بطاقتي ضاعت"


@pytest.fixture
def lost(project, write_csv):
    """A type with no example, among 42 utterances that are each a family."""
    things = ["card", "wallet", "phone", "passport", "key", "router", "laptop"]
    frames = ["I lost my {}", "my {} was stolen", "my {} is broken", "how much is a new {}"]
    frames += ["deliver the {} to my office", "does the {} have insurance"]
    texts = [frame.format(thing) for frame, thing in itertools.product(frames, things)]
    project.import_files(write_csv(["text"], [[text] for text in texts]))
    return project.create_type("Lost", "I lost my card").id


@pytest.fixture
def grow(project, lost):
    def grow(page):
        page.goto(f"/projects/{project.id}/grow/{lost}")
        expect(page.locator("#candidates tr")).to_have_count(10)
        return shown(page)

    return grow


@pytest.fixture
def judged(project, lost):
    return lambda: [{u.text for u in project.labelled(lost, verdict)} for verdict in (True, False)]


@pytest.fixture
def failed_requests(console_errors):
    yield
    console_errors[:] = [note for note in console_errors if "Failed to load resource" not in note]


def shown(page):
    return page.locator("#candidates bdi").all_text_contents()


def saved(page):
    expect(page.locator("#saving")).to_have_text("All labels saved")


def test_a_type_is_grown_from_a_sentence_until_nothing_is_left(page, project, lost, check_page):
    page.goto(f"/projects/{project.id}/grow")
    check_page(page)
    page.get_by_label("Name", exact=True).fill(MARKUP)
    page.get_by_label("A sentence").fill("my wallet was stolen")
    page.keyboard.press("Enter")
    expect(page.locator("#candidates bdi").first).to_have_text("my wallet was stolen")
    expect(page.get_by_role("heading", level=1)).to_have_text(MARKUP)
    seen = []
    while batch := shown(page):
        seen += batch
        *keys, last = ("y" if "stolen" in text else "n" for text in batch)
        page.keyboard.type("".join(keys))
        # A person is slower than the new ranking, which the next batch then comes from.
        expect(page.locator("#found")).to_have_text(str(sum("stolen" in t for t in seen[:-1])))
        page.keyboard.type(last)
        if len(seen) == 30:
            expect(page.locator("#best-of-the-rest")).to_be_visible()
            check_page(page)
    assert len(seen) == len(set(seen)) == 42
    saved(page)
    expect(page.locator("#found")).to_have_text("7")
    expect(page.locator("#dry")).to_be_visible()
    expect(page.locator("#interval")).to_contain_text("0 to 0")
    expect(page.locator("#waiting")).to_contain_text("Nothing is left")


def test_a_new_ranking_waits_for_the_next_batch_unless_it_is_asked_for(page, grow, project, lost):
    first = grow(page)
    page.keyboard.type("yyn")
    expect(page.locator("#found")).to_have_text("2")
    saved(page)
    assert shown(page) == first
    page.keyboard.press("3")
    doubtful = project.candidates(lost, strategy="uncertain").items
    expect(page.locator("#candidates bdi")).to_have_text([each.text for each in doubtful])
    assert "strategy=uncertain" in page.url


def test_undo_goes_back_through_batches_and_changed_minds(page, grow, judged):
    first = grow(page)
    page.keyboard.type("ykn")
    page.keyboard.type("a")
    second = shown(page)
    page.keyboard.type("zz")
    assert shown(page) == first
    saved(page)
    assert judged() == [{first[0]}, set()]
    page.keyboard.type("r")
    assert shown(page) == second


def test_labels_made_offline_survive_a_reload_and_arrive_in_order(
    page, grow, judged, project, failed_requests
):
    first = grow(page)
    page.context.set_offline(True)
    page.keyboard.type("nzyr")
    second = shown(page)
    page.keyboard.type("y")
    expect(page.locator("[data-saving]")).to_contain_text("Offline: 5 judgements kept")
    page.context.route(LABELS, lambda route: route.abort())
    page.context.set_offline(False)
    assert not set(grow(page)) & {*first, second[0]}
    expect(page.locator("#saving")).to_contain_text("Offline: 5 judgements")
    assert judged() == [set(), set()]
    page.goto(f"/projects/{project.id}/taxonomy")
    other_tab = page.context.new_page()
    other_tab.goto(f"/projects/{project.id}/grow")
    page.context.unroute(LABELS)
    saved(page)
    saved(other_tab)
    assert judged() == [{first[0], second[0]}, set(first[1:])]
    assert [each.kind for each in project.changes()][:5] == [*["label"] * 3, "undo", "label"]


def test_a_label_whose_reply_was_lost_is_not_applied_twice(
    page, grow, judged, project, lost, failed_requests
):
    def lose_the_reply(route):
        project.undo(route.fetch().json()["revision"])
        route.abort()

    grow(page)
    page.route(LABELS, lose_the_reply, times=1)
    page.keyboard.type("y")
    saved(page)
    assert judged() == [set(), set()]
    assert next(project.changes()).kind == "undo"


def test_labels_wait_for_their_own_author_to_sign_in_again(
    page, grow, judged, project, token, failed_requests
):
    def sign_in(name):
        code = open_session(Member(None, caller_of(token).team, name, "analyst"), is_link=True)
        page.request.get(f"/sign-in/link?code={code}", max_redirects=0)

    first = grow(page)
    page.context.clear_cookies()
    page.keyboard.type("y")
    expect(page.locator("#saving")).to_have_text("Sign in to save 1 judgement")
    sign_in("someone else")
    with page.context.new_page() as theirs:
        theirs.goto(f"/projects/{project.id}/grow")
        saved(theirs)
    assert judged() == [set(), set()]
    sign_in("analyst")
    saved(page)
    assert judged() == [{first[0]}, set()]
    assert next(project.changes()).author == "analyst"


def test_a_refused_label_is_shown_and_kept_until_it_can_be_saved(
    page, grow, judged, project, lost, check_page, failed_requests
):
    first = grow(page)
    deletion = project.delete_type(lost)
    page.keyboard.type("yn")
    expect(page.locator("[data-saving]")).to_contain_text("2 judgements not saved")
    page.goto(f"/projects/{project.id}/taxonomy")
    page.get_by_role("button", name="2 judgements not saved").click()
    expect(page.locator("#refused li").first).to_contain_text(first[0])
    expect(page.locator("#refused li").first).to_contain_text("merged or deleted")
    check_page(page)
    project.undo(deletion.revision)
    page.get_by_role("button", name="Discard").last.click()
    page.get_by_role("button", name="Try again").click()
    saved(page)
    assert judged() == [{first[0]}, set()]


def test_two_analysts_grow_one_type_and_an_undo_spares_the_other(open_page, grow, judged, project):
    one, other = open_page("first analyst"), open_page("second analyst")
    batch = grow(one)
    assert grow(other) == batch
    one.keyboard.type("a")
    saved(one)
    other.keyboard.type("yn")
    saved(other)
    one.keyboard.type("z")
    saved(one)
    assert judged() == [{batch[0]}, {batch[1]}]
    assert {each.author for each in project.changes()} >= {"first analyst", "second analyst"}
