"""A newcomer's whole job, in the browser alone."""

import re
from pathlib import Path

import openpyxl
from playwright.sync_api import expect

SAMPLE = Path(__file__).parents[2] / "demo/calls.csv"


def make_type(page, cluster, name):
    """From a cluster, and then one round of feedback."""
    page.get_by_role("link", name="Clusters and search").click()
    page.locator(".clusters").get_by_role("link", name=re.compile(cluster)).first.click()
    page.get_by_label("New or existing type").fill(name)
    page.keyboard.press("Enter")
    page.wait_for_url(re.compile(r"/grow/\d+"))
    expect(page.locator("#candidates tr")).to_have_count(10)
    with page.expect_response(re.compile("/labels$")):
        page.keyboard.press("n")
    expect(page.locator("#saving")).to_have_text("All labels saved")


def train(page, version):
    page.get_by_role("link", name="Models", exact=True).click()
    page.get_by_role("button", name="Train a model").click()
    expect(page.get_by_role("heading", name=f"Version {version}", exact=True)).to_be_visible()


def test_from_a_file_to_a_promoted_model_and_a_spreadsheet(page, client):
    page.goto("/")
    page.locator("#file").set_input_files(SAMPLE)
    page.get_by_label("Labels you already have").select_option(label="None")
    page.get_by_role("button", name="Import", exact=True).click()
    expect(page.get_by_role("heading", name="What people ask for")).to_be_visible()

    make_type(page, "internet", "Internet")
    make_type(page, "bill", "Billing")
    train(page, 1)
    make_type(page, "password|log in", "Signing in")
    train(page, 2)
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_role("dialog")).to_contain_text("Signing in")
    page.get_by_role("button", name="Put it in production").click()
    expect(page.get_by_text("In production: version 2")).to_be_visible()

    [created] = client.projects()
    answers = client.project(created.name).predict(["I have forgotten my password"])
    assert (answers.version, answers.items[0].label) == (2, "Signing in")
    page.get_by_role("link", name="Downloads").click()
    with page.expect_download() as download:
        page.get_by_role("button", name="Make the spreadsheet").click()
    with download.value.path().open("rb") as file:
        rows = [sheet.max_row - 1 for sheet in openpyxl.load_workbook(file)]
    assert created.utterances in rows
