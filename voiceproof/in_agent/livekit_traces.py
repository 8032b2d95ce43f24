"""Sending the traces of an agent that is built on livekit-agents 1.8."""

import asyncio
from contextvars import ContextVar
from functools import cache
from typing import Any

from livekit.agents import JobContext, telemetry
from opentelemetry import trace
from opentelemetry.sdk.trace import Span, SpanProcessor, TracerProvider

from . import traces
from .livekit import trial_of

CONSOLE_DELAY_MS = 100  # such a process is killed when its trial ends, with no time to send what is left

# One process can hold several calls, each in tasks of its own.
_call_id: ContextVar[str | None] = ContextVar("voiceproof_call_id", default=None)


def send_traces(ctx: JobContext) -> None:
    """Call this in the entrypoint, before `session.start`. Without the portal's address it does nothing."""
    if not traces.is_wanted():
        return
    trial = trial_of(ctx)
    _call_id.set(trial["id"] if trial else ctx.job.id)
    provider = _provider()
    _name_calls_in(provider)
    sender = traces.sender_for(provider, CONSOLE_DELAY_MS if ctx.is_fake_job() else traces.USUAL_DELAY_MS)

    async def send_what_is_left() -> None:
        await asyncio.to_thread(sender.force_flush)

    ctx.add_shutdown_callback(send_what_is_left)


def _provider() -> TracerProvider:
    """The agent or LiveKit Cloud may have set one, which is then shared."""
    for provider in (telemetry.tracer._tracer_provider, trace.get_tracer_provider()):
        if isinstance(provider, TracerProvider):
            return provider
    provider = TracerProvider()
    telemetry.set_tracer_provider(provider, allow_pii=False)
    return provider


@cache
def _name_calls_in(provider: TracerProvider) -> None:
    provider.add_span_processor(_CallNamer())


class _CallNamer(SpanProcessor):
    def on_start(self, span: Span, parent_context: Any = None) -> None:
        if call_id := _call_id.get():
            span.set_attribute("voiceproof.call_id", call_id)
