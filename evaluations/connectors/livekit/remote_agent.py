"""LiveKit's session protocol, which is the same in a room and with no server.

It has no message for running a tool elsewhere. So our notes to and from voiceproof.in_agent ride in its debug messages,
where they keep their order among the agent's words, and need no address that the agent can reach.
"""

import asyncio
from collections import deque
from contextlib import suppress
from typing import TYPE_CHECKING, Any

from livekit.protocol.agent_pb import agent_session as protocol
from livekit.protocol.agent_pb.agent_session import AgentSessionEvent, AgentSessionMessage, SessionRequest
from pydantic import TypeAdapter, ValidationError
from pydantic_core import to_json

from evaluations.connectors.base import Brief, ToolAnswer, ToolRequest, TrialLink
from evaluations.connectors.livekit.happenings import (
    RATE,
    START_SECONDS,
    WHO,
    Happening,
    HungUp,
    Playback,
    Pong,
    Said,
    Sound,
)
from evaluations.connectors.livekit.line import Arrival, Keys, Line
from evaluations.connectors.livekit.tools import OwnTools, Routing, RoutingNote
from evaluations.net.outage import NotUnderstood, Outage, from_event
from scenarios_app.spec.base import Record

if TYPE_CHECKING:
    from evaluations.connectors.livekit.connectors import LiveKitConnector

NOTE = "voiceproof"
ASK_AGAIN_SECONDS = 1
RETRIED = "recoverable=True"  # an error comes only as text
PRESSES_KEYS = "send_dtmf_events"


class ToolNote(Record):
    call_id: str
    name: str
    arguments: Any


class ClosingNote(Record):
    close_reason: str


Note = RoutingNote | ToolNote | ClosingNote
NOTES: TypeAdapter[Note] = TypeAdapter(Note)


class RemoteAgent:
    line: Line

    def __init__(self, connector: "LiveKitConnector", brief: Brief, link: TrialLink) -> None:
        self._connector, self._brief, self._link = connector, brief, link
        self._in_text = not connector.has_voice
        self._routing = Routing(brief, allows_production=connector.settings.allow_production_tools)
        self.own_tools = OwnTools(link.report, results_wait=self._in_text)
        self.setback: Outage | None = None  # a failure of one of its models
        self.has_had_a_turn = False
        self.has_stirred = False  # since the caller's last turn in text
        self.owes_a_word = False
        self._state = protocol.AS_LISTENING
        self._running: set[str] = set()
        self._early: deque[Arrival] = deque()

    @property
    def is_working(self) -> bool:
        return self._state == protocol.AS_THINKING or bool(self._running)

    @property
    def is_idle(self) -> bool:
        return not self.is_working and self._state != protocol.AS_SPEAKING

    async def connect(self) -> None:
        """Return once it is known that no production tool is in reach. If this fails, it leaves nothing open."""
        self.line = self._connector.new_line()
        self._early.clear()
        try:
            await self._start()
        except BaseException:
            await self.line.close()
            raise

    async def say(self, text: str) -> None:
        self.has_had_a_turn = self.owes_a_word = True
        self.has_stirred = False
        await self.line.send_text(text)

    async def ping(self) -> None:
        await self._ask(SessionRequest(request_id="ping", ping=SessionRequest.Ping()))

    async def answer(self, answer: ToolAnswer) -> None:
        note = to_json({"call_id": answer.request.id, "ok": answer.ok, "result": answer.result}).decode()
        message = protocol.DebugMessage(payload={NOTE: note})
        await self.line.send(AgentSessionMessage(event=AgentSessionEvent(debug_message=message)))

    async def note_played(self) -> None:
        finished = AgentSessionMessage.ConsoleIO.AudioPlaybackFinished()
        await self.line.send(AgentSessionMessage(audio_playback_finished=finished))

    async def receive(self) -> Happening | None:
        """Take one thing in. None means that the session has nothing to do about it."""
        arrival = self._early.popleft() if self._early else await self.line.receive()
        if isinstance(arrival, Keys):
            self._link.report.keys_pressed(arrival.digits)
            return None
        return arrival if isinstance(arrival, Sound) else self._read(arrival)

    async def _ask(self, request: SessionRequest) -> None:
        await self.line.send(AgentSessionMessage(request=request))

    async def _start(self) -> None:
        trial = {
            "id": self._link.id,
            "context": self._brief.context,
            "tools": self._routing.backend_tools,
            "allows_production": self._routing.allows_production,
            "in_text": self._in_text,
        }
        try:
            async with asyncio.timeout(START_SECONDS):
                await self.line.open(self._link.id, to_json(trial).decode())
                self._routing.require_safe_start(await self._tool_names())
        except (TimeoutError, HungUp):
            message = f"{WHO} did not start a session. Check its name, its test secret and its log."
            raise Outage(message, "rejected") from None
        if self._in_text:
            update = SessionRequest.UpdateIO(input={"audio_enabled": False}, output={"audio_enabled": False})
            await self._ask(SessionRequest(request_id="text", update_io=update))

    async def _tool_names(self) -> list[str]:
        """In a room, the agent may not be listening yet."""
        while True:
            await self._ask(SessionRequest(request_id="tools", get_agent_info=SessionRequest.GetAgentInfo()))
            with suppress(TimeoutError):
                async with asyncio.timeout(ASK_AGAIN_SECONDS):
                    return await self._wait_for_tool_names()

    async def _wait_for_tool_names(self) -> list[str]:
        """An agent that routes its tools says so before it answers. Whatever else comes is kept for the call."""
        while True:
            arrival = await self.line.receive()
            if isinstance(arrival, AgentSessionMessage):
                if arrival.response.HasField("get_agent_info"):
                    return list(arrival.response.get_agent_info.tools)
                if isinstance(note := _note_in(arrival.event), RoutingNote):
                    self._routing.note = note
            self._early.append(arrival)

    def _read(self, message: AgentSessionMessage) -> Happening | None:
        match message.WhichOneof("message"):
            case "audio_output":
                frame = message.audio_output
                if (frame.sample_rate, frame.num_channels) != (RATE, 1):
                    raise NotUnderstood(WHO, f"{frame.num_channels} channels of audio at {frame.sample_rate} Hz")
                return Sound(frame.data)
            case "audio_playback_flush":
                return Playback.COMPLETE
            case "audio_playback_clear":
                return Playback.CLEARED
            case "event":
                return self._read_event(message.event)
            case "response" if message.response.HasField("pong"):
                return Pong()
            case "response" if message.response.HasField("run_input"):
                self.has_stirred, self.owes_a_word = True, False
                if message.response.error:
                    self._note_error(message.response.error)
        return None

    def _read_event(self, event: AgentSessionEvent) -> Happening | None:
        match event.WhichOneof("event"):
            case "agent_state_changed":
                self._state = event.agent_state_changed.new_state
                self.has_stirred |= not self.is_idle
            case "conversation_item_added":
                return self._read_item(event.conversation_item_added.item)
            case "tool_execution_updated":
                self._follow_tool(event.tool_execution_updated)
            case "function_tools_executed":
                self.own_tools.end_step()
            case "error" if RETRIED not in event.error.message:
                self._note_error(event.error.message)
            case "debug_message":
                note = _note_in(event)
                if isinstance(note, ClosingNote):
                    raise HungUp
                if isinstance(note, RoutingNote):  # it comes again after each hand-over
                    self._routing.require_safe(note.provider_tools)
                if isinstance(note, ToolNote):
                    return ToolRequest(note.call_id, note.name, note.arguments)
        return None

    def _read_item(self, item: protocol.ChatContext.ChatItem) -> Said | None:
        if item.agent_handoff.old_agent_id:
            self.owes_a_word = True
            self._running.clear()  # a tool that hands over to a task runs on for as long as the task talks
        if item.message.role != protocol.ASSISTANT:
            return None
        self.has_stirred, self.owes_a_word = True, False
        return Said(" ".join(part.text for part in item.message.content))

    def _follow_tool(self, update: AgentSessionEvent.ToolExecutionUpdated) -> None:
        if update.HasField("ended"):
            self.owes_a_word = True
            self._running.discard(update.ended.call_id)
            self.own_tools.ended(update.ended)
        elif update.HasField("started"):
            call = update.started.function_call
            self._running.add(call.call_id)
            if self._routing.is_routed(call.name):
                return
            self._routing.require_safe([call.name])  # one that came with a hand-over, which the agent has barred
            if call.name == PRESSES_KEYS and not self.line.carries_keys:
                raise Outage(f"{WHO} tried to press keys, which it can do only in a room.", "lost")
            self.own_tools.started(call.call_id, call.name, call.arguments)

    def _note_error(self, message: str) -> None:
        self.setback = from_event(WHO, message, self._connector.key)


def _note_in(event: AgentSessionEvent) -> Note | None:
    fields = event.debug_message.payload.fields
    if NOTE not in fields:
        return None
    try:
        return NOTES.validate_json(fields[NOTE].string_value)
    except ValidationError:
        raise NotUnderstood(WHO, "a note from another version of route_tools") from None
