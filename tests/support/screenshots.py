"""Redraw the pictures in the docs from the demo."""

import tempfile
from contextlib import closing
from functools import partial

from playwright.sync_api import expect

from tests.support.authoring import build_backend, write_booking_scenario
from tests.support.browsing import chromium, sign_in
from tests.support.installation import ROOT, Installation


def picture(page, name):
    page.mouse.move(0, 0)
    page.screenshot(path=ROOT / f"docs/images/{name}.png")


def draw(page):
    page.goto("/?agent=2")
    expect(page.locator("#chart-pass_rate .point").first).to_be_visible()
    picture(page, "overview")
    page.goto("/evaluations/run/32/change/")
    expect(page.get_by_text("Finished", exact=True)).to_be_visible(timeout=60_000)
    picture(page, "run")
    page.get_by_role("row", name="Six, actually seven").get_by_label("Trial 1, failed").click()
    picture(page, "trial")
    page.goto("/evaluations/call/?kind=production")
    picture(page, "history")
    page.goto("/evaluations/insight/")
    expect(page.locator(".vp-finding").first).to_be_visible(timeout=120_000)
    while page.get_by_text("still being worked on").count():
        page.wait_for_timeout(2000)
        page.reload()
    picture(page, "insights")
    build_backend(page, partial(picture, page))
    write_booking_scenario(page)
    expect(page.locator(".vp-readback")).to_contain_text("“eight”")
    page.locator("#must").evaluate("section => section.scrollIntoView()")
    picture(page, "scenario")


def draw_voice(page):
    page.goto("/evaluations/run/2/change/")
    page.get_by_label("Trial 1, failed").first.click(timeout=120_000)
    page.get_by_role("button", name="First useful answer").click()
    page.evaluate("document.querySelector('audio').pause()")
    picture(page, "player")


if __name__ == "__main__":
    for options, drawing in [(["--days", 30], draw), (["--voice"], draw_voice)]:
        with tempfile.TemporaryDirectory() as folder, chromium() as browser, closing(Installation(folder)) as demo:
            del demo.env["VOICEPROOF_TOPIC_MODEL"]
            demo.portal("demo", *options)
            drawing(sign_in(browser, demo.url, demo.user, demo.password))
