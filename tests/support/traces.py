"""Spans as an agent's exporter sends them, and a portal on a loopback address to send them to."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler

from evaluations.models import Trace
from scenarios_app.models import TokenRole
from tests.support.tokens import secret_of

START = (datetime.now(UTC) - timedelta(days=1)).replace(hour=12, minute=0, second=0, microsecond=0)
START_MS = int(START.timestamp()) * 1000
NUMBER = "+14155550132"
KINDS = {str: "stringValue", float: "doubleValue", int: "intValue", bool: "boolValue"}


def call(call_id="job-1", started=START, text="A table, please."):
    turns = [("caller", text, 0, 2000), ("agent", "It is booked.", 5000, 7000), ("caller", "Thanks.", 8000, 9000)]
    events = [dict(zip(("speaker", "text", "start_ms", "end_ms"), turn, strict=True), type="speech") for turn in turns]
    return {"id": call_id, "started_at": started.isoformat(), "events": events, "metadata": {"caller_number": NUMBER}}


def span(number, name, start_ms, end_ms, attributes=None, trace=1, **more):
    """In OTLP's JSON. Its times count from START."""
    return {
        "traceId": f"{trace:032x}",
        "spanId": f"{number:016x}",
        "name": name,
        "startTimeUnixNano": str((START_MS + start_ms) * 10**6),
        "endTimeUnixNano": str((START_MS + end_ms) * 10**6),
        "attributes": [{"key": key, "value": {KINDS[type(value)]: value}} for key, value in (attributes or {}).items()],
        **more,
    }


def export(*spans):
    return {"resourceSpans": [{"scopeSpans": [{"spans": list(spans)}]}]}


def send(client, *spans):
    response = client.post("/api/v1/traces", export(*spans), content_type="application/json")
    assert response.status_code == 200, response.text
    return response.json()


def stored_steps(**filters):
    return sorted(step for trace in Trace.objects.filter(**filters) for step in trace.steps.values())


@pytest.fixture
def traces_environment(transactional_db, team):
    """What an agent needs in order to send its traces to a portal that is listening."""
    server = ThreadedWSGIServer(("127.0.0.1", 0), WSGIRequestHandler)
    server.set_app(WSGIHandler())
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    url = f"http://127.0.0.1:{server.server_port}/api/v1/traces"
    yield {"VOICEPROOF_TRACES_URL": url, "VOICEPROOF_TOKEN": secret_of(team, TokenRole.SENDER)}
    server.shutdown()
    server.server_close()
