"""The steps of the QA guide, for its test and its pictures."""

from playwright.sync_api import expect

from tests.support.calls import REQUEST

COLUMNS = {"name": "text", "date": "date", "time": "time", "party_size": "whole number"}
BOOKING = {"name": "Rivera", "date": "tomorrow", "time": "8pm", "party_size": "7"}


def build_backend(page, picture=lambda name: None):
    page.get_by_role("link", name="Backends").click()
    page.get_by_role("link", name="New backend").click()
    page.get_by_label("Name", exact=True).fill("my bistro")
    page.get_by_role("button", name="Add a table").click()
    page.get_by_label("Table's name").fill("reservations")
    for number, (name, kind) in enumerate(COLUMNS.items(), 1):
        if number > 1:
            page.get_by_role("button", name="Add a column").click()
        page.get_by_label(f"Column {number}").fill(name)
        page.get_by_label("Column's type").last.select_option(label=kind)
    page.get_by_label("Column 1").focus()
    page.get_by_label("Add a tool").select_option(label="adds a row to reservations")
    expect(page.locator(".vp-readback")).to_contain_text("Adds a row to reservations")
    picture("backend")
    for name, value in BOOKING.items():
        page.get_by_label(f"Try {name}").fill(value)
    page.get_by_role("button", name="Try the tool").click()
    expect(page.get_by_text("Added to reservations: name Rivera")).to_be_visible()
    page.get_by_role("button", name="Save", exact=True).click()
    page.get_by_role("link", name="Write a scenario for this backend").click()


def write_booking_scenario(page):
    page.get_by_label("Name", exact=True).fill("My booking")
    page.get_by_label("Caller's turn 1").fill(REQUEST)
    page.get_by_label("self-correction").check()

    page.get_by_role("button", name="Add a required call").click()
    page.get_by_label("Required tool").select_option("create_reservation")
    for name, value in BOOKING.items():
        page.locator("#must").get_by_label(name, exact=True).fill(value)

    page.get_by_role("button", name="Forbid a call").click()
    page.get_by_label("Forbidden tool").select_option("create_reservation")
    page.locator("#never").get_by_label("party_size", exact=True).fill("6")

    page.get_by_label("What reservations must be").select_option(label="must hold exactly these rows")

    page.get_by_role("button", name="Add something to say").click()
    page.get_by_label("Words 1", exact=True).fill("seven")
    page.get_by_role("button", name="And also").click()
    page.get_by_label("Words 2", exact=True).fill("eight")
