"""More jobs for a storm to hit: platform pulls, traces, insights, runs that stop early and runs with spare trials."""

import json
import time
from concurrent.futures import ThreadPoolExecutor
from datetime import UTC, datetime, timedelta

from tests.support.hosted import AGENT_ID
from tests.support.retell import Retell
from tests.support.services import Service, http_agent, slowly

PULLED_A_ROUND, TRACES_A_ROUND, STEPS_A_TRACE = 60, 40, 2
FAST_TRIALS, FAST_AT_ONCE, EARLY_TRIALS = 800, 60, 300
SET_UP = """
from evaluations.connectors.agent import AgentSpec
from evaluations.platforms import accounts, syncing
from scenarios_app import publishing
from scenarios_app.models import TokenRole
team = Team.objects.get()
for name, url in AGENTS.items():
    publishing.freeze(Agent, team, AgentSpec(name=name, connector="http", url=url, backend="restaurant"))
accounts.save(account := PlatformAccount(team=team, platform="retell", address=ADDRESS), KEY)
names = {"external_id": AGENT_ID, "name": "Pulled", "connector": "retell_text"}
account.agents.create(team=team, step=ConnectedAgent.Step.READY, **names)
accounts.pull_now(account.agents.all()), syncing.sync_platforms()
token = ApiToken(team=team, name="Agent", role=TokenRole.SENDER)
print(json.dumps(token.mint())), token.save()
"""
HURRY = """
from django.utils import timezone
from evaluations.platforms import accounts
def hurry():
    accounts.pull_now(ConnectedAgent.objects.all())
    Insight.objects.filter(token=None, is_stale=True).update(due_at=timezone.now())
    Trace.objects.exclude(due_at=None).update(due_at=timezone.now())
hurry()
"""
START = f"""
from evaluations.runs import early_stop, runs
for name, options in [
    ("Fast", runs.RunOptions(repeats={FAST_TRIALS}, concurrency={FAST_AT_ONCE})),
    ("Early", runs.RunOptions(repeats={EARLY_TRIALS}, concurrency=10, stop_when=early_stop.StopWhen(0.85))),
]:
    runs.start_run(Agent.objects.get(name=name).current, [Scenario.objects.get().current], options)
"""
STORED = """
import time
from evaluations.insights import stored
def is_idle():
    insights = Insight.objects
    waiting = [insights.filter(is_stale=True), insights.exclude(token=None), Trace.objects.filter(call=None)]
    return not any(rows.exists() for rows in waiting) and pulled.count() >= PULLED
pulled, deadline = Call.objects.filter(agent__name="Pulled"), time.monotonic() + 240
while not is_idle() and time.monotonic() < deadline:
    time.sleep(3), hurry()
def tally(run):
    trials = list(run.calls.filter(superseded=False, verdict="passed").values_list("trial", flat=True))
    return {"status": run.status, "counts": [len(trials), len(set(trials)), run.done, run.planned - run.saved],
            "saved": run.saved, "lost": run.lost_attempts}
runs_of = lambda name: [tally(run) for run in Run.objects.filter(agent_version__owner__name=name)]
line = stored.results_of(Insight.objects.get(agent__name="Line"))["production"][stored.ALL_DAYS]
print(json.dumps({
    "pulled": list(pulled.values_list("external_id", flat=True)),
    "traces": [[trace.call and trace.call.external_id, len(trace.steps)] for trace in Trace.objects.all()],
    "searched": line.calls,
    "fast": runs_of("Fast"),
    "early": runs_of("Early"),
}))
"""
HELD_BY_A_FAST_RUN = f"""
SELECT coalesce(max(held), 0) FROM (SELECT count(*) AS held FROM evaluations_trial JOIN evaluations_run AS run
ON run.id = run_id WHERE lease_id IS NOT NULL AND concurrency = {FAST_AT_ONCE} GROUP BY run_id) AS runs
"""


def export_of(call_number, step):
    now = time.time_ns()
    attributes = {"voiceproof.call_id": f"call-{call_number}", "voiceproof.stage": "model"}
    span = {
        "traceId": f"{call_number + 1:032x}",
        "spanId": f"{step + 1:016x}",
        "startTimeUnixNano": now - 10**9,
        "endTimeUnixNano": now,
        "attributes": [{"key": key, "value": {"stringValue": value}} for key, value in attributes.items()],
    }
    return json.dumps({"resourceSpans": [{"scopeSpans": [{"spans": [span]}]}]}).encode()


class SideWork:
    def __init__(self, storm):
        self.storm, self.platform, self.traced = storm, Retell(), []
        self.rounds_with_spares = 0
        self._exporters = ThreadPoolExecutor(4)
        agents = {"Fast": Service(http_agent()).url, "Early": Service(slowly(http_agent(), 0.25)).url}
        given = f"AGENTS, ADDRESS, KEY, AGENT_ID = {(agents, self.platform.url, self.platform.key, AGENT_ID)!r}"
        self.token = storm.here.python(given + SET_UP)

    def begin(self):
        """Just before a round's faults. It waits a little for spare trials to be held, so that a fault meets some."""
        for number in range(len(self.platform.calls), len(self.platform.calls) + PULLED_A_ROUND):
            self.platform.add_call(f"pulled-{number}", datetime.now(UTC) - timedelta(minutes=2))
        self.platform.be_busy(2, seconds=2)
        self.storm.here.python(START + HURRY)
        first = len(self.storm.acknowledged)
        self.traced += [self._exporters.submit(self._trace, number) for number in range(first, first + TRACES_A_ROUND)]
        self.rounds_with_spares += any(self.storm.one(HELD_BY_A_FAST_RUN) > FAST_AT_ONCE for _ in range(30))

    def _trace(self, call_number):
        """Each step comes in a batch of its own, and the first comes twice."""
        for step in [*range(STEPS_A_TRACE), 0]:
            self.storm.post(f"{self.storm.here.url}/api/v1/traces", export_of(call_number, step), self.token, 0.3)
        return f"call-{call_number}"

    def settle(self):
        """After the storm has drained. Returns the faults found, and the figures."""
        traced = sorted([each.result(), STEPS_A_TRACE] for each in self.traced)
        stored = self.storm.here.python(f"PULLED = {len(self.platform.calls)}{HURRY}{STORED}")
        fast, early = stored["fast"], stored["early"]
        checks = {
            "A platform's call is missing or doubled": sorted(stored["pulled"]) == sorted(self.platform.calls),
            "A trace is missing, doubled or not with its call": sorted(stored["traces"], key=str)
            == sorted(traced, key=str),
            "Insights missed a call, or counted one twice": stored["searched"] == len(self.storm.acknowledged),
            "A fast run's trial is missing or doubled": all(map(_adds_up, fast)),
            "A run that stops early has a trial missing or doubled": all(map(_adds_up, early)),
            "A run did not stop early": all(run["saved"] for run in early),
        }
        figures = [
            f"{len(stored['pulled']):,} calls pulled of {len(self.platform.calls):,} on the platform",
            f"{len(stored['traces']):,} traces of {len(traced):,} acknowledged",
            f"{stored['searched']:,} calls searched for insights",
            f"{_in_words(fast)} in fast runs, with spares seen before {self.rounds_with_spares} rounds",
            f"{_in_words(early)} in runs that stop early, and {sum(run['saved'] for run in early):,} saved",
        ]
        return [fault for fault, holds in checks.items() if not holds], figures


def _adds_up(run):
    return run["status"] == "finished" and len(set(run["counts"])) == 1


def _in_words(runs):
    return f"{sum(run['counts'][0] for run in runs):,} trials ({sum(run['lost'] for run in runs)} played again)"
