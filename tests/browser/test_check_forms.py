"""The generated forms of a scenario's other checks."""

import pytest
from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.installation import Installation


@pytest.fixture
def page(tmp_path, browser):
    installation = Installation(tmp_path)
    installation.portal()
    page = sign_in(browser, installation.url, installation.user, installation.password)
    yield page
    page.close()
    installation.close()


def add_check(page, label):
    page.locator("#checks").get_by_label("Add a check").select_option(label=label)
    return page.locator("#checks .vp-entry").last


def test_checks_are_written_read_back_self_tested_and_saved(page):
    page.get_by_role("link", name="Scenarios").first.click()
    page.get_by_role("link", name="Ums and likes", exact=True).click()
    expect(page.get_by_label("Add a check")).to_be_hidden()
    page.locator("#checks summary").click()

    latency = add_check(page, "Response latency")
    latency.get_by_label("At most, in milliseconds").fill("soon")
    expect(latency).to_contain_text("This must be a whole number.")
    latency.get_by_label("At most, in milliseconds").fill("1500")
    latency.get_by_label("Of the agent's answers").select_option("slowest")
    called = add_check(page, "Tool called")
    called.get_by_label("Tool", exact=True).select_option("create_reservation")
    called.get_by_label("date", exact=True).fill("in 400 days")
    called.get_by_label("Tool", exact=True).select_option("check_availability")
    called.get_by_label("An attempt is enough").check()
    add_check(page, "Tool order").get_by_label("Tools, in order").fill("check_availability\ncreate_reservation\n")
    add_check(page, "Not said").get_by_label("Words", exact=True).fill("no idea")
    add_check(page, "Said after a tool succeeded").get_by_label("Must say", exact=True).fill("goodbye")
    data = add_check(page, "Final state of the data")
    data.get_by_label("exactly these changes").fill('reservations = {"added": [{}]}')

    lines = ["within 1.50 s, every time", "Try to call check_availability.", "Say “no idea”", "Say “goodbye”"]
    for line in lines:
        expect(page.locator(".vp-readback")).to_contain_text(line)
    expect(page.locator("#self-test")).to_contain_text("A call in which the agent is slow to answer is caught.")
    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as version 2")).to_be_visible()
    expect(page.get_by_label("At most, in milliseconds")).to_have_value("1500")
    expect(page.get_by_label("exactly these changes")).to_have_value('reservations = {"added":[{}]}')
    assert page.faults == []
