import openpyxl
from playwright.sync_api import expect


def test_the_overview_leads_from_nothing_to_clusters_and_a_chart(
    page, check_page, project, write_csv, utterances
):
    page.goto(f"/projects/{project.id}/overview")
    expect(page.get_by_role("link", name="Import a file")).to_be_visible()
    texts = [text for texts in utterances.values() for text in texts]
    rows = [(text, f"0{1 + number % 3}/02/2025") for number, text in enumerate(texts)]
    project.import_files(write_csv(["text", "day"], rows))
    page.reload()
    page.get_by_role("button", name="Find the reasons").click()
    expect(page.get_by_role("row", name="Small talk")).to_contain_text("28.6%")
    expect(page.locator("#next-step")).to_contain_text("Make a type of")
    expect(page.locator("#timeline")).to_contain_text("which comes first?")
    page.get_by_role("link", name="The day").click()
    expect(page.locator("svg.lines")).to_contain_text("3 Feb 2025")
    check_page(page)


def test_the_page_answers_before_the_estimates_and_can_ask_again(
    page, check_page, console_errors, project, calls_csv
):
    project.import_files(calls_csv)
    project.cluster()
    project.edit_type(project.types()[0].id, name="<i>שלום</i>" + "x" * 180)
    held = []
    with page.expect_request("**part=estimates"):
        page.route("**part=estimates", lambda route: held.append(route), times=1)
        page.goto(f"/projects/{project.id}/overview")
    expect(page.locator("#ranking")).to_contain_text("Estimating")
    expect(page.get_by_text("Clone families")).to_be_visible()
    held[0].abort()
    page.locator("#ranking").get_by_role("button", name="Try again").click()
    expect(page.get_by_role("row", name="<i>שלום</i>")).to_contain_text("38.1%")
    expect(page.get_by_role("row", name="Unassigned")).to_contain_text("0.0%")
    expect(page.locator("#timeline")).to_be_hidden()
    console_errors.remove("Failed to load resource: net::ERR_FAILED")
    check_page(page)
    page.get_by_role("link", name="By clusters").click()
    expect(page.get_by_role("columnheader", name="typical example")).to_be_visible()
    expect(page.get_by_role("link", name="Train a model")).to_be_visible()


def test_the_spreadsheet_and_the_report_are_downloaded(
    page, check_page, project, calls_csv, tmp_path
):
    project.import_files(calls_csv)
    project.cluster()
    page.goto(f"/projects/{project.id}/deliver")
    expect(page.get_by_text("There is no model")).to_be_visible()
    with page.expect_download() as download:
        page.keyboard.press("x")
    download.value.save_as(tmp_path / "got.xlsx")
    assert openpyxl.load_workbook(tmp_path / "got.xlsx")["Rows"].max_row == 22
    page.reload()
    expect(page.get_by_role("row", name="Typed by a person")).to_contain_text("21")
    check_page(page)
    for link, word in [("Download the report", "lost_card"), ("clusters.csv", "small_talk")]:
        with page.expect_download() as download:
            page.get_by_role("link", name=link).click()
        assert word in download.value.path().read_text()
