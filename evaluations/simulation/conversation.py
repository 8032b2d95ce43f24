"""The conversation loop: the caller speaks, and the agent talks and uses tools until it yields."""

from dataclasses import dataclass, replace
from decimal import Decimal

from evaluations.connectors.base import AgentReply, TextConnector, TextSession
from evaluations.connectors.http import ServiceSession
from evaluations.core.cost import Usage
from evaluations.core.pricing import Prices
from evaluations.language.small_talk import is_backchannel, is_goodbye, is_holding
from evaluations.language.thoughts import without_thoughts
from evaluations.net.outage import NoReply, NotUnderstood, Outage, Unfinished
from evaluations.net.throttle import Throttle
from evaluations.simulation.after_call import add_platform_record, is_being_stopped, note_unsaid
from evaluations.simulation.callers import Caller, Turn
from evaluations.simulation.recorder import Recorder
from evaluations.simulation.toolbox import LOOPING, Toolbox
from evaluations.sources.shared.unread import UNPARSED_CALL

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

    async def hold(self, caller: Caller, *, agent_speaks_first: bool) -> None:
        """Whatever ends the call, the session is closed and all that it has to add is kept."""
        try:
            await self.session.connect()
            await self._take_turns(caller, agent_speaks_first or self.session.greets)
        finally:
            await self.session.close()
            await self.toolbox.close()
            if not is_being_stopped():
                await add_platform_record(self.session, self.connector, self.toolbox)
        await note_unsaid(caller, self.recorder)

    async def _take_turns(self, caller: Caller, agent_speaks_first: bool) -> None:
        heard, nudged = "", False
        if agent_speaks_first:
            self.session.speak_first()
            heard = await self._agent_turn(may_be_silent=False)
        while not self.recorder.ended_by:
            caller.hear_keys(self.recorder.take_new_keys())
            turn = await caller.speak(heard)
            if not turn and not nudged and is_holding(heard):
                # Nobody hangs up on "one moment": the agent may finish.
                turn, nudged = Turn([GO_ON]), True
            if not turn:
                self.recorder.caller_ended()
                return
            self._play(turn)
            heard = await self._agent_turn(may_be_silent=caller.is_a_menu or bool(turn.silence_seconds))

    def _play(self, turn: Turn) -> None:
        recorder = self.recorder
        recorder.skip_waiting()
        if turn.keys:
            recorder.caller_pressed(turn.keys, recorder.now(), turn.number)
            self.session.hear_keys(turn.keys)
        elif turn.silence_seconds:
            recorder.caller_kept_silent(turn.silence_seconds, recorder.now(), turn.number)
            self.session.hear_silence(turn.silence_seconds)
        else:
            recorder.speech("caller", turn.written, turn=turn.number)
            self.session.hear(turn.written)

    async def _agent_turn(self, *, may_be_silent: bool) -> str:
        earlier = len(self.recorder.events)
        for _ in range(MOST_STEPS):
            reported = self.toolbox.calls_reported
            reply = await self._reply()
            # By its protocol, a team's own service gives the turn back with just the tools that it ran.
            ran_own_tools = isinstance(self.session, ServiceSession) and self.toolbox.calls_reported > reported
            said = self.recorder.said_since(earlier)
            answers = [await self.toolbox.use(request) for request in reply.requests if not self.toolbox.exhausted]
            if self.toolbox.exhausted:
                raise AgentFault(LOOPING)
            if reply.hangs_up:
                self.recorder.agent_ended("hang_up")
            if self.recorder.ended_by:
                return said
            if answers:
                self.session.learn(answers)
            elif not reply.goes_on:
                if not (said or may_be_silent or ran_own_tools or self.recorder.has_new_keys or self._is_over()):
                    raise AgentFault("The agent stayed silent when it was its turn to speak.")
                return said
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
            except NoReply:
                recorder.note_timeout()
                raise
            except Unfinished as unfinished:
                if unfinished.usage:
                    self._spent(unfinished.usage)
                raise

        def may_repeat(error: Outage) -> bool:
            return len(recorder.events) == events and self.connector.may_repeat(error)

        try:
            reply = await self.throttle.send(attempt, may_repeat)
        except Unfinished as unfinished:
            if not unfinished.usage:
                self._spent(None)
            raise
        except NoReply:
            if not self.connector.silence_is_the_agents or self.toolbox.outage:
                raise
            seconds = self.connector.settings.timeout_seconds
            raise AgentFault(f"The agent stayed silent: it did not reply within {seconds:g} s.") from None
        self._spent(reply.usage, reply.cost_usd)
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

    def _spent(self, usage: Usage | None, stated_usd: Decimal | None = None) -> None:
        """A model that the team has priced at nothing costs nothing, even if its server reports no usage."""
        model = getattr(self.connector.settings, "model", None)
        if usage is None and model and self.prices.is_free(model):
            usage = Usage(model=model)
        self.recorder.agent_spent(usage and self.prices.priced(usage, self.connector.address), stated_usd)


def _first_word_ms(arrivals: list[tuple[int, str]]) -> int | None:
    """Only the whole of a stream shows where its thoughts end."""
    unspoken = without_thoughts("".join(text for _, text in arrivals)).start
    for at_ms, text in arrivals:
        unspoken -= len(text)
        if unspoken < 0:
            return at_ms
    return None
