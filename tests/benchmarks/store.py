"""An installation to time, and the sizes of what goes into it."""

import json
import os
import subprocess
import sys
import tempfile
from contextlib import ExitStack, closing, contextmanager
from typing import NamedTuple

from evaluations.core.gate import FAILED, INCONCLUSIVE, PASSED
from portal.launcher import is_listening
from tests.benchmarks import made_up
from tests.support.installation import PRELUDE, Installation
from tests.support.servers import Postgres, Redis, free_port, wait_for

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
client.force_login(User.objects.earliest("pk"))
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
from django.db import connection
last, columns = Call.objects.latest("pk").pk, {Call: "id", CallTraits: "evidence_id", Opening: "evidence_id"}
on_sqlite = connection.vendor == "sqlite"
copies = f"WITH RECURSIVE copies (n) AS (SELECT 0 UNION ALL SELECT n + 1 FROM copies WHERE n + 1 < {COPIES})"
with connection.cursor() as cursor:
    cursor.execute("PRAGMA cache_size = -1000000" if on_sqlite else "SET session_replication_role = replica")
    for model in (Call, Reason, Transcript, CallLabel, CallDocument, CallTraits, Opening):
        own, table = columns.get(model, "call_id"), model._meta.db_table
        names = [field.column for field in model._meta.fields if field.column != "id" or model is Call]
        new = {own: f"{own} + {last} + n * {FIRST}", "trial_id": "NULL"}
        new |= {name: f"{name} || '/{last}/' || n" for name in ("key", "external_id")}
        new |= {name: f"{name} + n % 97" for name in ("first_sound_ms", "first_useful_answer_ms")}
        into, values = ", ".join(f'"{name}"' for name in names), ", ".join(new.get(name, name) for name in names)
        rows = f"SELECT {values} FROM copies CROSS JOIN {table} WHERE {own} <= {FIRST} ORDER BY n, {own}"
        cursor.execute(f"{copies} INSERT INTO {table} ({into}) {rows}")
        if not on_sqlite:
            cursor.execute(f"VACUUM ANALYZE {table}")
    if not on_sqlite:
        cursor.execute("SELECT setval('evaluations_call_id_seq', max(id)) FROM evaluations_call")
"""
COUNT = """
import time
from evaluations.storage import tallying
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

    def serve_pages(self):
        """With no worker, whose jobs would take from what is timed."""
        port = free_port()
        portal = self.spawn("serve", "--no-worker", "--port", port)
        wait_for(lambda: is_listening("127.0.0.1", port), 900)  # it may have a million calls to migrate
        self.url = f"http://127.0.0.1:{port}"
        return portal

    def admin_headers(self):
        return self.python(ADMIN)

    def open_webhook(self, card=made_up.SCORECARD):
        self.webhook, self.webhook_secret = self.python(f"CARD = {card!r}{WEBHOOK}")

    def multiply(self, first, copies):
        """Repeat the rows of the `first` calls, which is far quicker than importing as many."""
        self.timed_job("", f"FIRST, COPIES = {first}, {copies}{COPY}")

    def count_afresh(self):
        """How many calls there are, and the seconds that counting them took."""
        self.timed("manage", "shell", "-v0", "-c", f"{PRELUDE}{COUNT}")
        return json.loads(self.output.read_text())


@contextmanager
def new_store(postgres, folder=None, **variables):
    """A `folder` is kept, with its database, and can be opened again."""
    with ExitStack() as stack:
        if postgres:
            variables["DATABASE_URL"] = stack.enter_context(_postgres_url(folder))
            variables["REDIS_URL"] = stack.enter_context(closing(Redis())).url
        folder = folder or stack.enter_context(tempfile.TemporaryDirectory())
        os.makedirs(folder, exist_ok=True)
        yield stack.enter_context(closing(Store(folder, **variables)))


@contextmanager
def _postgres_url(folder):
    kept = folder and os.path.abspath(f"{folder}/postgres")
    if kept:
        os.makedirs(kept, exist_ok=True)
    server = Postgres(folder=kept)
    try:
        yield f"postgres://postgres@127.0.0.1:{server.port}/postgres"
    finally:
        server.stop() if kept else server.close()
