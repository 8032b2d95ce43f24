"""Chromium, as a signed-in user."""

from contextlib import contextmanager

from playwright.sync_api import expect, sync_playwright

from tests.support import programs

QUIET = ["--disable-background-networking", "--disable-component-update", "--disable-sync", "--disable-quic"]
SCENARIOS = "/scenarios_app/scenario/"
# As long as Playwright waits for an action. Its five seconds for an assertion are too few on a busy machine.
expect.set_options(timeout=30_000)


@contextmanager
def chromium(*options):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=programs.chromium(), args=[*QUIET, *options])
        yield browser
        browser.close()


def sign_in(browser, url, user, password, at="/"):
    """The page's `faults` collect console errors and requests that leave the portal.

    The overview's charts take two seconds to load, so a test that has no use for them begins `at` another page.
    """
    page = browser.new_page(base_url=url, viewport={"width": 1360, "height": 900})
    page.faults = []
    page.on("pageerror", lambda error: page.faults.append(str(error)))
    page.on("console", lambda line: line.type == "error" and page.faults.append(line.text))
    page.on(
        "request", lambda request: request.url.startswith((url, "data:", "blob:")) or page.faults.append(request.url)
    )
    page.goto(at)
    page.get_by_label("Username").fill(user)
    page.get_by_label("Password").fill(password)
    page.get_by_role("button", name="Log in").click()
    page.wait_for_url(at)
    return page
