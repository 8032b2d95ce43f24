from playwright.sync_api import expect

from tests.support.browsing import sign_in


def test_start_a_run_watch_it_and_open_a_failed_trial(either, browser):
    either.portal()
    page = sign_in(browser, either.url, either.user, either.password)
    expect(page.get_by_text("Demo data").first).to_be_visible()
    page.get_by_role("link", name="Start a run").click()
    page.get_by_label("Agent", exact=True).select_option(label="Demo bistro: books before the correction")
    page.get_by_label("Six, actually seven").check()
    page.get_by_label("Ums and likes").check()
    page.get_by_label("Repeats of each scenario").fill("5")
    page.get_by_role("button", name="Start the run").click()

    expect(page.get_by_role("progressbar")).to_be_visible()
    expect(page.get_by_text("Finished", exact=True)).to_be_visible(timeout=90_000)
    expect(page.locator("#pass-rate")).to_have_text("50%")
    expect(page.get_by_text("95% interval 23.7% to 76.3%, n=10")).to_be_visible()

    page.get_by_role("link", name="More than one reservation was created").click()
    expect(page.locator(".vp-history tbody tr")).to_have_count(5)
    page.get_by_role("link", name="Six, actually seven, trial 1").click()
    expect(page.locator(".vp-verdict")).to_contain_text(
        "create_reservation was called with party_size 6, which is forbidden"
    )
    expect(page.locator(".vp-timeline .tool_call")).to_have_count(3)
    expect(page.locator("#state tr.unexpected")).to_contain_text("Rivera")
    assert page.faults == []
