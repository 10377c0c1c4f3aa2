import json
import shlex

from playwright.sync_api import expect


def test_a_model_is_trained_tried_promoted_and_rolled_back(page, project, calls_csv, check_page):
    page.goto(f"/projects/{project.id}/models")
    expect(page.get_by_role("link", name="Import a file")).to_be_visible()
    project.import_files(calls_csv)
    page.reload()
    page.get_by_role("button", name="Train a model").click()
    page.get_by_label("A sentence to try").fill("<i>I cannot find my card</i>")
    page.keyboard.press("Enter")
    expect(page.locator("#answer").get_by_role("rowheader").first).to_contain_text("lost_card")
    expect(page.get_by_text("Nearest labelled examples")).to_be_visible()
    check_page(page)

    project.edit_type(project.types()[0].id, name="<missing> card")
    page.get_by_role("button", name="Other kinds").click()
    page.get_by_role("combobox", name="Test").select_option("80/20")
    page.get_by_role("button", name="Train", exact=True).click()
    page.get_by_role("button", name="Promote").click()
    expect(page.get_by_role("dialog")).to_contain_text("renamed lost_card to <missing> card")
    check_page(page)
    assert project.model().version == 1
    page.get_by_role("button", name="Put it in production").click()
    expect(page.get_by_text("In production: version 2")).to_be_visible()
    assert project.model().settings.split == "80/20"

    page.get_by_role("link", name="Compare").click()
    expect(page.get_by_text("Fixed in version 2")).to_be_visible()
    check_page(page)
    page.get_by_role("link", name="Routing").click()
    expect(page.get_by_text("in use")).to_be_visible()
    page.get_by_role("button", name="Roll back").click()
    page.get_by_role("button", name="Go back to it").click()
    expect(page.get_by_text("In production: version 1")).to_be_visible()


def test_the_curl_call_is_one_that_predicts(page, project, calls_csv, http, token):
    project.import_files(calls_csv)
    project.train()
    page.goto(f"/projects/{project.id}/models")
    call = page.locator("#curl").text_content().replace("\\\n", "").replace("$SAYSO_TOKEN", token)
    _, url, _, authorization, _, kind, _, body = shlex.split(call)
    headers = dict(header.split(": ") for header in (authorization, kind))
    reply = http.post(url, headers=headers, content=body)
    assert len(reply.json()["items"]) == len(json.loads(body)["texts"])
