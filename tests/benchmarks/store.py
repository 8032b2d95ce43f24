"""An installation to time, and the sizes of what goes into it."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from evaluations.core.gate import FAILED, INCONCLUSIVE, PASSED
from tests.benchmarks import made_up
from tests.support.installation import PRELUDE, Installation
from tests.support.servers import Postgres, Redis

# From a small process, since a child's peak memory starts at its parent's size.
MEASURE = """
import os, sys, time
began = time.perf_counter()
_, status, usage = os.wait4(os.posix_spawn(sys.argv[1], sys.argv[1:], os.environ), 0)
print(os.waitstatus_to_exitcode(status), time.perf_counter() - began, usage.ru_maxrss, file=sys.stderr)
"""
ADMIN = """
from django.test import Client
client, token = Client(), ApiToken(team=Team.objects.get(), name="Benchmark", role=3)
client.force_login(User.objects.get())
secret, csrf = token.mint(), "c" * 32
token.save()
cookie = f"{client.cookies.output(attrs=[], header='').strip()}; csrftoken={csrf}"
print(json.dumps({"Cookie": cookie, "X-CSRFToken": csrf, "Authorization": f"Bearer {secret}"}))
"""
WEBHOOK = """
from evaluations.connectors.agent import AgentSpec
from evaluations.checks.catalogue import MetricFile
from evaluations.authoring.authoring import Author
from evaluations.calls.inboxes import set_up_inbox
from scenarios_app import publishing, teams, vault
team = teams.team_named(None)
agent = publishing.publish(publishing.named(Agent, team, "Line"), AgentSpec(name="Line"))
for group, its in CARD.items():
    for metric in its["metrics"]:
        row = publishing.publish(Metric(team=team), MetricFile.model_validate(metric).root)
        ScorecardEntry.objects.create(team=team, agent=agent, group=group, metric=row)
Agent.objects.filter(pk=agent.pk).update(evaluation_enabled=True)
Team.objects.update(judge_daily_cap_usd=None)
set_up_inbox(Author(team, None, 3), agent, "voiceproof", "")
inbox = Inbox.objects.get()
print(json.dumps([f"/api/v1/inbound/{inbox.token}/", vault.reveal(agent, [inbox.audience])[inbox.audience]]))
"""
COPY = """
import time
from django.db import connection
from evaluations.storage import tallying
last = Call.objects.latest("pk").pk
with connection.cursor() as cursor:
    for copy in range(1, COPIES + 1):
        for model in MODELS:
            own = "id" if model is Call else "call_id"
            new = {own: f"{own} + {copy * last}", "key": f"key || '/{copy * last}'", "trial_id": "NULL"}
            new |= {name: f"{name} + {copy % 97}" for name in ("first_sound_ms", "first_useful_answer_ms")}
            names = [field.column for field in model._meta.fields if field.column != "id" or model is Call]
            into, values = ", ".join(f'"{name}"' for name in names), ", ".join(new.get(name, name) for name in names)
            table = model._meta.db_table
            cursor.execute(f"INSERT INTO {table} ({into}) SELECT {values} FROM {table} WHERE {own} <= {last}")
    if connection.vendor == "postgresql":
        cursor.execute("SELECT setval('evaluations_call_id_seq', max(id)) FROM evaluations_call; ANALYZE")
tallying.mark_everything(Team.objects.get())
began = time.monotonic()
tallying.catch_up(Team.objects.get(), 3600)
print(json.dumps([Call.objects.count(), time.monotonic() - began]))
"""


class Sizes(NamedTuple):
    calls: int = 2000
    turns: int = 170  # twelve minutes
    scenarios: int = 50
    rows: int = 1000

    def times(self, factor):
        return Sizes(*(size * factor for size in self))


class Figure(NamedTuple):
    seconds: float
    megabytes: float | None = None


class Store(Installation):
    def timed(self, *arguments):
        """A whole command. What it printed is left in `output`."""
        self.output = self.folder / "output"
        command = [sys.executable, "-S", "-c", MEASURE, self.program, *map(str, arguments)]
        with self.output.open("w") as output:
            done = subprocess.run(
                command, env=self.env, cwd=self.folder, stdout=output, stderr=subprocess.PIPE, text=True
            )
        status, seconds, peak = map(float, done.stderr.splitlines()[-1].split())
        assert status in (PASSED, FAILED, INCONCLUSIVE), done.stderr
        assert "Traceback" not in done.stderr, done.stderr
        return Figure(seconds, peak / 2 ** (20 if sys.platform == "darwin" else 10))

    def timed_job(self, set_up, job):
        code = f"{PRELUDE}\nimport time\n{set_up}\nbegan = time.perf_counter()\n{job}\n"
        whole = self.timed("manage", "shell", "-v0", "-c", f"{code}print(time.perf_counter() - began)")
        return whole._replace(seconds=json.loads(self.output.read_text()))

    def admin_headers(self):
        return self.python(ADMIN)

    def open_webhook(self, card=made_up.SCORECARD):
        self.webhook, self.webhook_secret = self.python(f"CARD = {card!r}{WEBHOOK}")

    def multiply(self, copies, models):
        """Repeat the rows that lists read, which is far quicker than importing as many calls.

        Returns how many calls there are, and the seconds that counting them all took.
        """
        return self.python(f"COPIES, MODELS = {copies}, [{models}]{COPY}")


@contextmanager
def new_store(postgres, folder=None, **variables):
    with ExitStack() as stack:
        if postgres:
            variables["DATABASE_URL"] = stack.enter_context(closing(Postgres())).new_database()
            variables["REDIS_URL"] = stack.enter_context(closing(Redis())).url
        folder = folder or stack.enter_context(tempfile.TemporaryDirectory())
        os.makedirs(folder, exist_ok=True)
        yield stack.enter_context(closing(Store(folder, **variables)))
