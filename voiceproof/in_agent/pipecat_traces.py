"""Sending the traces of a bot that is built on Pipecat 1.15, which has no spans for turn detection or for tools."""

import time
from typing import Any

from opentelemetry import trace
from opentelemetry.sdk.trace import TracerProvider
from pipecat.frames import frames
from pipecat.observers.base_observer import BaseObserver
from pipecat.processors.frame_processor import FrameDirection

from . import traces


def send_traces(worker: Any) -> None:
    """Call this before the `PipelineWorker` is run. Without the portal's address it does nothing."""
    if not traces.is_wanted():
        return
    if not isinstance(trace.get_tracer_provider(), TracerProvider):  # one that the bot has set is shared
        trace.set_tracer_provider(TracerProvider())
    traces.sender_for(trace.get_tracer_provider())
    worker.add_observer(_MissingSpans(worker))


class _MissingSpans(BaseObserver):
    def __init__(self, worker: Any) -> None:
        super().__init__(observe_every_push=False)
        self._worker = worker
        self._silent_from: float | None = None
        self._tools_from: dict[str, float] = {}

    async def on_push_frame(self, data: Any) -> None:
        frame = data.frame
        if data.direction != FrameDirection.DOWNSTREAM:  # each of these frames has a twin that goes upstream
            return
        if isinstance(frame, frames.VADUserStartedSpeakingFrame):
            self._silent_from = None
        elif isinstance(frame, frames.VADUserStoppedSpeakingFrame):
            self._silent_from = frame.timestamp - frame.stop_secs
        elif isinstance(frame, frames.UserStoppedSpeakingFrame) and self._silent_from:
            self._start("turn_detection", self._silent_from).end()
            self._silent_from = None
        elif isinstance(frame, frames.FunctionCallInProgressFrame):
            self._tools_from[frame.tool_call_id] = time.time()
        elif isinstance(frame, frames.FunctionCallResultFrame) and frame.tool_call_id in self._tools_from:
            self._note_tool(frame, self._tools_from.pop(frame.tool_call_id))

    def _note_tool(self, result: Any, since: float) -> None:
        span = self._start("tool", since)
        span.set_attribute("gen_ai.tool.name", result.function_name)
        if result.error:
            span.set_status(trace.StatusCode.ERROR)
        span.end()

    def _start(self, stage: str, since: float) -> trace.Span:
        turns = self._worker.turn_trace_observer
        turn = turns and turns.get_current_turn_context()
        parent = trace.set_span_in_context(trace.NonRecordingSpan(turn)) if turn else None
        attributes = {"voiceproof.stage": stage, "conversation.id": self._worker._conversation_id or ""}
        return trace.get_tracer("voiceproof").start_span(
            stage, parent, attributes=attributes, start_time=int(since * 1e9)
        )
