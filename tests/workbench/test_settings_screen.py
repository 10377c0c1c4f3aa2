import re

import pytest
from playwright.sync_api import expect


@pytest.fixture
def trained(project, calls_csv):
    project.import_files(calls_csv, id_column="id")
    project.train(kind="boostexter")
    return project


def go_ahead(page):
    page.get_by_role("button", name="Go ahead").click()


def test_an_admin_erases_a_person_and_then_the_version_that_learned_from_them(
    page, trained, check_page
):
    addresses = []
    page.on("request", lambda request: addresses.append(request.url))
    page.goto(f"/projects/{trained.id}/settings")
    page.get_by_label("Ids, one on each line").fill("u13")
    page.get_by_role("button", name="See what would be erased").click()
    findings = page.locator("#findings")
    expect(findings).to_contain_text("This would erase 1 utterance.")
    page.get_by_label("Ids, one on each line").fill("u13\n\nu14\n<b>nobody</b>")
    expect(findings).to_be_empty()  # what is erased is only ever what was shown

    page.get_by_role("button", name="See what would be erased").click()
    expect(findings).to_contain_text("Version 1 will still hold hashes of their words.")
    expect(findings).to_contain_text("No utterance has the id <b>nobody</b>.")
    check_page(page)
    assert trained.details().utterances == 21
    page.get_by_role("button", name="Erase for good").click()
    go_ahead(page)
    expect(page.locator("#toasts")).to_contain_text("Erased 2 utterances.")
    check_page(page)
    assert trained.details().utterances == 19
    assert not [address for address in addresses if "u13" in address]

    page.get_by_role("button", name="Delete version 1").click()
    go_ahead(page)
    expect(page.locator("#erasures")).to_contain_text("None")
    assert trained.models() == []


def test_a_project_is_renamed_archived_deleted_and_restored(page, trained, client, tmp_path):
    page.goto(f"/projects/{trained.id}/settings")
    page.get_by_label("Name", exact=True).fill("old calls")
    page.get_by_label("several types").check()
    page.get_by_role("button", name="Save").click()
    expect(page).to_have_title(re.compile("old calls"))
    with page.expect_download() as download:
        page.get_by_role("button", name="Make an archive").click()
    download.value.save_as(archive := tmp_path / download.value.suggested_filename)

    page.get_by_role("button", name="Delete the project").click()
    go_ahead(page)
    page.wait_for_url("/")
    assert list(client.projects()) == []
    page.locator("#file").set_input_files(archive)
    page.wait_for_url(re.compile("/overview$"))
    restored = client.project("old calls")
    assert (restored.details().multi_label, len(restored.models())) == (True, 1)


def test_an_empty_project_says_why_it_refused_a_file(page, project, calls_csv, check_page):
    page.goto(f"/projects/{project.id}/settings")
    page.get_by_label("Archive to restore").set_input_files(calls_csv)
    expect(page.get_by_role("alert")).to_contain_text("not an archive of a Sayso project")
    check_page(page)


def test_an_analyst_is_offered_only_the_name_and_the_kind_of_labels(open_page, project):
    page = open_page("ann", "analyst")
    page.goto(f"/projects/{project.id}/settings")
    expect(page.get_by_role("main").get_by_role("button")).to_have_text(["Save"])
