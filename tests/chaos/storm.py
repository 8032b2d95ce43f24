"""Rounds of work, each met by faults. An installation with no servers has only those that apply to it."""

import http.client
import json
import sqlite3
import time
import urllib.request
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from functools import partial

import psycopg

from tests.chaos.weather import ModelApi
from tests.support.calls import agent, call_file, caller, scenario_file, uses
from tests.support.scoring import BOOKED, binary
from tests.support.servers import free_port, wait_for
from tests.support.services import Service

MOODS = ["429", "529", "garbage", "hang-up", "silence"]
FAULTS = [*MOODS, "kill a worker", "kill all workers", "kill the web", "empty Redis", "restart PostgreSQL", "crash it"]
FAULTS += ["kill workers that hold the cap"]
FAULT_SECONDS = 4
JUDGE_CAP = 25
SET_UP = """
from evaluations.connectors.agent import AgentSpec
from evaluations.checks.catalogue import MetricFile
from evaluations.authoring.authoring import Author
from evaluations.calls.inboxes import set_up_inbox
from scenarios_app import publishing, vault
from scenarios_app.spec.scenario import Scenario as Spec
from scenarios_app.teams import team_named
team = team_named(None)
Team.objects.update(judge_model="claude-haiku-4-5", judge_daily_cap_usd=JUDGE_CAP)
played = AgentSpec(name="Played", connector="claude", model="claude-haiku-4-5", backend="restaurant")
publishing.freeze(Agent, team, played), publishing.freeze(Scenario, team, Spec.model_validate(SCENARIO))
line = publishing.publish(Agent(team=team, evaluation_enabled=True), AgentSpec(name="Line"))
for metric in METRICS:
    row = publishing.publish(Metric(team=team), MetricFile.model_validate(metric).root)
    ScorecardEntry.objects.create(team=team, agent=line, group="agent", metric=row, must_pass=True)
set_up_inbox(Author(team, None, 3), line, "voiceproof", "")
inbox = Inbox.objects.get()
print(json.dumps([inbox.token, vault.reveal(line, [inbox.audience])[inbox.audience]]))
"""
START = """
from evaluations.runs import runs
options = runs.RunOptions(repeats=REPEATS, concurrency=25)
print(runs.start_run(Agent.objects.get(name="Played").current, [Scenario.objects.get().current], options).pk)
"""


def production_call(number):
    """Every fifth never books, and so must fail."""
    booking = uses("create_reservation") * bool(number % 5)
    return call_file(caller(), booking, agent("It is booked."), id=f"call-{number}", before=None, after=None)


class Storm:
    def __init__(self, installation, chance, postgres=None, redis=None):
        self.here, self.chance, self.postgres, self.redis = installation, chance, postgres, redis
        self.api, self.acknowledged, self.planned = ModelApi(), [], 0
        self.killed_trials = 0
        self.service = Service(self.api.answer)
        installation.env |= {"ANTHROPIC_BASE_URL": self.service.url, "ANTHROPIC_API_KEY": "a-key-for-the-storm"}
        self.port = free_port()
        self.web = installation.portal("serve", "--no-worker", port=self.port)
        given = f"JUDGE_CAP, SCENARIO, METRICS = {JUDGE_CAP}, {scenario_file()!r}, {[BOOKED, binary('Polite')]!r}"
        token, self.secret = installation.python(given + SET_UP)
        self.inbox = f"{installation.url}/api/v1/inbound/{token}/"
        self.workers = [installation.spawn("worker") for _ in range(3 if redis else 1)]
        self.others = [installation.spawn("scheduler")] if redis else []

    def round(self, faults, trials, deliveries, before_faults=lambda: None):
        """Returns the seconds from the last fault's end until trials and scoring had both moved again."""
        run = self.here.python(f"REPEATS = {trials}{START}")
        self.planned += trials
        wait_for(lambda: self.one(f"SELECT passed FROM evaluations_run WHERE id = {run}"), 120)
        before_faults()  # not among the deliveries, which could all be judged before a fault that needs one
        first, pause = len(self.acknowledged), 8 * FAULT_SECONDS * len(faults) / deliveries
        with ThreadPoolExecutor(8) as senders:
            sent = [senders.submit(self._deliver, number, pause) for number in range(first, first + deliveries)]
            time.sleep(self.chance.uniform(0.3, 1.5))
            for fault in faults:
                self._inflict(fault)
            ended = time.monotonic()
            streams = [
                (f"SELECT passed + inconclusive FROM evaluations_run WHERE id = {run}", trials),
                (
                    "SELECT count(*) FROM evaluations_call WHERE agent_outcome IN ('passed', 'failed')",
                    first + deliveries,
                ),
            ]
            for query, whole, before in [(query, whole, self.one(query)) for query, whole in streams]:
                wait_for(lambda: self.one(query) >= min(before + 1, whole), 300)  # noqa: B023
            resumed = time.monotonic() - ended
            self.acknowledged += [each.result() for each in sent]
        return resumed

    def drain(self):
        left = (
            "SELECT (SELECT count(*) FROM evaluations_run WHERE status IN ('queued', 'running'))"
            " + (SELECT count(*) FROM evaluations_delivery WHERE status = 'waiting')"
            " + (SELECT count(*) FROM evaluations_gradingtask)"
        )
        wait_for(lambda: not self.one(left), 600)
        return [process.log for process in [self.web, *self.workers, *self.others] if process.poll() is not None]

    def one(self, query):
        time.sleep(0.1)
        url = self.here.env.get("DATABASE_URL")
        with closing(
            psycopg.connect(url) if url else sqlite3.connect(self.here.folder / "home/voiceproof.sqlite3")
        ) as db:
            [(value,)] = db.execute(query).fetchall()
            db.commit()
            return value

    def post(self, url, body, secret, pause):
        """As a vendor does: until it is acknowledged."""
        headers = {"Authorization": f"Bearer {secret}", "Content-Type": "application/json"}
        request, deadline = urllib.request.Request(url, body, headers), time.monotonic() + 120
        while True:
            assert time.monotonic() < deadline, "the portal did not come back"
            time.sleep(pause)
            with suppress(OSError, http.client.HTTPException), urllib.request.urlopen(request, timeout=10) as reply:
                return json.load(reply)

    def _deliver(self, number, pause):
        """Now and then a call comes twice."""
        body, wanted = json.dumps(production_call(number)).encode(), 1 + (number % 20 == 0)
        while wanted:
            wanted -= "delivery" in self.post(self.inbox, body, self.secret, pause)
        return number

    def _await_every_start(self):
        """A process that cannot start is its supervisor's to start again, and there is none here."""
        for process in [*self.workers, *self.others]:
            wait_for(partial(self.one, f"SELECT count(*) FROM evaluations_process WHERE name LIKE '% {process.pid}'"))

    def _kill_workers(self, places):
        for place in places:
            assert self.workers[place].poll() is None, self.workers[place].log.read_text()
            self.workers[place].kill()
            self.workers[place].wait()
        if len(places) == len(self.workers):
            self.killed_trials += self.one("SELECT count(*) FROM evaluations_trial WHERE lease_id IS NOT NULL")
        for place in places:
            self.workers[place] = self.here.spawn("worker")

    def _kill_workers_that_hold_the_cap(self):
        """While the judge's requests are billed and unanswered. What they hold is then made the whole of the cap."""
        before, self.api.mood = self.api.unanswered, "bill the judge and stall"
        wait_for(lambda: self.api.unanswered > before, 120)
        held = self.one("SELECT max(id) FROM evaluations_judgereservation")
        self._kill_workers(range(len(self.workers)))
        self.api.mood = "well"
        self.one(f"UPDATE evaluations_judgereservation SET usd = {JUDGE_CAP} WHERE id = {held} RETURNING id")

    def _inflict(self, fault):
        if fault in MOODS:
            self.api.mood = fault
            time.sleep(FAULT_SECONDS)
            self.api.mood = "well"
        elif fault == "kill a worker":
            self._kill_workers([self.chance.randrange(len(self.workers))])
        elif fault == "kill all workers":
            self._kill_workers(range(len(self.workers)))
        elif fault == "kill workers that hold the cap":
            self._kill_workers_that_hold_the_cap()
        elif fault == "kill the web":
            self.here.kill_with_children(self.web)
            self.web = self.here.spawn("serve", "--no-worker", "--port", self.port)
        elif fault == "empty Redis":
            self._await_every_start()
            self.redis.close()
            time.sleep(FAULT_SECONDS)
            self.redis.start()
        else:
            self._await_every_start()
            self.postgres.stop("immediate" if fault == "crash it" else "fast")
            time.sleep(FAULT_SECONDS)
            self.postgres.start()
