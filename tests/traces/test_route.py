"""What the route takes, what it keeps of it, and what it refuses."""

import gzip
import json

import pytest
from django.db import OperationalError
from django.test import Client
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.resources import Resource
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import SimpleSpanProcessor

from evaluations.core.steps import Step
from evaluations.models import Trace
from evaluations.traces import otlp, receiving
from scenarios_app.models import Role
from tests.support.kept_calls import on_disk
from tests.support.tokens import client_of
from tests.support.traces import START_MS, export, send, span, stored_steps
from tests.support.traces import traces_environment as traces_environment
from voiceproof.in_agent import traces as in_agent

SAID = "My name is Wilhelmina"
FAILED = {"code": 2, "message": SAID}
MODEL = {"gen_ai.request.model": "acme/fast-1.5"}


def test_the_sdks_spans_are_stored_without_their_text(traces_environment, monkeypatch):
    for name, value in traces_environment.items():
        monkeypatch.setenv(name, value)
    provider = TracerProvider(resource=Resource({"voiceproof.call_id": "call-7"}), shutdown_on_exit=False)
    in_agent.sender_for(provider, delay_ms=10**9)  # it sends when the provider is shut down
    headers = {"Authorization": f"Bearer {traces_environment['VOICEPROOF_TOKEN']}"}
    uncompressed = OTLPSpanExporter(traces_environment["VOICEPROOF_TRACES_URL"], headers=headers)
    provider.add_span_processor(SimpleSpanProcessor(uncompressed))  # so each span also comes twice
    attributes = {**MODEL, "lk.response.ttft": 0.4, "lk.pii.response.text": SAID, "lk.function_tools": [SAID]}
    sent = provider.get_tracer("agent").start_span("llm_node", attributes=attributes, start_time=START_MS * 10**6)
    sent.add_event(SAID)
    sent.end()
    assert stored_steps(external_id="call-7") == [Step(START_MS, 400, "model", "acme/fast-1.5")]
    first_at = Trace.objects.get().received_at
    provider.shutdown()
    trace = Trace.objects.get()
    assert (trace.trace_id, len(trace.steps)) == (f"{sent.context.trace_id:032x}", 1)
    assert trace.received_at > first_at
    assert "Wilhelmina" not in on_disk()


@pytest.mark.parametrize(
    ("name", "attributes", "more", "steps"),
    [
        (
            "user_turn",
            {**MODEL, "lk.end_of_turn_delay": 0.9, "lk.transcription_delay": 0.25},
            {},
            [(2100, 250, "recognition", "acme/fast-1.5", False), (2100, 900, "turn_detection", "", False)],
        ),
        ("user_turn", {"lk.end_of_turn_delay": 0, "lk.transcription_delay": 0}, {}, []),
        ("llm_node", {"lk.response.ttft": 1}, {}, [(1000, 1000, "model", "", False)]),
        ("llm_node", {}, {}, []),
        ("llm_node", {}, {"status": FAILED}, [(1000, 2000, "model", "", True)]),
        ("llm_node", {"lk.response.ttft": -1.0}, {}, []),
        ("llm_node", {"lk.response.ttft": "soon"}, {}, []),
        ("llm_request", {"gen_ai.response.time_to_first_chunk": 0.3}, {}, []),
        ("realtime_inference", {"gen_ai.response.time_to_first_chunk": 0.3}, {}, [(1000, 300, "model", "", False)]),
        (
            "tts_node",
            {"lk.response.ttfb": 0.2, "gen_ai.request.model": "unknown"},
            {},
            [(1000, 200, "synthesis", "", False)],
        ),
        (
            "function_tool",
            {"lk.function_tool.name": "book", "lk.function_tool.is_error": True},
            {},
            [(1000, 2000, "tool", "book", True)],
        ),
        (
            SAID,
            {"gen_ai.operation.name": "execute_tool", "gen_ai.tool.name": SAID},
            {},
            [(1000, 2000, "tool", "", False)],
        ),
        ("stt", {"metrics.ttfb": 0.3, "transcript": SAID}, {}, [(2700, 300, "recognition", "", False)]),
        ("llm", {"metrics.ttfb": 0.5}, {}, [(1000, 500, "model", "", False)]),
        ("tts", {"metrics.ttfb": 0.1}, {}, [(1000, 100, "synthesis", "", False)]),
        (SAID, {"voiceproof.stage": "recognition"}, {}, [(1000, 2000, "recognition", "", False)]),
        (SAID, {"voiceproof.stage": SAID}, {}, []),
    ],
)
def test_a_span_gives_its_steps(team, name, attributes, more, steps):
    assert send(client_of(team), span(1, name, 1000, 3000, attributes, unknownField=1, **more)) == {}
    assert [step._replace(start_ms=step.start_ms - START_MS) for step in stored_steps()] == steps
    assert Trace.objects.count() == bool(steps)


def test_an_id_in_json_is_read_as_hex_in_either_case(team):
    trace_id = "5B8EFFF798038103D269B633813FC60C"
    for written in (trace_id, trace_id.lower()):
        send(client_of(team), {**span(0xABC, "function_tool", 0, 5), "traceId": written})
    assert (Trace.objects.get().trace_id, len(stored_steps())) == (trace_id.lower(), 1)


def test_spans_that_cannot_be_kept_are_counted_and_the_rest_are_kept(team, monkeypatch):
    monkeypatch.setattr(receiving, "MOST_STEPS", 2)
    good = [span(number, "function_tool", 0, 5) for number in (1, 2, 3, 1)]
    bad = [span(0, "function_tool", 0, 5), span(4, "function_tool", 5, 0), {**good[0], "traceId": "abcd"}]
    assert send(client_of(team), *bad, *good)["partialSuccess"]["rejectedSpans"] == "4"
    assert len(stored_steps()) == 2


REFUSED = {
    "not protobuf": (lambda: b"\xff\xff", otlp.PROTOBUF, "", 400, "not an OTLP export"),
    "not JSON": (lambda: b"{", otlp.JSON, "", 400, "The body"),
    "a list": (lambda: b"[1]", otlp.JSON, "", 400, "not an OTLP export"),
    "another shape": (lambda: json.dumps({"resourceSpans": [{"scopeSpans": SAID}]}), otlp.JSON, "", 400, "not an OTLP"),
    "a number for a span": (lambda: json.dumps(export(1)), otlp.JSON, "", 400, "not an OTLP export"),
    "a number for an id": (lambda: json.dumps(export({"traceId": 1})), otlp.JSON, "", 400, "not an OTLP export"),
    "another type": (lambda: b"{}", "text/plain", "", 415, otlp.PROTOBUF),
    "another compression": (lambda: b"{}", otlp.JSON, "zstd", 415, "gzip"),
    "not gzip": (lambda: b"{}", otlp.JSON, "gzip", 400, "gzip"),
    "cut short": (lambda: gzip.compress(b"{}")[:-9], otlp.JSON, "gzip", 400, "cut short"),
    "large": (lambda: bytes(otlp.BODY_LIMIT + 1), otlp.PROTOBUF, "", 413, "8 MB"),
    "large unpacked": (lambda: gzip.compress(bytes(otlp.BODY_LIMIT + 1)), otlp.PROTOBUF, "gzip", 413, "8 MB"),
    "many spans": (lambda: json.dumps(export(*[{}] * 10_001)), otlp.JSON, "", 413, "10,000 spans"),
    "many objects": (lambda: b"{}," * (2 * otlp.MOST_ENTRIES + 1), otlp.JSON, "", 413, "500,000 attributes"),
}


@pytest.mark.parametrize("case", REFUSED)
def test_a_bad_request_is_told_why(team, case):
    body, content_type, encoding, status, reason = REFUSED[case]
    response = client_of(team).post("/api/v1/traces", body(), content_type, headers={"Content-Encoding": encoding})
    assert (response.status_code, reason in response.json()["detail"], SAID in response.text) == (status, True, False)


@pytest.mark.parametrize(
    ("spans", "reason"),
    [([{}] * 10_001, "10,000 spans"), ([{"links": [{}] * 10_000, "events": [{}] * 10_000}], "attributes, events")],
)
def test_too_many_entries_are_refused_before_they_are_built(monkeypatch, spans, reason):
    monkeypatch.setattr(otlp, "MOST_ENTRIES", 20_000)
    request = otlp.ExportTraceServiceRequest(resource_spans=[{"scope_spans": [{"spans": spans}]}])
    never_reached = b"\xff"  # the parser would refuse the body for this
    with pytest.raises(otlp.TooLarge, match=reason):
        otlp.spans_in(request.SerializeToString() + never_reached, otlp.PROTOBUF)


def test_it_needs_a_token_that_can_write(team, member):
    body = export(span(1, "function_tool", 0, 5))
    clients = [
        Client(),
        Client(headers={"Authorization": "Bearer vp_no"}),
        member("admin"),
        client_of(team, Role.VIEWER),
    ]
    statuses = [client.post("/api/v1/traces", body, otlp.JSON).status_code for client in clients]
    assert (statuses, Trace.objects.count()) == ([401, 401, 401, 403], 0)


def test_an_exporter_is_asked_to_try_again_while_the_database_is_away(team, monkeypatch):
    def away(*_):
        raise OperationalError

    monkeypatch.setattr(receiving, "receive", away)
    assert client_of(team).post("/api/v1/traces", export(), otlp.JSON).status_code == 503
