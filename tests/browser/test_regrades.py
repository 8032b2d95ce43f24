from playwright.sync_api import expect

from tests.support.browsing import sign_in
from tests.support.calls import agent, call_file, caller
from tests.support.scoring import judge_answers, scale
from tests.support.services import error

SET_UP = f"""
from evaluations.checks.catalogue import MetricFile
from evaluations.models import Agent, Metric
from evaluations.scoring import scorecards
from scenarios_app import publishing
line = Agent.objects.get()
rubric = publishing.publish(Metric(team=line.team), MetricFile.model_validate({scale("Calm")}).root)
scorecards.add_metric(line, "caller", rubric)
Agent.objects.update(evaluation_enabled=True, caller_minimum=3)
"""


def test_a_regrade_stops_without_credit_is_resumed_and_is_undone(local, browser, serve):
    judge = serve(judge_answers({"calm": "3"}))
    local.env |= {"ANTHROPIC_BASE_URL": judge.url, "ANTHROPIC_API_KEY": "test"}
    local.portal("serve")
    files = [local.file(f"{name}.json", call_file(caller(), agent("Hi."), id=name)) for name in ("one", "two")]
    local.run("import", files[0], "--agent", "Line")
    local.python(SET_UP)
    local.run("import", files[0], "--agent", "Line")
    page = sign_in(browser, local.url, local.user, local.password)
    page.get_by_role("link", name="Call History").click()
    page.get_by_role("link", name="Regrade all").click()
    expect(page.get_by_role("heading", name="1 call,")).to_be_visible()
    local.run("import", files[1], "--agent", "Line")
    judge.answer = lambda body: error(400, "Your credit balance is too low")
    page.get_by_role("button", name="Start grading").click()
    expect(page.locator("#regrade")).to_contain_text("Stopped 0 of 1 call graded", timeout=60_000)
    expect(page.locator("#regrade")).to_contain_text("credit balance is too low")

    judge.answer = judge_answers({"calm": "2", "composed": "3"})
    page.get_by_role("button", name="Resume").click()
    page.locator("#regrade").get_by_role("link", name="1", exact=True).click(timeout=60_000)
    expect(page.get_by_role("link", name="two", exact=True)).to_have_count(0)
    page.get_by_role("link", name="one", exact=True).click()
    page.get_by_role("button", name="Make current").click()
    expect(page.locator(".vp-verdict.passed")).to_be_visible()

    page.get_by_role("link", name="Metrics", exact=True).first.click()
    page.get_by_role("link", name="Calm").click()
    page.get_by_label("Name").fill("Composed")
    page.get_by_role("button", name="Try this metric").click()
    expect(page.locator("#tried li.passed")).to_have_count(2, timeout=30_000)
    expect(page.locator("#tried li").first).to_be_in_viewport()
    assert page.faults == []
