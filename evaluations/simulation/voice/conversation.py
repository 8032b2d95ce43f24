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
from evaluations.simulation.callers import Caller, Turn
from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.voice.caller_voice import CallerVoice
from evaluations.simulation.voice.phone import RealTimePhone
from evaluations.simulation.voice.transcriber import Transcriber
from evaluations.simulation.voice.turn_taking import AgentIsLeaving, TurnTaking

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
        self.unfinished_turn: Turn | None = None
        self._wants_an_answer = True

    async def hold(self, caller: Caller) -> None:
        if caller.is_a_menu:
            self._phone.listen_for_tones()
        try:
            await self._wait_for_a_greeting()
            await self._take_turns(caller)
        except AgentIsLeaving:
            self._phone.microphone.stop()
            await self._turn_taking.hear_last_words()
        self._recorder.caller_ended()

    async def _wait_for_a_greeting(self) -> None:
        turn_taking = self._turn_taking
        if not self._session.brief.agent_speaks_first:
            wait_ms = max(self._session.greeting_seconds * 1000, FIRST_WORD_MS)
            await turn_taking.until(lambda: turn_taking.has_answered or turn_taking.now() >= wait_ms)
            return
        await self._session.speak_first()
        await turn_taking.until(lambda: turn_taking.has_answered or turn_taking.idle_ms >= self._timeout_ms)
        if not turn_taking.has_answered:
            self._require_a_finished_reply()
            raise self._stall() or self._silence()

    async def _take_turns(self, caller: Caller) -> None:
        while True:
            if turn := await self._hear_out(caller):
                await self._play(turn, politely=False)
            elif turn := await self._next_turn(caller):
                await self._play(turn, politely=True)
            elif not await self._more_comes(caller):
                return

    async def _hear_out(self, caller: Caller) -> Turn | None:
        """Wait for the end of the agent's turn, or return the turn with which the caller cuts into it."""
        turn_taking, cuts_in_after = self._turn_taking, caller.cuts_in_after_ms if self._lively else None
        nods_after = self._dice.uniform(*BACKCHANNEL_AFTER_MS)
        may_nod = bool(self.backchannels and self._said) and self._dice.random() < BACKCHANNEL_CHANCE
        may_nod = may_nod and self._wants_an_answer and not caller.is_a_menu
        while self._said or turn_taking.has_answered:
            marks = [after for after in (cuts_in_after, nods_after if may_nod else None) if after is not None]
            await turn_taking.until(partial(self._is_time_to_speak, min(marks, default=None)))
            if (began := turn_taking.speech_began_ms) is None:
                break
            if cuts_in_after == min(marks):
                cuts_in_after = None
                if turn := await caller.cut_in(partial(self._transcriber.glimpse, began, turn_taking.now())):
                    return turn
            else:
                may_nod = False
                nod = await self._caller_voice.utterance(self._dice.choice(self.backchannels))
                await self._voice(nod, backchannel=True)
        return None

    def _is_time_to_speak(self, into_speech_ms: float | None) -> bool:
        turn_taking = self._turn_taking
        if (began := turn_taking.speech_began_ms) is not None:
            return (
                into_speech_ms is not None
                and turn_taking.now() - max(began, turn_taking.caller_ended_ms) >= into_speech_ms
            )
        if self._session.is_working:
            return turn_taking.idle_ms >= self._timeout_ms
        has_left = is_farewell(self._said) and turn_taking.idle_ms >= LINGER_MS
        expected = self._wants_an_answer and turn_taking.owes_a_word and not has_left
        return turn_taking.idle_ms >= (min(PATIENCE_MS, self._timeout_ms) if expected else TURN_GAP_MS)

    def _require_a_finished_reply(self) -> None:
        if self._session.is_working:
            raise Outage(f"{self._session.name} began a reply, and never finished it.", "lost")

    async def _next_turn(self, caller: Caller) -> Turn | None:
        turn_taking, heard = self._turn_taking, ""
        self._require_a_finished_reply()
        while self._transcriber.has_captions or caller.listens:
            self.thinking_since_ms = turn_taking.now()
            heard = await self._news() or heard
            if self._recorder.has_new_keys or not (wait_ms := self._wait_after(heard)):
                break
            self.thinking_since_ms = None
            if not await self._stirs_within(wait_ms):
                break
            await turn_taking.until(partial(self._is_time_to_speak, None))
        began = self.thinking_since_ms = self.thinking_since_ms or turn_taking.now()
        if turn_taking.has_answered or not self._said:
            self._unanswered = 0
        elif self._wants_an_answer:
            self._unanswered += 1
        caller.hear_keys(self._recorder.take_new_keys())
        turn = await caller.speak(heard) if self._unanswered < caller.turns_without_answer else None
        self.unfinished_turn = turn
        for line in turn.lines if turn else ():
            await self._caller_voice.utterance(line)
            self.slowest_turn_ms = max(self.slowest_turn_ms, turn_taking.now() - began)
        self.thinking_since_ms = None
        return turn

    def _wait_after(self, heard: str) -> float:
        """How long the agent's last words ask the caller to wait."""
        if is_holding(heard) or ends_on_a_promise(heard):
            return self._timeout_ms
        return min(PATIENCE_MS, self._timeout_ms) if heard and is_acknowledgement(heard) else 0

    async def _more_comes(self, caller: Caller) -> bool:
        """The caller has no more to say, but nobody hangs up on "one moment", or before any answer."""
        turn_taking = self._turn_taking
        is_over = turn_taking.last_sound_ms and (is_goodbye(self._said) or is_backchannel(self._said))
        if self._unanswered and not (is_over or caller.is_a_menu):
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
        since = "the caller's turn" if self._said else "the call began"
        return AgentFault(f"The agent stayed silent: it made no sound for {seconds:g} s after {since}.")

    async def _stirs_within(self, idle_ms: float) -> bool:
        turn_taking, toolbox = self._turn_taking, self._phone.toolbox
        before = turn_taking.last_sound_ms, toolbox.calls

        def stirred() -> bool:
            is_busy = self._session.is_working or self._recorder.has_new_keys
            return is_busy or (turn_taking.last_sound_ms, toolbox.calls) != before

        await turn_taking.until(lambda: stirred() or turn_taking.idle_ms >= idle_ms)
        return stirred()

    async def _news(self) -> str:
        if heard := await self._transcriber.news(self._turn_taking.now()):
            self._recorder.speech("agent", heard)
            self._last_heard = heard
        return heard

    async def _play(self, turn: Turn, *, politely: bool) -> None:
        turn_taking, self.unfinished_turn = self._turn_taking, turn
        utterances = [await self._caller_voice.utterance(line) for line in turn.lines]
        if not politely and self._transcriber.has_captions:
            await self._news()
        if politely and turn_taking.last_sound_ms:  # the agent may have begun again while the caller was thinking
            await turn_taking.until(lambda: turn_taking.idle_ms >= TURN_GAP_MS)
        self._said, self._last_heard, self._wants_an_answer = turn.written, "", not turn.silence_seconds
        turn_taking.caller_began_ms = turn_taking.now()
        if turn.keys:
            await self._press(turn)
        elif turn.silence_seconds:
            await self._keep_silent(turn)
        for utterance in utterances:
            await self._voice(utterance, turn.number)
        self.unfinished_turn = None

    async def _press(self, turn: Turn) -> None:
        turn_taking = self._turn_taking
        try:
            await self._session.send_keys(turn.keys)
        finally:
            self._recorder.caller_pressed(turn.keys, turn_taking.caller_began_ms, turn.number)
        turn_taking.caller_ended_ms, turn_taking.nodded_ms = turn_taking.now(), 0

    async def _keep_silent(self, turn: Turn) -> None:
        """Whatever the agent says meanwhile is its answer to the silence."""
        turn_taking, began_ms = self._turn_taking, self._turn_taking.caller_began_ms
        turn_taking.caller_ended_ms, turn_taking.nodded_ms = began_ms, 0
        try:
            await turn_taking.until(lambda: turn_taking.now() - began_ms >= turn.silence_seconds * 1000)
        finally:
            self._recorder.caller_kept_silent(turn.silence_seconds, began_ms, turn.number)

    async def _voice(self, utterance: Utterance | None, turn: int | None = None, *, backchannel: bool = False) -> None:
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
                sent = min(end, microphone.sent_ms)
                pauses = [(at_ms + since, at_ms + until) for since, until in utterance.pauses if at_ms + until < sent]
                self._recorder.spoke(text, start, sent, pauses, turn, backchannel=backchannel)
        if backchannel:
            self._turn_taking.nodded_ms = end
        else:
            self._turn_taking.caller_ended_ms, self._turn_taking.nodded_ms = end, 0
