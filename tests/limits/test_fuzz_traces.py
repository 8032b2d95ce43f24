"""Whatever is done to a valid export of spans, it is taken or refused, and its call's page still opens."""

from django.db import transaction
from google.protobuf import json_format
from opentelemetry.proto.collector.trace.v1.trace_service_pb2 import ExportTraceServiceRequest

from evaluations.models import Call
from evaluations.traces import otlp
from tests.limits.inputs import encoded
from tests.limits.mutations import fuzz, mutated_bytes, mutated_json
from tests.support import traces
from tests.support.tokens import client_of

EXPORT = traces.export(
    traces.span(1, "user_turn", 0, 2500, {"lk.job_id": "job-1", "lk.end_of_turn_delay": 0.5}),
    traces.span(2, "llm_node", 2500, 4000, {"lk.response.ttft": 0.4, "gen_ai.request.model": "small"}),
    traces.span(3, "function_tool", 3000, 3500, {"lk.function_tool.name": "book"}, status={"code": 2}),
    traces.span(4, "stt", 0, 2400, {"metrics.ttfb": 0.3}),
)


def test_spans(line, team, member):
    line.deliver(traces.call())
    sender, viewer, call = client_of(team), member("viewer"), Call.objects.get()

    def send(content, content_type=otlp.JSON):
        with transaction.atomic():
            status = sender.post("/api/v1/traces", encoded(content), content_type).status_code
            assert status in (200, 400)
            if call.traces.exists():
                assert viewer.get(f"/evaluations/call/{call.pk}/change/").status_code == 200
            transaction.set_rollback(True)

    fuzz(send, EXPORT, mutated_json(EXPORT), 12)
    packed = json_format.ParseDict(EXPORT, ExportTraceServiceRequest()).SerializeToString()
    fuzz(lambda data: send(data, otlp.PROTOBUF), packed, mutated_bytes(packed).filter(bool), 12)
    traces.send(sender, *EXPORT["resourceSpans"][0]["scopeSpans"][0]["spans"])
    assert call.traces.exists()
