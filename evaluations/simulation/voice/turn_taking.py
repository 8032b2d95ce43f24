"""Whose turn it is, going by the sound, the tools and what the provider says it is doing."""

import asyncio
from collections.abc import Callable

from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.toolbox import LOOPING
from evaluations.simulation.voice.phone import RealTimePhone

LOOK_SECONDS = 0.04
IN_MID_SPEECH_MS = 250
QUEUED_MS = 400  # more than a bot that sends in real time keeps ahead by
LONGEST_HOLD_MS = 180_000
# Speech that went on this long after a tool returned may well have given its result.
SPOKE_OF_IT_MS = 2000
TOO_SOON_MS = 300  # for speech to be a reply to what happened just before
AFTER_SPEECH_MS = 1000
LONGEST_QUEUED_PAUSE_MS = 5000


class AgentIsLeaving(Exception):
    """The agent has ended the call by a tool or a message, and may still be saying its last words."""


class TurnTaking:
    def __init__(self, phone: RealTimePhone) -> None:
        self._phone, self._detector = phone, phone.playback.detector
        self.now = phone.recorder.now
        self.caller_began_ms = self.caller_ended_ms = self.nodded_ms = self._worked_ms = 0

    @property
    def last_sound_ms(self) -> int:
        return self._detector.last_ms or 0

    @property
    def speech_began_ms(self) -> int | None:
        """None unless the agent is speaking now."""
        speaking = self._detector.last_ms is not None and self.now() - self.last_sound_ms < IN_MID_SPEECH_MS
        return self._detector.began_ms if speaking else None

    @property
    def has_pressed_keys(self) -> bool:
        """An agent need not wait for a menu to finish."""
        pressed_ms = self._phone.recorder.agent_pressed_ms
        return pressed_ms is not None and pressed_ms >= self.caller_began_ms

    @property
    def has_answered(self) -> bool:
        """Speech that was only trailing off as the caller cut in is no answer.

        Speech that began during the caller's turn and ended with it is one, whichever stopped a moment sooner.
        """
        began_ms = self._detector.began_ms
        spoke_over = began_ms is not None and began_ms > self.caller_began_ms
        allowance_ms = IN_MID_SPEECH_MS if spoke_over else 0
        return self.last_sound_ms > self.caller_ended_ms - allowance_ms or self.has_pressed_keys

    @property
    def owes_a_word(self) -> bool:
        """Might the agent have more to say? When in doubt it has, since waiting costs little."""
        if self.has_pressed_keys:
            return False
        began, last = self._detector.began_ms or 0, self.last_sound_ms
        returned = self._phone.toolbox.last_returned_ms
        if self._worked_ms > last + AFTER_SPEECH_MS or (self.nodded_ms and last < self.nodded_ms + AFTER_SPEECH_MS):
            return True
        if returned is None or returned < self.caller_began_ms:
            # Speech that began before the caller had finished, such as a late greeting, may be no answer.
            return not self.has_answered or began < self.caller_ended_ms - TOO_SOON_MS
        return not self.has_answered or not (began > returned + TOO_SOON_MS or last > returned + SPOKE_OF_IT_MS)

    @property
    def idle_ms(self) -> int:
        """How long the agent has neither made a sound, pressed a key nor used a tool, since the caller stopped."""
        phone = self._phone
        since = max(self.last_sound_ms, self.caller_ended_ms, phone.toolbox.last_returned_ms or 0, self.nodded_ms)
        since = max(since, phone.recorder.agent_pressed_ms or 0)
        idle = self.now() - max(since, 0 if phone.session.is_working else self._worked_ms)
        # What is queued may be speech, or only the bot's background noise running late.
        is_queued = idle < LONGEST_QUEUED_PAUSE_MS and phone.playback.waiting_ms > QUEUED_MS
        return 0 if phone.toolbox.is_busy or (is_queued and phone.playback.has_sound_waiting) else idle

    async def until(self, condition: Callable[[], object]) -> None:
        await self._wait(lambda: self._phone.is_ending or condition())
        if self._phone.is_ending:
            raise AgentIsLeaving

    async def hear_last_words(self) -> None:
        """They may not have begun yet, or may have come all at once and be waiting to play."""
        since = self.now()
        await self._wait(lambda: min(self.idle_ms, self.now() - since) >= AFTER_SPEECH_MS)

    async def _wait(self, condition: Callable[[], object]) -> None:
        toolbox = self._phone.toolbox
        while not condition():
            if toolbox.outage:
                raise toolbox.outage
            if toolbox.exhausted:
                raise AgentFault(LOOPING)
            if (
                self.speech_began_ms
                and self.now() - max(self.caller_ended_ms, toolbox.last_returned_ms or 0) > LONGEST_HOLD_MS
            ):
                raise AgentFault(
                    f"The agent kept talking for {LONGEST_HOLD_MS // 60_000} minutes, with no end in sight."
                )
            await asyncio.sleep(LOOK_SECONDS)
            self._worked_ms = self.now() if self._phone.session.is_working else self._worked_ms
