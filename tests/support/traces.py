"""Spans as an agent's exporter sends them, and a portal on a loopback address to send them to."""

import threading
from datetime import UTC, datetime, timedelta

import pytest
from django.core.handlers.wsgi import WSGIHandler
from django.core.servers.basehttp import ThreadedWSGIServer, WSGIRequestHandler

from evaluations.models import Trace
from tests.support.tokens import secret_of

START = (datetime.now(UTC) - timedelta(days=1)).replace(hour=12, minute=0, second=0, microsecond=0)
START_MS = int(START.timestamp()) * 1000
KINDS = {str: "stringValue", float: "doubleValue", int: "intValue", bool: "boolValue"}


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
    url = f"http://localhost:{server.server_port}/api/v1/traces"
    yield {"VOICEPROOF_TRACES_URL": url, "VOICEPROOF_TOKEN": secret_of(team)}
    server.shutdown()
    server.server_close()
