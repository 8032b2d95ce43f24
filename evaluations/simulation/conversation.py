"""The conversation loop: the caller speaks, and the agent talks and uses tools until it yields."""

from dataclasses import dataclass, replace

from evaluations.connectors.base import AgentReply, TextConnector, TextSession
from evaluations.connectors.content import UNPARSED_CALL
from evaluations.core.cost import Usage
from evaluations.core.pricing import Prices
from evaluations.language.small_talk import is_backchannel, is_goodbye, is_holding
from evaluations.language.thoughts import without_thoughts
from evaluations.net.outage import NoReply, NotUnderstood, Outage, Unfinished
from evaluations.net.throttle import Throttle
from evaluations.simulation.callers import Caller
from evaluations.simulation.recorder import Recorder
from evaluations.simulation.toolbox import LOOPING, Toolbox

MOST_STEPS = 25
GO_ON = "Okay."


class AgentFault(Exception):
    """The agent stayed silent or looped."""


@dataclass
class TextConversation:
    connector: TextConnector
    throttle: Throttle
    prices: Prices
    session: TextSession
    toolbox: Toolbox
    recorder: Recorder

    async def hold(self, caller: Caller) -> None:
        heard, nudged = "", False
        while self.recorder.end_reason != "agent_hangup":
            words = " ".join(await caller.speak(heard)) or None
            if words is None and not nudged and is_holding(heard):
                # Nobody hangs up on "one moment": the agent may finish.
                words, nudged = GO_ON, True
            if words is None:
                return
            self.recorder.skip_waiting()
            self.recorder.speech("caller", words)
            self.session.hear(words)
            heard = await self._agent_turn()

    async def _agent_turn(self) -> str:
        said = []
        for _ in range(MOST_STEPS):
            reply = await self._reply()
            if reply.text:
                said.append(reply.text)
            answers = [await self.toolbox.use(request) for request in reply.requests if not self.toolbox.exhausted]
            if self.toolbox.exhausted:
                raise AgentFault(LOOPING)
            if reply.hangs_up:
                self.recorder.end_reason = "agent_hangup"
                return "\n".join(said)
            if not answers:
                if not said and not self._is_over():
                    raise AgentFault("The agent stayed silent when it was its turn to speak.")
                return "\n".join(said)
            self.session.learn(answers)
        raise AgentFault(
            f"The agent was in a loop: it called tools {MOST_STEPS} times running and never gave the turn back."
        )

    def _is_over(self) -> bool:
        """A goodbye or an "okay" needs no answer, once the agent has spoken."""
        dialogue = self.recorder.dialogue()
        return len(dialogue) > 1 and (is_goodbye(dialogue[-1][1]) or is_backchannel(dialogue[-1][1]))

    async def _reply(self) -> AgentReply:
        recorder, events = self.recorder, len(self.recorder.events)
        arrivals: list[tuple[int, str]] = []

        async def attempt() -> AgentReply:
            recorder.skip_waiting()
            arrivals.clear()
            try:
                return await self.session.reply(lambda text: arrivals.append((recorder.now(), text)))
            except Unfinished as unfinished:
                if unfinished.usage:
                    recorder.agent_spent(self._priced(unfinished.usage), None)
                raise

        def may_repeat(error: Outage) -> bool:
            return len(recorder.events) == events and self.connector.may_repeat(error)

        try:
            reply = await self.throttle.send(attempt, may_repeat)
        except Unfinished as unfinished:
            if not unfinished.usage:
                recorder.agent_spent(None, None)
            raise
        except NoReply:
            if not self.connector.silence_is_the_agents or self.toolbox.outage:
                raise
            seconds = self.connector.settings.timeout_seconds
            raise AgentFault(f"The agent stayed silent: it did not reply within {seconds:g} s.") from None
        recorder.agent_spent(reply.usage and self._priced(reply.usage), reply.cost_usd)
        if self.toolbox.outage:
            raise self.toolbox.outage
        spoken = without_thoughts(reply.text)
        if markup := UNPARSED_CALL.search(spoken.text):
            raise NotUnderstood("The agent", f"a tool call left in its text ({markup[0]}). Check its server's parser")
        if spoken.text:
            recorder.speech("agent", spoken.text, _first_word_ms(arrivals))
        if reply.cut_off:
            raise Outage("The agent's reply was cut off by its token limit. Raise the limit.", "lost")
        if spoken.ends_in_thought and not reply.requests:
            raise NotUnderstood("The agent", "a thought that never ends, and may hold its answer")
        return replace(reply, text=spoken.text)

    def _priced(self, usage: Usage) -> Usage:
        return self.prices.priced(usage, self.connector.address)


def _first_word_ms(arrivals: list[tuple[int, str]]) -> int | None:
    """Only the whole of a stream shows where its thoughts end."""
    unspoken = without_thoughts("".join(text for _, text in arrivals)).start
    for at_ms, text in arrivals:
        unspoken -= len(text)
        if unspoken < 0:
            return at_ms
    return None
