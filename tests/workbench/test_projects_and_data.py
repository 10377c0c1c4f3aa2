from playwright.sync_api import expect

from sayso_core.jobs import queue
from sayso_gateway.workbench.projects import LANGUAGES
from sayso_reducer import languages

DROP = """text => {
    const dataTransfer = new DataTransfer();
    dataTransfer.items.add(new File([text], "calls.csv"));
    document.body.dispatchEvent(new DragEvent("drop", { dataTransfer, bubbles: true }));
}"""


def test_a_newcomer_goes_from_an_ambiguous_file_to_the_overview(
    page, check_page, client, write_csv, utterances
):
    texts = [*utterances["lost_card"], "<img src=x> שלום " + "long" * 500]
    rows = [
        row
        for text in texts
        for row in [(text, "this was noted by someone", "X"), ("one moment please", "a b c d", "Y")]
    ]
    page.goto("/")
    check_page(page)
    with page.expect_file_chooser() as chooser:
        page.keyboard.press("n")
    chooser.value.set_files(write_csv(["text", "text", "desk"], rows))

    expect(page.get_by_role("alert")).to_contain_text("Which column holds what customers said?")
    expect(page.get_by_role("button", name="Import")).to_be_disabled()
    page.get_by_label("Project name").fill("Cards")
    page.get_by_label("Language").select_option("German")
    page.get_by_label("What customers said").select_option("text")
    expect(page.get_by_text("18 utterances to analyse")).to_be_visible()
    page.get_by_label("Keep only").select_option("desk")
    page.get_by_role("checkbox", name="X").check()
    expect(page.get_by_text("9 utterances to analyse, 9 not the customer")).to_be_visible()
    check_page(page)

    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="What people ask for")).to_be_visible()
    details = client.project("Cards").details()
    assert (details.utterances, details.language) == (9, "de")


def test_a_dropped_file_that_fails_late_can_be_corrected(page, project):
    page.goto("/")
    page.evaluate(DROP, "id,text\n" + "1,my card is lost\n" * 2500 + "2,too,many\n")
    expect(page.get_by_label("Project name")).to_have_value("calls (2)")
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The last run stopped")).to_contain_text("Row 2,502")
    expect(page.get_by_label("What customers said")).to_have_value("text")


def test_progress_outlives_a_reload_and_can_be_cancelled(page, check_page, scope):
    queue.submit(scope, "reduce", after=[queue.submit(scope, "which no worker takes")])
    page.goto(f"/projects/{scope.project}")
    page.reload()
    expect(page.get_by_role("progressbar", name="Progress")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="Cancel").click()
    expect(page.get_by_text("The last run was cancelled")).to_be_visible()


def test_the_data_page_lists_files(page, check_page, project, write_csv):
    project.import_files(write_csv(["id", "text"], [(1, "my card is lost"), (2, "")]))
    page.goto(f"/projects/{project.id}/data")
    expect(page.get_by_role("row", name="calls1.csv")).to_contain_text("1 · no text")
    check_page(page)


def test_every_offered_language_is_known():
    assert LANGUAGES.keys() <= languages.LANGUAGES
