from contextlib import closing

from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.connecting import STAND_INS, ago

PATIENCE = 120_000


def test_from_an_empty_portal_through_a_key_to_a_finished_run_and_scored_calls(local, browser):
    with closing(STAND_INS["elevenlabs"]()) as platform:
        for number in range(3):
            platform.add_call(f"call_{number}", ago(hours=number + 1))
        local.portal("serve")
        page = sign_in(browser, local.url, local.user, local.password)
        page.get_by_role("link", name="Connect a platform").click()
        page.get_by_label("ElevenLabs").check()
        page.get_by_label("API key").fill(platform.key)
        page.get_by_text("Another region", exact=True).click()
        page.get_by_label("Address of its API").fill(platform.url)
        page.get_by_role("button", name="Continue").click()
        page.get_by_label("Bistro").check()
        page.get_by_role("button", name="Connect").dblclick()
        expect(page.get_by_role("link", name="Bistro: create_reservation fails")).to_be_visible(timeout=PATIENCE)
        tab = page.url

        page.get_by_role("button", name="Run the suite").click()
        expect(page.locator(".vp-tag.finished").first).to_be_visible(timeout=PATIENCE)
        page.reload()
        # The stand-in's agent confirms a booking whatever its tool answers.
        expect(page.get_by_text("although create_reservation had not succeeded").first).to_be_visible()
        local.wait_until_idle()
        page.goto(tab)
        page.get_by_role("link", name="See its production calls").click()
        expect(page.locator(".agent-chip.passed")).to_have_count(3)
        assert (page.faults, platform.faults) == ([], [])
