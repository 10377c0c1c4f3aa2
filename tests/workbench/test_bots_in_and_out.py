import json
from importlib.resources import files

from playwright.sync_api import expect

from sayso_gateway.platforms import paths


def test_a_bot_s_folder_is_masked_on_its_way_in_and_goes_out_to_another_platform(
    page, check_page, project, tmp_path
):
    (folder := tmp_path / "my bot/data").mkdir(parents=True)
    (folder / "née.yml").write_text(
        "nlu:\n- intent: lost (card)\n  examples: |\n"
        "    - I lost card 4929123412345678\n    - it is [gone](state)\n    - it is gone\n"
        "- intent: <b>unused</b>\n"
    )
    page.goto(f"/projects/{project.id}/data")
    with page.expect_file_chooser() as chooser:
        page.get_by_role("button", name="Choose a bot’s folder").click()
    chooser.value.set_files(folder.parent)
    expect(page.get_by_text("These are a bot’s examples")).to_contain_text("Rasa")
    page.get_by_label("Mask personal details").check()
    expect(page.get_by_role("cell", name="I lost card [number]")).to_be_visible()
    check_page(page)
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_role("heading", name="What people ask for")).to_be_visible()

    page.goto(f"/projects/{project.id}/deliver")
    page.get_by_label("Platform").select_option("Azure CLU")
    with page.expect_download() as download:
        page.get_by_role("button", name="Make the bot’s file").click()
    assert download.value.suggested_filename == "clu.json"
    said = json.loads(download.value.path().read_text())["assets"]["utterances"]
    assert [each["text"] for each in said] == ["it is gone", "I lost card [number]"]
    expect(page.get_by_role("row", name="lost (card)")).to_contain_text("lost_card")
    expect(page.get_by_role("row", name="Repeats an example")).to_contain_text("1")
    expect(page.get_by_text("Types with no example")).to_contain_text("<b>unused</b>")
    check_page(page)


def test_a_masked_import_that_fails_late_says_why_although_its_upload_is_gone(page, client):
    project = client.create_project("masked", mask_imports=True)
    page.goto(f"/projects/{project.id}/data")
    content = b"id,text\n" + b"1,my card is lost\n" * 2500 + b"2,too,many\n"
    page.locator("#file").set_input_files({"name": "a.csv", "mimeType": "", "buffer": content})
    page.get_by_role("button", name="Import").click()
    expect(page.get_by_text("The last run stopped")).to_contain_text("Row 2,502")
    expect(page.get_by_role("button", name="Choose a file")).to_be_visible()


def test_the_browser_and_the_client_send_the_same_files_of_a_folder():
    script = (files("sayso_gateway.workbench") / "static/js/folder.js").read_text()
    assert f"`{paths.ENDING.pattern}`" in script
    assert f"`{paths.ASIDE.pattern}`" in script


def test_a_dropped_folder_starts_a_project(page, tmp_path):
    (folder := tmp_path / "Reminders/en_GB/Intents/Call").mkdir(parents=True)
    intent = {"name": "Call", "sampleUtterances": [{"utterance": "ring me at {Time}"}]}
    (folder / "Intent.json").write_text(json.dumps(intent))
    page.goto("/")
    data = {"items": [], "files": [str(tmp_path / "Reminders")], "dragOperationsMask": 1}
    devtools = page.context.new_cdp_session(page)
    for step in ("dragEnter", "dragOver", "drop"):
        devtools.send("Input.dispatchDragEvent", {"type": step, "x": 600, "y": 300, "data": data})
    expect(page.get_by_role("cell", name="ring me at Time")).to_be_visible()
    expect(page.get_by_label("Project name")).to_have_value("Reminders")
