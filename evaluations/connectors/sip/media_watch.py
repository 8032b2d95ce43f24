"""Telling audio that has been lost from an agent that is silent.

Most far ends send their silences too, so when their packets stop, the line has broken. Others send only while they
speak, and their quiet is in doubt until they show that they are still there.
"""

import time
from collections.abc import Callable

from evaluations.audio.sound import from_pcm
from evaluations.connectors.sip.sdp import RATE
from evaluations.net.outage import Outage

DOUBT_SECONDS, LOST_SECONDS = 1, 5
SILENCE_THAT_SHOWS_A_STREAM = RATE  # in samples
QUIET = 0.01


class MediaWatch:
    def __init__(self, name: str, clock: Callable[[], float] = time.monotonic) -> None:
        self._name, self._clock = name, clock
        self._last_at = clock()
        self._has_heard = self._sends_silence = self._pauses = self._is_on_hold = False
        self._quiet_samples = 0

    def note_packet(self, pcm: bytes) -> None:
        self._has_heard, self._last_at = True, self._clock()
        if pcm and not self._sends_silence:
            samples = from_pcm(pcm)
            self._quiet_samples = self._quiet_samples + len(samples) if samples.max() < QUIET else 0
            self._sends_silence = self._quiet_samples >= SILENCE_THAT_SHOWS_A_STREAM

    def note_pause(self) -> None:
        """The far end has said that it stops sending while it is silent."""
        self._pauses = True

    def note_hold(self, *, is_on_hold: bool) -> None:
        self._is_on_hold, self._last_at = is_on_hold, self._clock()

    def setback(self, *, is_there: bool = False) -> Outage | None:
        """A loss that is certain is raised instead. `is_there` says that the far end has just been heard over SIP."""
        if not self._has_heard:
            mend = "If a firewall or NAT lies between, let UDP through, and give an advertised address."
            return Outage(f"No audio came from {self._name}. {mend}", "lost")
        quiet_seconds = self._clock() - self._last_at
        if quiet_seconds < DOUBT_SECONDS or self._is_on_hold:
            return None
        stopped = Outage(f"The audio from {self._name} stopped arriving.", "lost")
        if self._pauses or not self._sends_silence:
            return None if is_there else stopped
        if quiet_seconds >= LOST_SECONDS and not is_there:
            raise stopped
        return stopped
