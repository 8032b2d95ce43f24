"""A conversation in text with a LiveKit agent, whose turn is over once it has stayed idle for a moment."""

import asyncio
from collections.abc import Callable
from typing import TYPE_CHECKING

from evaluations.connectors.base import AgentReply, TextSession, ToolAnswer, ToolRequest
from evaluations.connectors.livekit.happenings import WHO, HungUp, Playback, Pong, Said
from evaluations.net.outage import NoReply, Outage
from evaluations.net.throttle import Throttle

if TYPE_CHECKING:
    from evaluations.connectors.livekit.remote_agent import RemoteAgent

# It can be idle in the middle of a turn: after a tool's result, and during a hand-over.
SETTLE_SECONDS = 1
PATIENCE_SECONDS = 8  # when it has yet to speak of one of those


class LiveKitTextSession(TextSession):
    def __init__(self, agent: "RemoteAgent", starting: Throttle, timeout_seconds: float) -> None:
        self._agent, self._starting, self._timeout_seconds = agent, starting, timeout_seconds
        self._is_connected = False
        self._opening: AgentReply | None = None
        self._line: str | None = None  # the caller's, until the agent is ready for it
        self._answers: list[ToolAnswer] = []
        self._is_awaited = False

    async def connect(self) -> None:
        await self._starting.send(self._agent.connect)
        self._is_connected = True
        self._opening = await self._next_reply()
        self.greets = bool(self._opening and self._opening.text)

    async def close(self) -> None:
        if self._is_connected:
            self._agent.own_tools.end_step()
            await self._agent.line.close()

    def speak_first(self) -> None:
        self._is_awaited = True

    def hear(self, text: str) -> None:
        self._line = text

    def learn(self, answers: list[ToolAnswer]) -> None:
        self._answers = answers

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        if opening := self._opening:
            self._opening = None
            return opening
        while self._answers:
            await self._agent.answer(self._answers.pop(0))
        # The caller's line would cut into a greeting that is still under way.
        if self._line is not None and not self._agent.is_idle and (reply := await self._next_reply()):
            return reply
        if self._line is not None:
            await self._agent.say(self._line)
            self._line, self._is_awaited = None, True
        return await self._next_reply() or AgentReply()

    async def _next_reply(self) -> AgentReply | None:
        """None when the agent's turn is over."""
        agent, reply = self._agent, None
        try:
            async with asyncio.timeout(self._timeout_seconds + PATIENCE_SECONDS):
                if reply := await self._wait_for_a_reply():
                    return reply
        except TimeoutError:
            if agent.has_had_a_turn or not agent.is_idle:  # or else it merely has no greeting
                late = NoReply(f"{WHO} did not finish a reply within {self._timeout_seconds:g} s.", "lost")
                raise agent.setback or late from None
        except HungUp:
            if not (agent.has_had_a_turn or agent.has_stirred):
                raise agent.setback or Outage(f"{WHO} ended its session before the call began.", "lost") from None
            reply = AgentReply(hangs_up=True)
        agent.own_tools.end_step()
        if agent.setback:
            raise agent.setback
        return reply

    async def _wait_for_a_reply(self) -> AgentReply | None:
        agent, is_pinged = self._agent, False
        while True:
            is_pinged = is_pinged and agent.is_idle
            try:
                async with asyncio.timeout(None if is_pinged else self._quiet_that_ends_the_turn()):
                    happening = await agent.receive()
            except TimeoutError:  # but the agent may only be held up, or be closing its session
                await agent.ping()
                is_pinged = True
                continue
            match happening:
                case Pong() if is_pinged:
                    return None
                case Said(text) if text.strip():
                    return AgentReply(text, goes_on=True)
                case ToolRequest():
                    return AgentReply(requests=[happening])
                case Playback.COMPLETE:  # of a greeting that began before its sound was switched off
                    await agent.note_played()

    def _quiet_that_ends_the_turn(self) -> float | None:
        agent = self._agent
        if not agent.is_idle or (self._is_awaited and not agent.has_stirred):
            return None
        return PATIENCE_SECONDS if agent.owes_a_word else SETTLE_SECONDS
