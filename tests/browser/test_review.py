import json

from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.calls import BOOKING, agent, books, call_file, caller
from tests.support.playing import agent_spec
from tests.support.scoring import binary, judge_answers
from tests.support.services import http_agent

TOO_SOON = "You're all set."


def test_from_a_failed_production_call_to_a_label_a_scenario_and_a_run_that_fails_alike(local, browser, serve):
    judge, bot = (
        serve(judge_answers()),
        serve(http_agent([(TOO_SOON, [("create_reservation", BOOKING)]), ("Bye.", [])])),
    )
    local.env |= {"ANTHROPIC_BASE_URL": judge.url, "ANTHROPIC_API_KEY": "test"}
    local.portal("serve")
    page = sign_in(browser, local.url, local.user, local.password)
    calls = [call_file(caller(), agent(TOO_SOON), books(result={"id": 1}), id=f"call-{n}") for n in range(2)]
    metrics = [binary("Polite"), {"name": "In time", "kind": "no_early_claim"}]
    local.python(
        "SPEC, CALLS, METRICS = "
        f"json.loads({json.dumps([agent_spec(bot.url, backend=None).document(), calls, metrics])!r})\n{SET_UP}"
    )
    page.get_by_role("link", name="Review").first.click()
    page.get_by_role("link", name="Start reviewing").click()
    expect(page.get_by_text("2 in the queue")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("c")
    page.keyboard.type("Said 1 too soon")
    page.keyboard.press("Escape")
    page.keyboard.press("1")
    expect(page.get_by_text("1 in the queue")).to_be_visible()
    failed = page.url

    page.get_by_role("link", name="Not calibrated").click()
    page.get_by_role("button", name="Draw a sample").click()
    expect(page.get_by_text("You have labelled 0 calls")).to_be_visible()
    page.wait_for_load_state()
    page.keyboard.press("f")
    expect(page.get_by_text("You have labelled 1 call;")).to_be_visible()
    page.get_by_role("link", name="Calibration").click()
    expect(page.locator("#disagreements li")).to_have_count(1)

    page.goto(failed)
    page.get_by_role("button", name="Make a scenario from this call").click()
    expect(page.get_by_role("link", name="a production call")).to_be_visible()
    assert "under Alfa?" in page.content()
    page.get_by_label("Agent to try it with").select_option(index=1)
    page.get_by_role("button", name="Try it").click()
    expect(page.get_by_text("before it called create_reservation").first).to_be_visible(timeout=60_000)
    assert local.python("print(json.dumps(list(Comment.objects.values_list('text', flat=True))))") == [
        "Sorted as agent. Said 1 too soon"
    ]
    assert page.faults == []


def test_what_is_typed_outlasts_a_refresh_a_refusal_and_a_colleague(local, browser):
    local.portal("serve")
    page, colleague = (sign_in(browser, local.url, local.user, local.password) for _ in range(2))
    calls = [call_file(caller(), agent(TOO_SOON), books(result={"id": 1}), id=f"call-{n}") for n in range(2)]
    set_up = [agent_spec(local.url, backend=None).document(), calls, [{"name": "In time", "kind": "no_early_claim"}]]
    local.python(f"SPEC, CALLS, METRICS = json.loads({json.dumps(set_up)!r})\n{SET_UP}")
    local.python("print(Call.objects.update(agent_outcome=Call.RUNNING))")
    for each in (page, colleague):
        each.goto("/evaluations/call/1/change/")

    page.get_by_label("Verdict").select_option("passed")
    page.get_by_label("Assignee").select_option(label=local.user)
    page.get_by_label("Comment").press_sequentially("It fine")
    for _ in "fine":
        page.keyboard.press("ArrowLeft")
    colleague.get_by_role("button", name="Infrastructure or evidence").click()
    expect(page.get_by_text("Sorted as infrastructure")).to_be_visible()
    page.keyboard.type("was ")
    expect(page.get_by_label("Comment")).to_have_value("It was fine")

    page.get_by_role("button", name="Grader").click()
    expect(page.get_by_text("Since you opened this call, it was sorted as infrastructure")).to_be_visible()
    page.get_by_label("Comment").fill("")
    page.get_by_role("button", name="Grader").click()
    expect(page.get_by_text("Say why")).to_be_visible()
    page.get_by_label("Comment").fill("It was fine")
    page.get_by_role("button", name="Grader").click()
    expect(page.locator("#correction")).to_contain_text("Passed")
    expect(page.locator("#review summary")).to_contain_text(local.user)

    page.goto("/?kind=production")
    expect(page.locator("#pass-rate")).to_have_text("0%")
    page.get_by_label("Verdicts").select_option("reviewed")
    page.get_by_role("button", name="Show", exact=True).click()
    expect(page.locator("#pass-rate")).to_have_text("50%")
    page.locator("#faults").get_by_role("link", name="Grader").click()
    expect(page.locator(".vp-history tbody tr")).to_contain_text(["Overruled: graded failed"])
    assert page.faults == []


SET_UP = """
from evaluations.connectors.agent import AgentSpec
from evaluations.checks.catalogue import MetricFile
from evaluations.calls import receiving, deliveries
from evaluations.scoring import scorecards, scoring
from scenarios_app import publishing
import time
team = Team.objects.get()
agent = publishing.publish(Agent(team=team, evaluation_enabled=True), AgentSpec.model_validate(SPEC))
for metric in METRICS:
    scorecards.add_metric(agent, "agent", publishing.publish(Metric(team=team), MetricFile.model_validate(metric).root))
for call in CALLS:
    receiving.receive(agent, "test", json.dumps(call).encode())
deadline = time.monotonic() + 60
while Call.objects.filter(verdict="failed").count() < 2 and time.monotonic() < deadline:
    time.sleep(0.1)
print("null")
"""
