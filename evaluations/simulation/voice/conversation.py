"""The caller's conduct in a live call: when it speaks, when it cuts in, and when it hangs up."""

import asyncio
import random
from functools import partial

from evaluations.audio.utterances import Utterance
from evaluations.language.small_talk import (
    ends_on_a_promise,
    is_acknowledgement,
    is_backchannel,
    is_farewell,
    is_goodbye,
    is_holding,
)
from evaluations.net.outage import Outage
from evaluations.simulation.callers import Caller
from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.voice.caller_voice import CallerVoice
from evaluations.simulation.voice.phone import RealTimePhone
from evaluations.simulation.voice.transcriber import Transcriber
from evaluations.simulation.voice.turn_taking import TurnTaking

FIRST_WORD_MS = 300
TURN_GAP_MS = 1200
PATIENCE_MS = 8000
LINGER_MS = 4000
STALL_MS = 2000
RECOGNITION_SECONDS = 4
BACKCHANNELS = ("I see.", "Right.")
BACKCHANNEL_AFTER_MS = (1800, 4000)
BACKCHANNEL_CHANCE = 0.6


class VoiceConversation:
    """A `lively` caller cuts in and gives backchannels. `dice` decides when, where the scenario does not."""

    def __init__(
        self,
        phone: RealTimePhone,
        caller_voice: CallerVoice,
        transcriber: Transcriber,
        dice: random.Random,
        *,
        lively: bool,
    ) -> None:
        self._phone, self._caller_voice, self._transcriber = phone, caller_voice, transcriber
        self._dice, self._lively = dice, lively
        self._turn_taking, self._recorder, self._session = TurnTaking(phone), phone.recorder, phone.session
        self._timeout_ms = self._session.settings.timeout_seconds * 1000
        self._said, self._unanswered = "", 0
        self.backchannels: tuple[str, ...] = ()
        self.linger_ms = LINGER_MS
        self._last_heard = ""
        self.slowest_turn_ms = 0
        self.thinking_since_ms: int | None = None
        self.hung_up_unsure = False  # before it knew what the agent's last words were

    async def hold(self, caller: Caller) -> None:
        turn_taking = self._turn_taking
        wait_ms = max(self._session.greeting_seconds * 1000, FIRST_WORD_MS)
        await turn_taking.until(lambda: turn_taking.has_answered or turn_taking.now() >= wait_ms)
        while True:
            if cut_in := await self._hear_out(caller):
                await self._say(cut_in, politely=False)
            elif lines := await self._next_lines(caller):
                await self._say(lines, politely=True)
            elif not await self._more_comes():
                return

    async def _hear_out(self, caller: Caller) -> list[str]:
        """Wait for the end of the agent's turn, or return the words with which the caller cuts into it."""
        turn_taking, cuts_in_after = self._turn_taking, caller.cuts_in_after_ms if self._lively else None
        nods_after = self._dice.uniform(*BACKCHANNEL_AFTER_MS)
        may_nod = bool(self.backchannels and self._said) and self._dice.random() < BACKCHANNEL_CHANCE
        while self._said or turn_taking.has_answered:
            marks = [after for after in (cuts_in_after, nods_after if may_nod else None) if after is not None]
            await turn_taking.until(partial(self._is_time_to_speak, min(marks, default=None)))
            if (began := turn_taking.speech_began_ms) is None:
                break
            if cuts_in_after == min(marks):
                cuts_in_after = None
                if words := await caller.cut_in(partial(self._transcriber.glimpse, began, turn_taking.now())):
                    return words
            else:
                may_nod = False
                await self._voice(
                    await self._caller_voice.utterance(self._dice.choice(self.backchannels)), backchannel=True
                )
        return []

    def _is_time_to_speak(self, into_speech_ms: float | None) -> bool:
        turn_taking = self._turn_taking
        if (began := turn_taking.speech_began_ms) is not None:
            return (
                into_speech_ms is not None
                and turn_taking.now() - max(began, turn_taking.caller_ended_ms) >= into_speech_ms
            )
        if self._session.is_working:
            return turn_taking.idle_ms >= self._timeout_ms
        expected = turn_taking.owes_a_word and not (is_farewell(self._said) and turn_taking.idle_ms >= LINGER_MS)
        return turn_taking.idle_ms >= (min(PATIENCE_MS, self._timeout_ms) if expected else TURN_GAP_MS)

    async def _next_lines(self, caller: Caller) -> list[str]:
        turn_taking, heard = self._turn_taking, ""
        if self._session.is_working:
            raise Outage(f"{self._session.name} began a reply, and never finished it.", "lost")
        while self._transcriber.has_captions or caller.listens:
            self.thinking_since_ms = turn_taking.now()
            heard = await self._news() or heard
            if not (wait_ms := self._wait_after(heard)):
                break
            self.thinking_since_ms = None
            if not await self._stirs_within(wait_ms):
                break
            await turn_taking.until(partial(self._is_time_to_speak, None))
        began = self.thinking_since_ms = self.thinking_since_ms or turn_taking.now()
        self._unanswered = 0 if turn_taking.has_answered or not self._said else self._unanswered + 1
        lines = await caller.speak(heard) if self._unanswered < caller.turns_without_answer else []
        for line in lines:
            await self._caller_voice.utterance(line)
            self.slowest_turn_ms = max(self.slowest_turn_ms, turn_taking.now() - began)
        self.thinking_since_ms = None
        return lines

    def _wait_after(self, heard: str) -> float:
        """How long the agent's last words ask the caller to wait."""
        if is_holding(heard) or ends_on_a_promise(heard):
            return self._timeout_ms
        return min(PATIENCE_MS, self._timeout_ms) if heard and is_acknowledgement(heard) else 0

    async def _more_comes(self) -> bool:
        """The caller has no more to say, but nobody hangs up on "one moment", or before any answer."""
        turn_taking = self._turn_taking
        if self._unanswered and not (
            turn_taking.last_sound_ms and (is_goodbye(self._said) or is_backchannel(self._said))
        ):
            if await self._stirs_within(self._timeout_ms):
                return True
            raise self._stall() or self._silence()
        last_sound = turn_taking.last_sound_ms
        try:
            async with asyncio.timeout(RECOGNITION_SECONDS):
                await self._news()
        except TimeoutError:  # the helpers are busy, and an open line is being paid for
            self.hung_up_unsure = True
        wait_ms = max(self._wait_after(self._last_heard), self.linger_ms)
        if turn_taking.last_sound_ms > last_sound or await self._stirs_within(wait_ms):
            self.hung_up_unsure = False
            return True
        if stall := self._stall():
            raise stall
        return False

    def _stall(self) -> Outage | None:
        """Of a provider that has been sending all the time, silence included."""
        last_ms, quiet_ms = self._phone.last_message_ms, self._turn_taking.now() - self._phone.last_message_ms
        sent_ms = sum(caption.sent_ms for caption in self._phone.playback.captions.values())
        if self._session.streams_silence and sent_ms > 0.8 * last_ms and quiet_ms > STALL_MS:
            return Outage(f"{self._session.name} stopped sending in the middle of the call.", "lost")
        return None

    def _silence(self) -> Exception:
        seconds, session = self._session.settings.timeout_seconds, self._session
        if not session.is_teams_own and self._phone.last_message_ms < self._turn_taking.caller_began_ms:
            return Outage(f"{session.name} sent nothing at all for {seconds:g} s.", "lost")
        if session.setback:
            return Outage(f"The agent made no sound for {seconds:g} s.", "lost")
        return AgentFault(f"The agent stayed silent: it made no sound for {seconds:g} s after the caller spoke.")

    async def _stirs_within(self, idle_ms: float) -> bool:
        turn_taking, toolbox = self._turn_taking, self._phone.toolbox
        before = turn_taking.last_sound_ms, toolbox.calls

        def stirred() -> bool:
            return (turn_taking.last_sound_ms, toolbox.calls) != before or self._session.is_working

        await turn_taking.until(lambda: stirred() or turn_taking.idle_ms >= idle_ms)
        return stirred()

    async def _news(self) -> str:
        if heard := await self._transcriber.news(self._turn_taking.now()):
            self._recorder.speech("agent", heard)
            self._last_heard = heard
        return heard

    async def _say(self, lines: list[str], *, politely: bool) -> None:
        turn_taking, utterances = self._turn_taking, [await self._caller_voice.utterance(line) for line in lines]
        if not politely and self._transcriber.has_captions:
            await self._news()
        if politely and turn_taking.last_sound_ms:  # the agent may have begun again while the caller was thinking
            await turn_taking.until(lambda: turn_taking.idle_ms >= TURN_GAP_MS)
        self._said, self._last_heard = " ".join(lines) or "…", ""
        turn_taking.caller_began_ms = turn_taking.now()
        for utterance in utterances:
            await self._voice(utterance)

    async def _voice(self, utterance: Utterance | None, *, backchannel: bool = False) -> None:
        if not utterance or (backchannel and self._turn_taking.speech_began_ms is None):
            return
        microphone = self._phone.microphone
        at_ms = microphone.speak(utterance.samples)
        start, end = at_ms + utterance.start_ms, at_ms + utterance.end_ms
        try:
            await self._turn_taking.until(lambda: not microphone.is_speaking)
        finally:  # a call that ends in mid-sentence keeps as much as was sent
            share, words = min((microphone.sent_ms - start) / (end - start), 1), utterance.text.split()
            if share > 0:
                text = utterance.text if share == 1 else " ".join(words[: int(len(words) * share)]) + "…"
                self._recorder.spoke(text, start, min(end, microphone.sent_ms), backchannel=backchannel)
        if backchannel:
            self._turn_taking.nodded_ms = end
        else:
            self._turn_taking.caller_ended_ms, self._turn_taking.nodded_ms = end, 0
