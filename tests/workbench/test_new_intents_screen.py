from playwright.sync_api import expect

PARCELS = [
    "where is my parcel",
    "my parcel has not been delivered",
    "the parcel delivery is late",
    "when will the courier deliver my parcel",
    "I want to track my parcel",
    "the courier never <delivered> the parcel",
]


def test_traffic_is_appended_and_a_group_becomes_a_type(
    page, project, calls_csv, write_csv, utterances, check_page
):
    page.goto(f"/projects/{project.id}/new-intents")
    expect(page.get_by_text("No model in production")).to_be_visible()
    project.import_files(calls_csv)
    project.train()
    page.reload()
    expect(page.get_by_text("No traffic has been appended since version 1")).to_be_visible()
    check_page(page)

    week = write_csv(["text"], [[text] for text in PARCELS + utterances["slow_internet"] * 20])
    page.get_by_label("File to import").set_input_files(week)
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("region", name="Groups")).to_contain_text("parcel")
    check_page(page)

    [group] = project.groups()
    page.get_by_role("button", name="Make it a type").click()
    expect(page.get_by_role("link", name="train a model and promote it")).to_be_visible()
    assert project.types()[-1].accepted == group.utterances
    page.get_by_role("button", name="Undo").click()
    page.get_by_role("link", name="Review, or add to another").click()
    page.get_by_role("checkbox", name="never <delivered> the parcel").uncheck()
    check_page(page)
    page.get_by_label("New or existing type").fill("thanks")
    page.get_by_role("button", name="Add to this type").click()
    page.wait_for_url("**/grow/*")
    assert project.groups()[0].labelled == group.utterances - 1

    page.get_by_role("link", name="New intents").click()
    page.get_by_role("link", name="Types that rose or fell").click()
    expect(page.get_by_role("row", name="lost_card")).to_contain_text("Fell")
    check_page(page)


def test_files_that_were_imported_elsewhere_are_offered_or_chosen(
    page, project, calls_csv, write_csv, check_page
):
    project.import_files(calls_csv)
    project.train()
    [week] = project.import_files(write_csv(["text"], [[text] for text in PARCELS]))
    page.goto(f"/projects/{project.id}/new-intents")
    page.get_by_role("button", name="Look for new intents").click()
    expect(page.get_by_role("region", name="Groups")).to_contain_text("parcel")

    page.get_by_role("button", name="Choose the traffic").click()
    page.get_by_label(f"{week.name} is new traffic").uncheck()
    page.get_by_label(f"{calls_csv.name} is new traffic").check()
    check_page(page)
    page.get_by_role("button", name="Look at these").click()
    expect(page.get_by_text("Nothing new")).to_be_visible()
    page.get_by_role("combobox", name="Look").select_option("1")
    page.get_by_role("button", name="Show").click()
    expect(page.get_by_role("region", name="Groups")).to_contain_text("parcel")
