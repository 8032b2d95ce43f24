"""One conversation's socket, and all that happens on it alike in text and aloud."""

import json
import time
from collections.abc import Callable
from dataclasses import replace
from typing import TYPE_CHECKING

from evaluations.connectors.base import Brief, ToolAnswer, TrialLink
from evaluations.connectors.elevenlabs import safety
from evaluations.connectors.elevenlabs.agent import KEYPAD, TRANSFER
from evaluations.connectors.elevenlabs.client import LABEL
from evaluations.connectors.elevenlabs.connector import ElevenLabsConnector
from evaluations.connectors.elevenlabs.events import Began, Event, ToolCall
from evaluations.connectors.hosted.record import finished_call, record_of
from evaluations.connectors.keys import keys_in
from evaluations.connectors.reports import PlatformRecord, RecordedTool
from evaluations.core.call import Fault
from evaluations.net import outage
from evaluations.net.outage import NotUnderstood, Outage
from evaluations.sources.shared.arguments import decoded
from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import BadInput, Row, parse

if TYPE_CHECKING:
    from evaluations.net.outbound import Socket

WORKFLOW_EDGE = "notify_condition_"


class Conversation:
    def __init__(self, connector: ElevenLabsConnector, brief: Brief, link: TrialLink) -> None:
        self._connector, self._agent, self._brief, self._link = connector, connector.agent, brief, link
        self._backend_tools = {tool["name"] for tool in brief.tools}
        self._socket: Socket | None = None
        self._id: str | None = None
        self._began_at = time.monotonic()
        self._has_spoken = self._has_ended = self._closed_unexplained = False
        self.running: set[str] = set()  # the ids of tools that ElevenLabs is running

    @property
    def seconds(self) -> float:
        """Since it began, in real time."""
        return time.monotonic() - self._began_at

    async def open(self) -> Began:
        connector = self._connector
        opening = await connector.opening(self._brief, self._link)
        # The version is the one whose tools were checked, even if the agent is edited or splits its traffic.
        address = await connector.client.signed_address(connector.settings.agent_id, self._agent.version_id)
        self._socket = await connector.http.socket(address, {}, connector.key)
        try:
            await self.send(opening)
            self._began_at = time.monotonic()
            while not (began := (await self._next()).began):
                pass
            if self._brief.date_note:
                await self.send({"type": "contextual_update", "text": self._brief.date_note})
        except BaseException:
            await self.close()
            raise
        self._id = began.conversation_id
        return began

    async def close(self) -> None:
        if self._socket:
            await self._socket.close()

    async def send(self, message: Row) -> None:
        assert self._socket
        await self._socket.send(message)

    async def write(self, text: str) -> None:
        await self.send({"type": "user_message", "text": text})

    async def answer(self, answer: ToolAnswer) -> None:
        result = answer.result if isinstance(answer.result, str) else json.dumps(answer.result, ensure_ascii=False)
        message = {"tool_call_id": answer.request.id, "result": result, "is_error": not answer.ok}
        await self.send({"type": "client_tool_result", **message})

    async def receive(self) -> Event | None:
        """The next event, or None once the agent has hung up."""
        from evaluations.net.outbound import Closed

        try:
            event = await self._next()
        except Closed:
            if self.seconds >= self._agent.line.max_duration_seconds:
                raise Outage("The call reached the agent's longest duration on ElevenLabs.", "lost") from None
            if self._has_ended or (self._has_spoken and self._agent.can_hang_up):
                self._closed_unexplained = not self._has_ended
                return None
            raise
        self._has_spoken |= bool(event.words or event.audio)
        self._has_ended |= bool(event.ending)
        return event

    def follow(self, event: Event) -> None:
        """Report what ElevenLabs does itself. Arguments are not sent, so its tools are taken from the record."""
        if event.tool_call:
            self._require_in_backend(event.tool_call)
        if event.tool_began and event.tool_began.tool_type != "client":
            self.running.add(event.tool_began.tool_call_id)
        if not (tool := event.tool_ended):
            return
        self.running.discard(tool.tool_call_id)
        if tool.tool_name in (TRANSFER, KEYPAD) and tool.is_error:
            raise Outage(f"ElevenLabs could not run {tool.tool_name}, which needs a telephone call.", "lost")
        if event.ending == "transfer":
            self._link.report.call_ended("transfer")
        if tool.tool_name == KEYPAD and (keys := keys_in(dig(decoded(tool.full_tool_result), "dtmf_tones"))):
            self._link.report.keys_pressed(keys)

    async def record(self, on_our_clock: Callable[[int], int]) -> PlatformRecord | None:
        """`on_our_clock` is given milliseconds since the conversation began."""
        if not self._id:
            return None
        call = await finished_call(self._connector.client, self._id)
        record = record_of(call, began_ms=0)
        outages = [event for event in call.events if isinstance(event, Fault) and event.cause == "infrastructure"]
        if outages and self._closed_unexplained:  # so it was not the agent that hung up
            record = replace(record, failure=outages[0].message)
        may_be_real = self._connector.settings.allow_production_tools
        if record.tools is None:
            # An account may keep no transcripts. That hides nothing if every tool that counts came to us.
            could_hide_one = may_be_real or not self._backend_tools.isdisjoint(safety.BUILT_IN)
            return record if could_hide_one else replace(record, tools=[])
        tools = [_moved(tool, on_our_clock) for tool in record.tools if self._counts(tool.name)]
        return replace(record, tools=tools, lag_ms=record.lag_ms if may_be_real else 0)

    def _counts(self, name: str) -> bool:
        """The record also lists ElevenLabs' own workings as tools, such as a change of language or of node."""
        if name in self._backend_tools:
            return True
        is_real = self._connector.settings.allow_production_tools
        return is_real and name not in safety.BUILT_IN and not name.startswith(WORKFLOW_EDGE)

    def _require_in_backend(self, call: ToolCall) -> None:
        """ElevenLabs offers only tools that the agent has, so to refuse one would be to blame it for our lack."""
        if call.tool_name not in self._backend_tools:
            lack = "the backend lacks. Add it there" if self._backend_tools else "this call had no backend to answer"
            raise Outage(f"The agent was reached, and used its tool {call.tool_name}, which {lack}.", "lost")

    async def _next(self) -> Event:
        assert self._socket
        while True:
            message = await self._socket.receive()
            event = _event_in(message)
            _raise_any_trouble(event, message, self._connector.key)
            if not event.ping:
                return event
            await self.send({"type": "pong", "event_id": event.ping.event_id})


def _event_in(message: Row) -> Event:
    try:
        return parse(Event, message)
    except BadInput as error:
        raise NotUnderstood(LABEL, str(error).rstrip(".")) from None


def _raise_any_trouble(event: Event, message: Row, key: str | None) -> None:
    if event.type in ("client_error", "error"):
        raise outage.from_event(LABEL, message.get("error_event") or message, key)
    if event.lacks_its_content:
        raise NotUnderstood(LABEL, f"an empty {event.type} event")
    if dig(message, "queue_status_event", "status") == "waiting":
        raise Outage("ElevenLabs put the call in its queue. Run fewer trials at once.", "busy")
    if dig(message, "mcp_tool_call", "state") == "awaiting_approval":
        raise Outage("An MCP tool of the agent's waits for a person's approval, which a test does not give.", "lost")


def _moved(tool: RecordedTool, on_our_clock: Callable[[int], int]) -> RecordedTool:
    called, returned = (None if ms is None else on_our_clock(ms) for ms in (tool.called_ms, tool.returned_ms))
    return replace(tool, called_ms=called, returned_ms=returned)
