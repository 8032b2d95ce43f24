"""Whose turn it is, going by the sound, the tools and what the provider says it is doing."""

import asyncio
from collections.abc import Callable

from evaluations.simulation.conversation import AgentFault
from evaluations.simulation.toolbox import LOOPING
from evaluations.simulation.voice.phone import Phone

LOOK_SECONDS = 0.04
IN_MID_SPEECH_MS = 250
QUEUED_MS = 400  # more than a bot that sends in real time keeps ahead by
LONGEST_HOLD_MS = 180_000
# Speech that went on this long after a tool returned may well have given its result.
SPOKE_OF_IT_MS = 1500


class Floor:
    def __init__(self, phone: Phone) -> None:
        self._phone, self._detector = phone, phone.playback.detector
        self.now = phone.recorder.now
        self.caller_began_ms = self.caller_ended_ms = 0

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
        returned = self._phone.toolbox.last_returned_ms
        if returned is None or returned < self.caller_began_ms:
            return not self.has_answered
        spoke_of_it = (self._detector.began_ms or 0) >= returned or self.last_sound_ms > returned + SPOKE_OF_IT_MS
        return not (spoke_of_it and self.has_answered)

    @property
    def idle_ms(self) -> int:
        """How long the agent has neither made a sound nor used a tool, since the caller stopped."""
        phone = self._phone
        if phone.toolbox.is_busy or (phone.playback.waiting_ms > QUEUED_MS and phone.playback.has_sound_waiting):
            return 0
        return self.now() - max(self.last_sound_ms, self.caller_ended_ms, phone.toolbox.last_returned_ms or 0)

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
