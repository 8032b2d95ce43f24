"""A tool that takes a list of objects and prices it, built with forms beside tools that were pasted."""

import json

from playwright.sync_api import expect

from tests.support.browsing import sign_in

MENU = b"dish,price\nSoup,4.35\nBread,1.10\n"
PASTED = [
    {"type": "function", "function": {"name": "get_hours", "parameters": {"properties": {"day": {"type": "string"}}}}},
    {"type": "web_search"},
]


def add_step(tool, label):
    tool.get_by_label("Add a step").select_option(label=f"{label}…")
    return tool.locator(".vp-step").last


def test_a_priced_order_and_a_pasted_tool_that_answers_by_its_argument(local, browser):
    local.portal("serve", "--no-worker")
    page = sign_in(browser, local.url, local.user, local.password, at="/scenarios_app/backend/add/")
    readback = page.locator(".vp-readback")
    page.get_by_label("Name", exact=True).fill("cafe")
    page.get_by_role("button", name="Add a table").click()
    page.get_by_label("Table's name").fill("menu")
    page.locator("input[type=file]").set_input_files({"name": "menu.csv", "mimeType": "text/csv", "buffer": MENU})
    expect(page.get_by_text("Read 2 rows")).to_be_visible()

    page.get_by_label("Add a tool").select_option(label="gives a fixed reply")
    tool = page.locator(".vp-tool-editor").first
    tool.get_by_label("Tool's name").fill("quote")
    tool.get_by_role("button", name="Remove this step").click()
    tool.get_by_role("button", name="Add an argument").click()
    tool.get_by_label("Argument 1").fill("lines")
    tool.get_by_label("Argument's type").focus()
    tool.get_by_label("Argument's type").select_option(label="list")
    tool.get_by_label("Type of each of lines").select_option(label="object")
    for name in ("dish", "count"):
        tool.get_by_role("button", name="Add a field to each of lines").click()
        tool.get_by_label("Field's name").last.fill(name)
        page.keyboard.press("Tab")
    tool.get_by_label("Type of count").select_option(label="whole number")
    tool.get_by_label("More about count").click()
    tool.get_by_label("Least for count").fill("1")

    step = add_step(tool, "Take one row of")
    step.get_by_role("button", name="For each entry…").click()
    step.get_by_role("button", name="Add a condition").click()
    step.get_by_label("Column", exact=True).select_option("dish")
    step.get_by_label("Comparison").select_option(label="contains")
    step.get_by_label("Where the value comes from").select_option(label="that entry’s dish")
    step = add_step(tool, "Work out")
    step.get_by_label("Formula").fill("sum(line.count * row.price for line, row in zip(lines, menu))")
    tool.get_by_label("Argument 1").fill("items")
    page.keyboard.press("Tab")
    expect(readback).to_contain_text("For each entry of items: takes the first of the menu where dish contains")

    tool.get_by_label("What items holds").select_option(label="a list")
    tool.get_by_label("items, item 1, dish", exact=True).fill("sou")
    tool.get_by_label("items, item 1, count", exact=True).fill("0")
    tool.get_by_role("button", name="Try the tool").click()
    expect(tool.get_by_role("status")).to_contain_text("items[0].count: 0 is less than the minimum of 1")
    tool.get_by_label("items, item 1, count", exact=True).fill("100")
    tool.get_by_role("button", name="Try the tool").click()
    expect(tool.get_by_role("status")).to_contain_text('"total":435}')

    page.get_by_text("Paste tool definitions").click()
    page.get_by_label("Tool definitions").fill(json.dumps(PASTED))
    page.get_by_role("button", name="Add these tools").click()
    expect(page.get_by_text("It is of the type web_search")).to_be_visible()
    tool = page.locator(".vp-tool-editor").last
    tool.get_by_text("get_hours").click()
    step = add_step(tool, "Give a fixed reply")
    step.get_by_label("Fixed reply").fill("Shut")
    step.get_by_role("button", name="Only when…").click()
    step.get_by_label("What is tested").select_option(label="the day given")
    step.get_by_label("Comparison").select_option(label="is one of")
    step.get_by_label("Value to compare with").fill("Sunday, Monday")
    step.get_by_role("button", name="Move up").click()
    tool.get_by_label("Try day").fill("monday")
    tool.get_by_role("button", name="Try the tool").click()
    expect(tool.get_by_role("status")).to_contain_text('{"text":"Shut"}')

    page.get_by_role("button", name="Save", exact=True).click()
    expect(page.get_by_text("Saved as version 1")).to_be_visible()
    expect(readback).to_contain_text("each object with dish (text) and count (whole number, at least 1)")
    assert page.faults == []
    page.close()
