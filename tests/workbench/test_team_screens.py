import uuid

import httpx2 as httpx
from playwright.sync_api import expect

PASSWORD = "correct horse battery"


def revealed(page):
    secret = page.locator("#secret-text")
    expect(secret).to_be_visible()
    text = secret.inner_text()
    page.keyboard.press("Escape")
    expect(secret).to_be_empty()
    return text


def test_an_admin_invites_someone_who_joins_and_is_then_removed(open_page, project, check_page):
    name = f"<b>{uuid.uuid4().hex[:8]}@example.com"
    admin, guest = open_page(), open_page(name=None)
    admin.goto("/team")
    admin.get_by_label("Name or email address").fill(name)
    admin.get_by_role("button", name="Invite").click()
    guest.goto(revealed(admin))
    check_page(admin)
    check_page(guest)
    guest.get_by_label("Choose a password").fill(PASSWORD)
    guest.keyboard.press("Enter")
    expect(guest.get_by_role("link", name="calls")).to_be_visible()

    guest.get_by_role("link", name=name).click()
    guest.get_by_role("button", name="Make a token").click()
    assert revealed(guest).startswith("sayso_")
    check_page(guest)

    admin.reload()
    admin.get_by_label(f"Role of {name}", exact=True).select_option("viewer")
    admin.get_by_role("button", name="Save the role").click()
    expect(admin.get_by_text("The role is changed.")).to_be_visible()
    guest.goto("/")
    expect(guest.locator(".account")).to_contain_text("viewer in")
    expect(guest.get_by_role("button", name="Choose a file")).to_have_count(0)

    admin.get_by_role("button", name=f"Remove {name}").click()
    admin.get_by_role("button", name="Go ahead").click()
    expect(admin.get_by_text("Removed.")).to_be_visible()
    guest.reload()
    expect(guest.get_by_role("heading", name="Sign in")).to_be_visible()
    admin.get_by_role("link", name="Audit log").click()
    expect(admin.get_by_role("row").nth(1)).to_contain_text(
        f"remove_member {name}", use_inner_text=True
    )
    check_page(admin)


def test_an_admin_makes_and_revokes_a_token(page, stack, project, check_page):
    page.goto("/team?view=tokens")
    page.get_by_label("System's name").fill("router")
    page.get_by_label("Project").select_option(label="calls")
    page.get_by_role("button", name="Make a token").click()
    headers = {"Authorization": f"Bearer {revealed(page)}"}
    me = httpx.get(f"{stack.url}/v1/me", headers=headers, trust_env=False).json()
    assert (me["role"], me["project"]) == ("predictor", project.id)
    check_page(page)
    page.get_by_role("row", name="router").get_by_role("button").click()
    page.get_by_role("button", name="Go ahead").click()
    expect(page.get_by_role("row", name="router")).to_have_count(0)
    assert httpx.get(f"{stack.url}/v1/me", headers=headers, trust_env=False).status_code == 401


def test_a_viewer_is_not_offered_changes(open_page, project, calls_csv):
    project.import_files(calls_csv)
    page = open_page("reader", "viewer")
    page.goto(f"/projects/{project.id}/models")
    expect(page.get_by_role("button", name="Train a model")).to_be_disabled()
    expect(page.get_by_role("link", name="Grow a type")).to_have_count(0)
