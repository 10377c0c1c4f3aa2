import uuid

import httpx2 as httpx
import pytest
from playwright.sync_api import expect

from sayso_core.errors import TooManyRequestsError, UnauthenticatedError
from sayso_gateway.access import passwords
from sayso_gateway.access.passwords import MAX_ATTEMPTS
from sayso_gateway.access.users import set_user

PASSWORD = "correct horse battery"


@pytest.fixture
def user(stack):
    name = f"{uuid.uuid4().hex}@example.com"
    set_user(name, PASSWORD, team=name)
    return name


@pytest.fixture
def visitor(stack):
    with httpx.Client(base_url=stack.url, trust_env=False) as visitor:
        yield visitor


def sign_in(visitor, name, password=PASSWORD):
    return visitor.post("/sign-in", json={"name": name, "password": password})


def test_a_user_signs_in_returns_to_their_page_and_signs_out(open_page, user, check_page):
    page = open_page(name=None)
    page.goto("/?from=bookmark")
    check_page(page)
    page.get_by_label("Name").fill(user.upper())
    page.get_by_label("Password").fill(PASSWORD)
    page.keyboard.press("Enter")
    page.wait_for_url("/?from=bookmark")
    [cookie] = page.context.cookies()
    assert (cookie["httpOnly"], cookie["sameSite"]) == (True, "Lax")
    page.get_by_role("button", name="Sign out").click()
    expect(page.get_by_role("heading", name="Sign in")).to_be_visible()
    page.context.add_cookies([cookie])
    assert page.request.get("/v1/projects").status == 401


def test_a_cookie_alone_changes_nothing(visitor, user):
    sign_in(visitor, user)
    assert visitor.get("/v1/projects").status_code == 200
    for headers in ({}, {"X-CSRF-Token": "guess"}):
        assert visitor.post("/v1/projects", json={"name": "a"}, headers=headers).status_code == 403


def test_another_sites_form_cannot_sign_someone_in(visitor, user):
    body = f'{{"name": "{user}", "password": "{PASSWORD}"}}'
    reply = visitor.post("/sign-in", content=body, headers={"Content-Type": "text/plain"})
    assert (reply.status_code, list(visitor.cookies)) == (415, [])


def test_guessing_is_cut_short_and_does_not_reveal_who_exists(visitor, user):
    assert sign_in(visitor, f"not {user}").json() == sign_in(visitor, user, "wrong").json()
    statuses = [sign_in(visitor, user, "wrong").status_code for _ in range(MAX_ATTEMPTS)]
    assert statuses == [401] * (MAX_ATTEMPTS - 1) + [429]
    locked = sign_in(visitor, user)
    assert locked.status_code == 429
    assert 600 < int(locked.headers["retry-after"]) <= 900
    set_user(user, PASSWORD)
    assert sign_in(visitor, user).status_code == 204


def test_one_address_cannot_try_a_password_on_many_names(stack, monkeypatch):
    monkeypatch.setattr(passwords, "MAX_ATTEMPTS_AN_ADDRESS", 2)
    for name in "ab":
        with pytest.raises(UnauthenticatedError):
            passwords.check(name, PASSWORD, "one address")
    with pytest.raises(TooManyRequestsError):
        passwords.check("c", PASSWORD, "one address")
    with pytest.raises(UnauthenticatedError):
        passwords.check("c", PASSWORD, "another")


def test_a_new_password_ends_the_old_sessions_and_keeps_the_team(visitor, user):
    sign_in(visitor, user)
    assert set_user(user, PASSWORD.upper()).name == user
    assert visitor.get("/v1/projects").status_code == 401


@pytest.mark.parametrize("elsewhere", ["//example.com", "/\\example.com", "https://example.com"])
def test_signing_in_never_leads_to_another_site(visitor, elsewhere):
    assert 'data-then="/"' in visitor.get("/sign-in", params={"next": elsewhere}).text
