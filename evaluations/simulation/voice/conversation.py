"""The caller's conduct in a live call: when it speaks, when it cuts in, and when it hangs up."""

import asyncio
import random
from functools import partial

from evaluations.core.speech.small_talk import is_backchannel, is_goodbye, is_holding
from evaluations.outage import Outage
from evaluations.simulation.callers import Caller
from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.voice.ears import Ears
from evaluations.simulation.voice.floor import Floor
from evaluations.simulation.voice.mouth import Mouth
from evaluations.simulation.voice.phone import Phone
from evaluations.speech.utterances import Utterance

FIRST_WORD_MS = 300
TURN_GAP_MS = 1200
PATIENCE_MS = 8000
LINGER_MS = 2500
RECOGNITION_SECONDS = 4
BACKCHANNELS = ("I see.", "Right.")
BACKCHANNEL_AFTER_MS = (1800, 4000)
BACKCHANNEL_CHANCE = 0.6


class VoiceConversation:
    """A `lively` caller cuts in and gives backchannels. `dice` decides when, where the scenario does not."""

    def __init__(self, phone: Phone, mouth: Mouth, ears: Ears, dice: random.Random, *, lively: bool) -> None:
        self._phone, self._mouth, self._ears, self._dice, self._lively = phone, mouth, ears, dice, lively
        self._floor, self._recorder, self._session = Floor(phone), phone.recorder, phone.session
        self._timeout_ms = self._session.agent.timeout_seconds * 1000
        self._said, self._unanswered = "", 0
        self.backchannels: tuple[str, ...] = ()
        self.slowest_turn_ms = 0
        self.hung_up_unsure = False  # before it knew what the agent's last words were

    async def hold(self, caller: Caller) -> None:
        floor, greets = self._floor, self._session.is_teams_own
        wait_ms = max(self._session.agent.greeting_seconds * 1000 * greets, FIRST_WORD_MS)
        await floor.until(lambda: floor.has_answered or floor.now() >= wait_ms)
        while True:
            if cut_in := await self._hear_out(caller):
                await self._say(cut_in, politely=False)
            elif lines := await self._next_lines(caller):
                await self._say(lines, politely=True)
            elif not await self._more_comes():
                return

    async def _hear_out(self, caller: Caller) -> list[str]:
        """Wait for the end of the agent's turn, or return the words with which the caller cuts into it."""
        floor, cuts_in_after = self._floor, caller.cuts_in_after_ms if self._lively else None
        nods_after = self._dice.uniform(*BACKCHANNEL_AFTER_MS)
        may_nod = bool(self.backchannels and self._said) and self._dice.random() < BACKCHANNEL_CHANCE
        while self._said or floor.has_answered:
            marks = [after for after in (cuts_in_after, nods_after if may_nod else None) if after is not None]
            await floor.until(partial(self._is_time_to_speak, min(marks, default=None)))
            if (began := floor.speech_began_ms) is None:
                break
            if cuts_in_after == min(marks):
                cuts_in_after = None
                if words := await caller.cut_in(partial(self._ears.glimpse, began, floor.now())):
                    return words
            else:
                may_nod = False
                await self._voice(await self._mouth.utterance(self._dice.choice(self.backchannels)), backchannel=True)
        return []

    def _is_time_to_speak(self, into_speech_ms: float | None) -> bool:
        floor = self._floor
        if (began := floor.speech_began_ms) is not None:
            return into_speech_ms is not None and floor.now() - max(began, floor.caller_ended_ms) >= into_speech_ms
        if self._session.is_working:
            return floor.idle_ms >= self._timeout_ms
        expected = floor.owes_a_word and not (is_goodbye(self._said) and floor.idle_ms >= LINGER_MS)
        return floor.idle_ms >= (min(PATIENCE_MS, self._timeout_ms) if expected else TURN_GAP_MS)

    async def _next_lines(self, caller: Caller) -> list[str]:
        floor, heard = self._floor, ""
        if self._session.is_working:
            raise Outage(f"{self._session.socket.name} began a reply, and never finished it.", "lost")
        if self._ears.has_captions or caller.listens:
            heard = await self._news()
            while is_holding(heard) and await self._stirs_within(self._timeout_ms):
                await floor.until(partial(self._is_time_to_speak, None))
                heard = await self._news()
        began = floor.now()
        self._unanswered = 0 if floor.has_answered or not self._said else self._unanswered + 1
        lines = await caller.speak(heard) if self._unanswered < caller.turns_without_answer else []
        for line in lines:
            await self._mouth.utterance(line)
            self.slowest_turn_ms = max(self.slowest_turn_ms, floor.now() - began)
        return lines

    async def _more_comes(self) -> bool:
        """The caller has no more to say, but nobody hangs up on "one moment", or before any answer."""
        floor = self._floor
        if self._unanswered and not (floor.last_sound_ms and (is_goodbye(self._said) or is_backchannel(self._said))):
            if await self._stirs_within(self._timeout_ms):
                return True
            raise self._silence()
        last_sound, holding = floor.last_sound_ms, False
        try:
            async with asyncio.timeout(RECOGNITION_SECONDS):
                holding = is_holding(await self._news())
        except TimeoutError:  # the helpers are busy, and an open line is being paid for
            self.hung_up_unsure = True
        if floor.last_sound_ms > last_sound or await self._stirs_within(self._timeout_ms if holding else LINGER_MS):
            self.hung_up_unsure = False
            return True
        return False

    def _silence(self) -> Exception:
        seconds, session = self._session.agent.timeout_seconds, self._session
        if not session.is_teams_own and self._phone.last_message_ms < self._floor.caller_began_ms:
            return Outage(f"{session.socket.name} sent nothing at all for {seconds:g} s.", "lost")
        return AgentFault(f"The agent stayed silent: it made no sound for {seconds:g} s after the caller spoke.")

    async def _stirs_within(self, idle_ms: float) -> bool:
        floor, toolbox = self._floor, self._phone.toolbox
        before = floor.last_sound_ms, toolbox.calls

        def stirred() -> bool:
            return (floor.last_sound_ms, toolbox.calls) != before or self._session.is_working

        await floor.until(lambda: stirred() or floor.idle_ms >= idle_ms)
        return stirred()

    async def _news(self) -> str:
        if heard := await self._ears.news(self._floor.now()):
            self._recorder.speech("agent", heard)
        return heard

    async def _say(self, lines: list[str], *, politely: bool) -> None:
        floor, utterances = self._floor, [await self._mouth.utterance(line) for line in lines]
        if not politely and self._ears.has_captions:
            await self._news()
        if politely and floor.last_sound_ms:  # the agent may have begun again while the caller was thinking
            await floor.until(lambda: floor.idle_ms >= TURN_GAP_MS)
        self._said, floor.caller_began_ms = " ".join(lines) or "…", floor.now()
        for utterance in utterances:
            await self._voice(utterance)

    async def _voice(self, utterance: Utterance | None, *, backchannel: bool = False) -> None:
        if not utterance or (backchannel and self._floor.speech_began_ms is None):
            return
        microphone = self._phone.microphone
        at_ms = microphone.speak(utterance.samples)
        start, end = at_ms + utterance.start_ms, at_ms + utterance.end_ms
        try:
            await self._floor.until(lambda: not microphone.is_speaking)
        finally:  # a call that ends in mid-sentence keeps as much as was sent
            share, words = min((microphone.sent_ms - start) / (end - start), 1), utterance.text.split()
            if share > 0:
                text = utterance.text if share == 1 else " ".join(words[: int(len(words) * share)]) + "…"
                self._recorder.spoke(text, start, min(end, microphone.sent_ms), backchannel=backchannel)
        if not backchannel:
            self._floor.caller_ended_ms = end
