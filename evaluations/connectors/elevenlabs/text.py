"""An ElevenLabs agent in text."""

import asyncio
from bisect import bisect_right
from collections.abc import Callable
from typing import TYPE_CHECKING, NamedTuple

from pydantic import Field

from evaluations.connectors.base import AgentReply, Brief, TextConnector, TextSession, ToolAnswer, TrialLink
from evaluations.connectors.elevenlabs.connector import ElevenLabsConnector, ElevenLabsSettings
from evaluations.connectors.elevenlabs.conversation import Conversation
from evaluations.connectors.elevenlabs.events import Event, ToolCall
from evaluations.connectors.reports import PlatformRecord
from evaluations.language.small_talk import ends_on_a_promise, is_holding
from evaluations.net.outage import NoReply, Outage
from evaluations.net.throttle import Throttle

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

TURN_IS_OVER = "agent_response_complete"
CALLS_OPENING_AT_ONCE = 16
# For more of what the model wrote together with a tool call, which must be recorded before that tool's result.
TOGETHER_SECONDS = 0.3


class TextSettings(ElevenLabsSettings):
    quiet_seconds: float = Field(
        4,
        gt=0,
        le=60,
        title="Quiet seconds that end a turn",
        description=f"For an agent that does not have {TURN_IS_OVER} among its client events.",
    )


class Moment(NamedTuple):
    """The call's clock stands still while the caller thinks, and ElevenLabs' does not."""

    theirs_ms: int
    ours_ms: int


class ElevenLabsTextSession(TextSession):
    def __init__(self, connector: "ElevenLabsTextConnector", brief: Brief, link: TrialLink) -> None:
        self._connector, self._settings, self._agent = connector, connector.settings, connector.agent
        self._conversation, self._report = Conversation(connector, brief, link), link.report
        self.greets = bool(self._agent.main.first_message)
        self._events: asyncio.Queue[Event | Exception | None] = asyncio.Queue()
        self._reader: asyncio.Task[None] | None = None
        self._line: str | None = None
        self._answers: list[ToolAnswer] = []
        self._calls: dict[str, ToolCall] = {}
        self._owes_words = False
        self._promised_more = False  # it has said "one moment", or ElevenLabs will say when its turn is over
        self._is_over = self._has_hung_up = False
        self._moments = [Moment(0, 0)]

    async def connect(self) -> None:
        await self._connector.openings.send(self._open)
        self._reader = asyncio.create_task(self._read())

    def speak_first(self) -> None:
        """Only the agent's own settings can make it begin."""
        self._owes_words, self._promised_more = self.greets, True

    def hear(self, text: str) -> None:
        self._line = text

    def learn(self, answers: list[ToolAnswer]) -> None:
        self._answers = answers

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        """Each message is a reply of its own, so that tools which ran between two of them are seen there."""
        self._note_the_time()
        await self._send_what_waits()
        reply = AgentReply()
        while not (self._is_over or self._has_hung_up or (reply.text and not reply.requests)):
            await self._take_an_event(reply, on_text)
        self._note_the_time()
        reply.hangs_up = self._has_hung_up
        reply.goes_on = not self._is_over
        self._is_over = False
        return reply

    async def close(self) -> None:
        if self._reader:
            self._reader.cancel()
            await asyncio.wait([self._reader])
        await self._conversation.close()

    async def platform_record(self) -> PlatformRecord | None:
        return await self._conversation.record(self._on_our_clock)

    async def _open(self) -> None:
        try:
            async with asyncio.timeout(self._settings.timeout_seconds):
                await self._conversation.open()
        except TimeoutError:
            raise self._no_reply() from None

    async def _read(self) -> None:
        """It goes on between replies, since pings must be answered while the caller thinks or a tool runs."""
        try:
            while event := await self._conversation.receive():
                self._events.put_nowait(event)
            self._events.put_nowait(None)
        except Exception as error:
            self._events.put_nowait(error)

    async def _send_what_waits(self) -> None:
        if self._line is not None:
            await self._conversation.write(self._line)
            self._line, self._owes_words = None, True
        while self._answers:
            answer = self._answers.pop(0)
            call = self._calls.pop(answer.request.id)
            if call.expects_response:
                await self._conversation.answer(answer)
            self._owes_words |= self._waits_for(call)

    async def _take_an_event(self, reply: AgentReply, on_text: Callable[[str], None]) -> None:
        try:
            event = await asyncio.wait_for(self._events.get(), self._patience())
        except TimeoutError:
            if not self._calls and (self._owes_words or self._conversation.running):
                raise self._no_reply() from None
            self._is_over = True
            return
        if isinstance(event, Exception):
            raise event
        if event is None:
            self._has_hung_up = True
            return
        self._conversation.follow(event)
        if event.part:
            on_text(event.part.text)
        self._add(event, reply)

    def _add(self, event: Event, reply: AgentReply) -> None:
        if event.words and event.words.agent_response.strip():
            reply.text = f"{reply.text} {event.words.agent_response}".strip()
            self._owes_words = False
            asks_to_wait = is_holding(reply.text) or ends_on_a_promise(reply.text)
            self._promised_more = asks_to_wait or self._agent.sends(TURN_IS_OVER)
        if call := event.tool_call:
            self._calls[call.tool_call_id] = call
            reply.requests.append(call.request)
        if event.tool_ended and event.tool_ended.tool_name == "skip_turn":
            self._owes_words, self._promised_more = False, self._agent.sends(TURN_IS_OVER)
        if event.ending == "hang_up":
            self._report.call_ended("hang_up")
        if event.type == TURN_IS_OVER:
            self._owes_words = self._promised_more = False
            # An agent that does not tell of its tools may yet hang up, which only a wait would show.
            self._is_over = self._agent.sends("agent_tool_response") or not self._agent.can_hang_up

    def _patience(self) -> float:
        """How long a silence must last to mean that nothing more is coming."""
        if self._calls:
            # What the agent says without waiting for a tool must be heard before that tool's result is recorded.
            is_waiting = all(map(self._waits_for, self._calls.values()))
            return TOGETHER_SECONDS if is_waiting else self._settings.quiet_seconds
        if self._owes_words or self._promised_more or self._conversation.running:
            return self._settings.timeout_seconds
        return self._settings.quiet_seconds

    def _waits_for(self, call: ToolCall) -> bool:
        in_background = [tool.name for tool in self._agent.tools if tool.tool_config.get("execution_mode") == "async"]
        return call.expects_response and call.tool_name not in in_background

    def _no_reply(self) -> Outage:
        return NoReply(f"ElevenLabs did not reply within {self._settings.timeout_seconds:g} s.", "lost")

    def _note_the_time(self) -> None:
        self._moments.append(Moment(round(self._conversation.seconds * 1000), self._report.now_ms()))

    def _on_our_clock(self, theirs_ms: int) -> int:
        place = bisect_right(self._moments, theirs_ms, key=lambda moment: moment.theirs_ms)
        before = self._moments[place - 1]
        after = self._moments[min(place, len(self._moments) - 1)]
        return min(before.ours_ms + theirs_ms - before.theirs_ms, after.ours_ms)


class ElevenLabsTextConnector(ElevenLabsConnector, TextConnector):
    label = "An agent on ElevenLabs, in text"
    settings_class = TextSettings
    needed_events = ("agent_response",)
    settings: TextSettings

    async def start(self, http: "Http") -> None:
        await super().start(http)
        self.openings = Throttle(CALLS_OPENING_AT_ONCE)

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return ElevenLabsTextSession(self, brief, link)

    def may_repeat(self, error: Outage) -> bool:
        """ElevenLabs keeps the conversation, so a line is never sent twice."""
        return False
