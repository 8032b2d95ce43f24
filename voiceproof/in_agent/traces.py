"""Sending OpenTelemetry spans to the portal. This needs OpenTelemetry's SDK and its exporter for OTLP over HTTP."""

from __future__ import annotations

import os
from functools import cache

from opentelemetry.exporter.otlp.proto.http import Compression
from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
from opentelemetry.sdk.trace import TracerProvider
from opentelemetry.sdk.trace.export import BatchSpanProcessor

from .portal import SEND_SECONDS

SPANS_IN_A_BATCH = 64  # a span can hold the whole conversation, and the portal limits a request's size
USUAL_DELAY_MS = 5000


def is_wanted() -> bool:
    return bool(os.environ.get("VOICEPROOF_TRACES_URL"))


@cache
def sender_for(provider: TracerProvider, delay_ms: int = USUAL_DELAY_MS) -> BatchSpanProcessor:
    """It sends the provider's spans from now on, in a thread of its own."""
    exporter = OTLPSpanExporter(
        endpoint=os.environ["VOICEPROOF_TRACES_URL"],
        headers={"Authorization": f"Bearer {os.environ.get('VOICEPROOF_TOKEN', '')}"},
        compression=Compression.Gzip,
        timeout=SEND_SECONDS,
    )
    sender = BatchSpanProcessor(exporter, schedule_delay_millis=delay_ms, max_export_batch_size=SPANS_IN_A_BATCH)
    provider.add_span_processor(sender)
    return sender
