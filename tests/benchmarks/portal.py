"""Pages and webhooks, timed over HTTP against `voiceproof serve`."""

import asyncio
import json
import statistics
import time
import urllib.request

import aiohttp

from tests.benchmarks import made_up

SENDERS = 20
PAGES = {
    "Overview": "/",
    "Call History": "/evaluations/call/",
    "  failed": "/evaluations/call/?result=failed",
    "  by metric": "/evaluations/call/?metric=Verified",
    "  by metadata": "/evaluations/call/?metadata=branch%3Da",
    "  by end reason": "/evaluations/call/?end_reason=transfer",
    "  an end reason never seen": "/evaluations/call/?end_reason=never",
    "  a result never seen": "/evaluations/call/?result=marked",
    "  a rare word": f"/evaluations/call/?q={made_up.RARE_WORD}",
    "  a common word": "/evaluations/call/?q=parcel",
    "  a phrase": "/evaluations/call/?q=%22late+parcel%22",
    "  slowest first": "/evaluations/call/?order=wait",
    "A call": "/evaluations/call/1/change/",
    "Agents": "/evaluations/agent/",
    "Evaluation tab": "/evaluations/agent/1/evaluation/",
    "Export of failed calls": "/evaluations/call/export/?result=failed",
}
SET_UP = """
from django.test import Client
from evaluations.core.metrics.catalogue import MetricFile
from evaluations.services.authoring import Author
from evaluations.services.deliveries import set_up_inbox
from scenarios_app import publishing, vault
from scenarios_app.models import Role
agent, user, client = Agent.objects.get(), User.objects.get(), Client()
client.force_login(user)
for group, its in CARD.items():
    for metric in its["metrics"]:
        row = publishing.publish(Metric(team=agent.team), MetricFile.model_validate(metric).root)
        ScorecardEntry.objects.create(team=agent.team, agent=agent, group=group, metric=row)
Agent.objects.update(evaluation_enabled=True)
set_up_inbox(Author(agent.team, user, Role.ADMIN), agent, "voiceproof", "")
inbox = Inbox.objects.get()
secret = vault.reveal(inbox.agent, [inbox.audience])[inbox.audience]
print(json.dumps([client.cookies.output(attrs=[], header="").strip(), inbox.token, secret]))
"""
UNTIL_IDLE = """
import time
while Delivery.objects.filter(status="waiting").exists() or GradingTask.objects.exists():
    time.sleep(0.2)
"""


COPY = """
from django.db import connection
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
from evaluations.services import tallying
import time
tallying.mark_everything(Team.objects.get())
began = time.monotonic()
tallying.catch_up(Team.objects.get(), 3600)
print(json.dumps([Call.objects.count(), time.monotonic() - began]))
"""


def multiply(installation, copies, models="Call, Transcript, CallLabel, Reason"):
    """Repeat the rows that lists read, which is far quicker than importing as many calls.

    Returns how many calls there are, and the seconds that counting them all took.
    """
    return installation.python(f"COPIES, MODELS = {copies}, [{models}]\n{COPY}")


def time_portal(installation, stored, deliveries):
    installation.portal("serve")
    cookie, token, secret = installation.python(f"CARD = {made_up.SCORECARD!r}\n{SET_UP}")
    for name, path in PAGES.items():
        request = urllib.request.Request(installation.url.rstrip("/") + path, headers={"Cookie": cookie})
        yield name, f"{statistics.median(seconds_for(request) for _ in range(5)) * 1000:,.0f} ms"
    bodies = [json.dumps(made_up.call(stored + number)) for number in range(deliveries)]
    began = time.perf_counter()
    asyncio.run(_deliver(f"{installation.url.rstrip('/')}/api/v1/inbound/{token}/", secret, iter(bodies)))
    yield "Webhooks answered", f"{deliveries / (time.perf_counter() - began):,.0f} a second"
    installation.python(UNTIL_IDLE)
    yield "Webhooks scored", f"{deliveries / (time.perf_counter() - began):,.0f} a second"
    assert installation.python("print(Call.objects.exclude(verdict='').count())") == stored + deliveries


def seconds_for(request):
    began = time.perf_counter()
    with urllib.request.urlopen(request) as response:
        response.read()
    assert response.url == request.full_url
    return time.perf_counter() - began


async def _deliver(url, secret, bodies):
    async with aiohttp.ClientSession(headers={"Authorization": f"Bearer {secret}"}, raise_for_status=True) as session:

        async def send():
            for body in bodies:
                async with session.post(url, data=body) as response:
                    await response.read()

        await asyncio.gather(*(send() for _ in range(SENDERS)))
