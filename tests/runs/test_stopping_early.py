"""Stored runs that stop once their gate is settled."""

import asyncio
from decimal import Decimal

import pytest

from evaluations.core.comparison import compare
from evaluations.core.gate import FAILED, PASSED, gate
from evaluations.core.statistics import wilson
from evaluations.models import Agent, Run
from evaluations.runs import runs
from evaluations.runs.early_stop import StopWhen
from evaluations.runs.figures import summary_of, warnings_of
from evaluations.runs.junit import junit_download
from evaluations.runs.sides import side_of, usual_baseline
from scenarios_app.models import Scenario
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.scenario import Scenario as ScenarioSpec
from tests.support.playing import agent_spec, planned, played
from tests.support.services import error

RIGHT, WRONG = {"say": "At nine.", "cost_usd": 0.01}, {"say": "No idea.", "cost_usd": 0.01}
AT_85 = StopWhen(0.85)


def question(name="Hours", repeats=20):
    expected = {"spoken_confirmation": {"must_mention": ["nine"]}}
    return parse(
        ScenarioSpec, {"id": name, "input": {"turns": [name]}, "expected": expected, "run": {"repeats": repeats}}
    )


def wrong_about(name):
    return lambda body: WRONG if name in str(body["messages"]) else RIGHT


def test_a_good_agent_stops_early_and_the_saved_trials_are_not_missing(team, serve, member):
    service = serve(lambda _: RIGHT)
    run = played(planned(team, agent_spec(service.url), question(), repeats=300, stop_when=AT_85))
    summary = summary_of(run)
    assert (run.status, run.passed, run.saved, len(service.bodies)) == ("finished", 30, 270, 30)
    assert (summary.inconclusive, summary.not_run, summary.scenarios[0].saved) == (0, 0, 270)
    assert summary.pass_rate == run.counts.pass_rate
    assert summary.pass_rate.low < wilson(30, 30).low
    assert gate(summary, 0.85, None).status == PASSED
    assert "saved 270 of 300 trials, or about $2.70" in warnings_of(run)[0]
    with pytest.raises(BadInput):
        runs.resume(run)
    page = member().get(f"/evaluations/run/{run.pk}/change/").content.decode()
    assert "Saved by stopping early" in page
    assert "Resume" not in page
    assert b"<error" not in junit_download(run).content
    assert b"for another gate" in junit_download(run, minimum_rate=0.95).content
    assert usual_baseline(planned(team, agent_spec(service.url), question())) is None


def test_quick_passes_do_not_settle_a_gate_before_slow_failures_are_in(team, serve):
    async def answer(body):
        reply = wrong_about("Slow")(body)
        await asyncio.sleep(0.05 if reply is WRONG else 0)
        return reply

    specs = question("Quick", repeats=200), question("Slow", repeats=100)
    run = played(planned(team, agent_spec(serve(answer).url), *specs, stop_when=AT_85))
    assert (run.settled, run.passed) == ("below", 2 * run.failed)
    assert gate(summary_of(run), 0.85, None).status == FAILED


def test_one_broken_scenario_stops_a_comparison_and_none_plays_it_whole(team, serve):
    service, specs = serve(lambda _: RIGHT), [question(name) for name in ("One", "Two", "Three", "Four", "Five")]
    agent = agent_spec(service.url)
    baseline = played(planned(team, agent, *specs))
    when = StopWhen.against([baseline])
    assert played(planned(team, agent, *specs, repeats=4, stop_when=when)).passed == 20
    service.answer = wrong_about("Three")
    run = played(planned(team, agent, *specs, stop_when=when))
    comparison = compare(side_of([baseline]), side_of([run]))
    assert (run.settled, run.saved) == ("regressed", 85)
    assert gate(summary_of(run), None, comparison).status == FAILED
    assert comparison.warnings == [
        f"{run} stopped early, after 15 trials. The size of a difference from it may be overstated, "
        "and a small one may be missed."
    ]


def test_a_retry_plays_the_inconclusive_trials_and_no_saved_one(team, serve):
    first = {}

    def one_outage(body):
        return error(500) if first.setdefault("id", body["conversation_id"]) == body["conversation_id"] else RIGHT

    service = serve(one_outage)
    run = played(planned(team, agent_spec(service.url), question(), repeats=300, stop_when=AT_85))
    assert (run.settled, run.inconclusive) == ("above", 1)
    saved = run.saved
    runs.retry_inconclusive(run)
    run.refresh_from_db()
    assert (played(run).status, run.passed, run.saved) == ("finished", 300 - saved, saved)


def test_a_run_that_its_cap_stopped_can_still_stop_early_when_resumed(team, serve):
    agent = agent_spec(serve(lambda _: RIGHT).url)
    run = played(planned(team, agent, question(), repeats=300, stop_when=AT_85, cap_usd=Decimal("0.07")))
    assert (run.status, run.saved) == ("stopped", 0)
    runs.resume(run, None)
    assert (played(run).status, run.passed) == ("finished", 30)


def test_the_form_estimates_a_run_and_needs_a_gate_to_stop_early(team, serve, member):
    service, client = serve(lambda _: {"say": "At nine."}), member()
    first = planned(team, agent_spec(service.url), question(), repeats=2)
    asked = {"agent": Agent.objects.get().pk, "scenarios": Scenario.objects.get().pk, "repeats": 300, "concurrency": 10}

    def estimate(**more):
        return client.get("/evaluations/run/estimate/", asked | more).content.decode()

    assert not estimate(agent="").strip()
    assert "300 trials. The time and the cost are unknown" in estimate()
    played(first)
    assert "The cost is unknown" in estimate()
    service.answer = lambda _: RIGHT
    played(planned(team, agent_spec(service.url), question(), repeats=2))
    assert "costs about $3.00" in estimate()
    assert "At most 300 trials" in estimate(stop_early="on")

    asked["stop_early"] = "on"
    assert "give a minimum or choose a baseline" in client.post("/evaluations/run/add/", asked).content.decode()
    client.post("/evaluations/run/add/", asked | {"minimum_percent": 85, "baseline": first.pk})
    run = Run.objects.first()
    assert (run.stop_minimum, run.next_look, run.items.get().baseline_decided) == (0.85, 5, 2)
