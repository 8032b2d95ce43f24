"""The caller's side as the agent gets it, 20 ms at a time."""

from evaluations.audio.conditions import FRAME_MS, Impairment
from evaluations.audio.sound import Samples, silence, to_pcm


class Microphone:
    def __init__(self, rate: int, impairment: Impairment) -> None:
        self.rate, self._impairment = rate, impairment
        self.track = bytearray()
        self.sent_ms = 0
        self._quiet = silence(FRAME_MS, rate)
        self._waiting = silence(0)

    @property
    def is_speaking(self) -> bool:
        return bool(len(self._waiting))

    def speak(self, samples: Samples) -> int:
        """Returns the time at which they will begin."""
        self._waiting = samples
        return self.sent_ms

    def stop(self) -> None:
        self._waiting = silence(0)

    def next_frame(self) -> bytes:
        frame, size = self._quiet, len(self._quiet)
        if self.is_speaking:
            frame = frame.copy()
            frame[: len(self._waiting)] = self._waiting[:size]
            self._waiting = self._waiting[size:]
        self.track += (pcm := to_pcm(self._impairment(frame)))
        self.sent_ms += FRAME_MS
        return pcm
