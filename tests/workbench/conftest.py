"""Real Chromium on the shared stack. Any error in a page's console fails its test."""

import shutil

import pytest
from axe_playwright_python.base import AxeResults
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect, sync_playwright

from sayso_gateway.access.sessions import Member, open_session
from sayso_gateway.access.tokens import caller_of

PATIENCE_MS = 60_000
QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-quic"]
# The schemes differ in colours alone, so every other rule runs once.
AXE_OPTIONS = {"dark": {"runOnly": ["color-contrast", "link-in-text-block"]}, "light": {}}
VIOLATIONS = "async (how) => (await axe.run({ ...how, resultTypes: ['violations'] })).violations"


@pytest.fixture(scope="module")
def browser():
    """For each module, because Playwright holds this thread's event loop while it is open."""
    expect.set_options(timeout=PATIENCE_MS)
    with sync_playwright() as playwright:
        installed = shutil.which("chromium") or shutil.which("chromium-browser")
        with playwright.chromium.launch(executable_path=installed, args=QUIET) as browser:
            yield browser


@pytest.fixture
def console_errors():
    """A test that provokes a refusal or an outage takes the browser's note of it off this list."""
    errors = []
    yield errors
    assert errors == []


@pytest.fixture
def open_page(browser, stack, token, console_errors):
    """Opens a page in a browser of its own, signed in to the test's team under `name`, or not."""
    contexts = []

    def open_page(name="analyst", role="admin"):
        context = browser.new_context(base_url=stack.url, viewport={"width": 1366, "height": 768})
        contexts.append(context)
        context.set_default_timeout(PATIENCE_MS)
        page = context.new_page()
        page.on("pageerror", lambda error: console_errors.append(str(error)))
        page.on("console", lambda note: note.type == "error" and console_errors.append(note.text))
        page.on("filechooser", lambda _: None)  # else a key can open it before it is watched for
        if name:
            code = open_session(Member(None, caller_of(token).team, name, role), is_link=True)
            context.request.get(f"/sign-in/link?code={code}", max_redirects=0)
        return page

    yield open_page
    for context in contexts:
        context.close()


@pytest.fixture
def page(open_page):
    return open_page()


@pytest.fixture
def check_page():
    """Asserts that a page passes axe in light and dark, and needs no sideways scrolling."""

    def check(page):
        page.wait_for_load_state()  # a click returns when the next page has only begun to arrive
        page.evaluate(Axe().axe_script)
        for scheme, options in AXE_OPTIONS.items():
            page.emulate_media(color_scheme=scheme)
            results = AxeResults({"violations": page.evaluate(VIOLATIONS, options)})
            assert not results.violations_count, results.generate_report()
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    return check
