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
    def has_answered(self) -> bool:
        """Speech that was only trailing off as the caller cut in is no answer."""
        return self.last_sound_ms > self.caller_ended_ms

    @property
    def owes_a_word(self) -> bool:
        """Might the agent have more to say? When in doubt it has, since waiting costs little."""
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
        """How long the agent has neither made a sound nor used a tool, since the caller stopped."""
        phone = self._phone
        since = max(self.last_sound_ms, self.caller_ended_ms, phone.toolbox.last_returned_ms or 0, self.nodded_ms)
        idle = self.now() - max(since, 0 if phone.session.is_working else self._worked_ms)
        # What is queued may be speech, or only the bot's background noise running late.
        is_queued = idle < LONGEST_QUEUED_PAUSE_MS and phone.playback.waiting_ms > QUEUED_MS
        return 0 if phone.toolbox.is_busy or (is_queued and phone.playback.has_sound_waiting) else idle

    async def until(self, condition: Callable[[], object]) -> None:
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
