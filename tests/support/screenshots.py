"""Redraw the pictures in the docs from the demo."""

import tempfile

from playwright.sync_api import expect

from tests.support.authoring import build_backend, write_booking_scenario
from tests.support.browsing import chromium, sign_in
from tests.support.installation import ROOT, Installation


def draw(page):
    def picture(name):
        page.mouse.move(0, 0)
        page.screenshot(path=ROOT / f"docs/images/{name}.png")

    page.goto("/evaluations/run/2/change/")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible(timeout=60_000)
    picture("run")
    page.get_by_role("row", name="Six, actually seven").get_by_label("Trial 1, failed").click()
    picture("trial")
    page.goto("/evaluations/call/?kind=production")
    picture("history")
    build_backend(page, picture)
    write_booking_scenario(page)
    expect(page.locator(".vp-readback")).to_contain_text("“eight”")
    page.locator("#must").evaluate("section => section.scrollIntoView()")
    picture("scenario")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chromium() as browser:
        demo = Installation(folder)
        try:
            demo.portal()
            draw(sign_in(browser, demo.url, demo.user, demo.password))
        finally:
            demo.close()
