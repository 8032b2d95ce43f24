"""An action is of the size that was shown, and a run says what it left out or overspent."""

import random
import re
from decimal import Decimal
from html import unescape

import pytest
from django.utils import timezone

from evaluations.alerts import regressions, scheduling
from evaluations.models import Agent, Run, Schedule
from evaluations.runs import runs
from evaluations.runs.figures import warnings_of
from evaluations.runs.leases import RunLease
from scenarios_app import publishing
from scenarios_app.models import Scenario, Suite
from tests.support.calls import scenario
from tests.support.playing import agent_spec, planned, played, trial
from tests.support.services import error, http_agent
from tests.support.tokens import client_of


def press(client, run, label, page=None, **sent):
    page = page or client.get(f"/evaluations/run/{run.pk}/change/").text
    return client.post(unescape(re.search(f'formaction="([^"]+)">{label}<', page)[1]), sent, follow=True).text


def partly_played(team, service, status, **options):
    """Of ten trials, three are inconclusive and seven have not been played."""
    run = planned(team, agent_spec(service.url), repeats=10, **options)
    lease, outage = RunLease.begin(run.pk), trial(agent_spec(service.url))
    for _ in range(3):
        [claim] = lease.exchange([], 0, 1)
        call = outage.call.model_copy(update={"id": str(claim.trial_id)})
        lease.exchange([outage._replace(trial_id=claim.trial_id, call=call)], 0, 0)
    lease.end()
    Run.objects.update(status=status)
    service.answer = http_agent(cost_usd=0.1)
    return Run.objects.get()


@pytest.mark.parametrize("status", ["cancelled", "stopped"])
def test_a_retry_leaves_unplayed_trials_for_resume(team, serve, member, status):
    client, run = member(), partly_played(team, serve(lambda _: error(500)), status)
    stale = client.get(f"/evaluations/run/{run.pk}/change/").text
    press(client, run, "Retry 3 inconclusive")
    assert (played(run).status, run.passed, run.unplayed) == (status, 3, 7)
    assert set(run.calls.values_list("trial__number", flat=True)) == {1, 2, 3}
    press(client, run, "Resume the other 7", stale)
    assert (played(run).status, run.passed) == ("finished", 10)


def test_a_stale_button_plays_nothing(team, serve, member):
    client, run = member(), partly_played(team, serve(lambda _: error(500)), "cancelled")
    stale = client.get(f"/evaluations/run/{run.pk}/change/").text
    runs.retry_inconclusive(run)
    runs.cancel(run)
    assert "now has 10 unplayed trials, and not 7" in press(client, run, "Resume the other 7", stale)
    assert played(run).passed == 0


def test_a_retry_takes_the_raised_cap_and_keeps_the_trials_when_it_has_no_room(team, serve, member):
    client, run = member(), partly_played(team, serve(lambda _: error(500)), "stopped")
    Run.objects.update(cap_usd=1, agent_usd=1)
    assert "All of the $1.00 cap is spent" in press(client, run, "Retry 3 inconclusive", cap_usd="1")
    assert played(run).inconclusive == 3
    press(client, run, "Retry 3 inconclusive", cap_usd="5")
    assert (played(run).passed, run.cap_usd, run.spent_usd) == (3, 5, Decimal("1.9"))


def spend(run, attempt, cost_of):
    """Plays the run on a clock on which a trial takes as long as it costs, so that cheap ones end first."""
    lease, under_way, ended, now, most = RunLease.begin(run.pk), [], [], 0, 0
    while (claims := lease.exchange(ended, len(under_way), 100)) or under_way:
        under_way += [(now + (cost := cost_of(claim.number)), claim.trial_id, cost) for claim in claims]
        now, most = min(under_way)[0], max(most, len(under_way))
        ended = [
            attempt._replace(
                trial_id=pk,
                call=attempt.call.model_copy(update={"id": str(pk)}),
                grade=attempt.grade.model_copy(update={"cost_usd": cost}),
            )
            for end, pk, cost in under_way
            if end == now
        ]
        under_way = [each for each in under_way if each[0] > now]
    return lease.run, most


@pytest.mark.parametrize(
    "costs",
    [
        lambda number: "0.1",
        lambda number: random.Random(number).choice(["0.05", "0.1", "0.3"]),
        lambda number: "1" if number % 3 == 0 else "0.01",
        lambda number: "0.1" if number < 60 else "0.45",
    ],
    ids=["even", "varied", "cheap ones end first", "dearer later"],
)
def test_the_cap_holds_with_many_trials_at_once(team, serve, costs):
    agent = agent_spec(serve(http_agent(cost_usd=0.1)).url)
    run = planned(team, agent, repeats=500, cap_usd=Decimal(20))
    run, most = spend(run, trial(agent), lambda number: Decimal(costs(number)))
    assert (run.status, warnings_of(run)) == ("stopped", [])
    assert 20 - run.dearest_usd < run.spent_usd <= 20
    assert most > 2
    assert ("All of the $20.00" if run.spent_usd == 20 else "so another could pass it") in run.message


@pytest.mark.parametrize("repeats", [1, 2])
def test_a_cap_that_was_passed_is_said_to_be(team, serve, repeats):
    run = played(planned(team, agent_spec(serve(http_agent(cost_usd=1)).url), repeats=repeats, cap_usd=Decimal(2)))
    assert warnings_of(run)[0].startswith("The run spent $1.00 more than its cap of $2.00.")
    assert ("$3.00 is spent, which is $1.00 over the $2.00 cap." in run.message) == (repeats == 2)


@pytest.fixture
def suite(team):
    suite = Suite.objects.create(team=team, name="Nightly")
    suite.scenarios.set([publishing.freeze(Scenario, team, scenario(id=name)).owner for name in ("Ready", "Rough")])
    Scenario.objects.filter(name="Rough").update(is_draft=True)
    return suite


def test_a_suites_drafts_are_named_wherever_its_result_is(team, serve, member, suite):
    client, agent = member(), publishing.freeze(Agent, team, agent_spec(serve(http_agent()).url)).owner
    api, other = client_of(team), publishing.freeze(Scenario, team, scenario(id="Other")).owner
    for form in ("run", "schedule"):
        assert "Nightly (leaves out 1 draft)" in client.get(f"/evaluations/{form}/add/").text
    sent = {"agent": agent.pk, "suite": suite.pk, "concurrency": 5, "repeats": 1}
    client.post("/evaluations/run/add/", sent)
    client.post("/evaluations/run/add/", {**sent, "scenarios": [other.pk]})
    api.post("/api/v1/runs", {"agent": "Bistro", "suite": "Nightly", "repeats": 1}, "application/json")
    schedule = Schedule.objects.create(team=team, name="N", agent=agent, suite=suite, repeats=1, concurrency=1)
    firing = scheduling.fire(schedule, timezone.now(), timezone.now())
    assert [run.suite for run in Run.objects.order_by("pk")] == [suite, None, suite, suite]
    said = "Not played: 1 draft of the suite (“Rough”)."
    for run in map(played, Run.objects.all()):
        assert said in client.get(f"/evaluations/run/{run.pk}/change/").text
        assert api.get(f"/api/v1/runs/{run.pk}").json()["run"]["drafts_left_out"] == ["Rough"]
        assert said in api.get(f"/api/v1/runs/{run.pk}/junit").text
    regressions.review_finished()
    firing.refresh_from_db()
    assert said in firing.note
    assert client.get("/evaluations/run/").text.count("1 draft left out") == 4
    Scenario.objects.update(is_draft=True)
    assert "Not played: 2 drafts" in client.post("/evaluations/run/add/", sent).text


def test_run_again_keeps_the_suite_and_title_and_says_what_has_changed(team, serve, member, suite):
    client, agent = member(), publishing.freeze(Agent, team, agent_spec(serve(http_agent(cost_usd=0.01)).url))
    options = runs.RunOptions(2, 7, Decimal("2.5"), title="Release 12", suite=suite)
    first = played(runs.plan_run(agent, runs.versions_in(suite), options))
    url = f"/evaluations/run/add/?again={first.pk}"
    page = client.get(url)
    assert "Unlike run" not in page.text
    client.post(url, {name: value for name, value in page.context["form"].initial.items() if value})
    second = played(Run.objects.first())
    assert second != first
    for name in ("suite", "title", "planned", "concurrency", "cap_usd"):
        assert getattr(second, name) == getattr(first, name)
    assert client.get(f"/evaluations/run/compare/?runs={second.pk}").context["baseline"] == [first]
    Scenario.objects.update(is_draft=False)
    Scenario.objects.filter(name="Ready").update(archived=True)
    assert re.search("no longer in the suite: “Ready”.*New in the suite: “Rough”", client.get(url).text, re.DOTALL)


def test_a_suite_that_has_grown_since_its_estimate_is_not_started(team, serve, member):
    client, suite = member(), Suite.objects.create(team=team, name="Nightly")
    agent = planned(team, agent_spec(serve(http_agent()).url)).agent_version.owner
    first, second = (publishing.publish(Scenario(team=team), scenario(id=name)) for name in "ab")
    suite.scenarios.add(first)
    asked = {"agent": agent.pk, "suite": suite.pk, "repeats": 5, "concurrency": 1}
    estimate = client.get("/evaluations/run/estimate/", asked).text
    asked |= {name: unescape(value) for name, value in re.findall(r'name="(\w+)" value="([^"]*)"', estimate)}
    suite.scenarios.add(second)

    assert "now has 10 trials, and not 5" in client.post("/evaluations/run/add/", asked).text
    client.post("/evaluations/run/add/", asked | {"repeats": 2})  # typed after the estimate, so it has none yet
    assert [run.planned for run in Run.objects.filter(suite=suite)] == [4]
