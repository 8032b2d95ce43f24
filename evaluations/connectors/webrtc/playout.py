"""Keeping up with a stream that never pauses.

A stream that sends its silences too would stay behind for the rest of the call after one late packet, and every later
answer would seem that much slower. So the time is made up in the next pause.
"""

from evaluations.audio.sound import from_pcm, levels

MOST_BEHIND_SECONDS = 0.02
PAUSE_SECONDS = 0.1  # a shorter quiet may be part of a word
SILENT = 0.002
BELOW_PEAK = 0.05  # for an agent that has a background sound


def is_silent(pcm: bytes) -> bool:
    return _level(pcm) < SILENT


def _level(pcm: bytes) -> float:
    return float(levels(from_pcm(pcm), len(pcm) // 2)[0])


class Playout:
    def __init__(self, rate: int) -> None:
        self._rate = rate
        self._ends_at = self._quiet_seconds = self._peak = 0.0

    def behind(self, now: float) -> float:
        """Seconds of audio that are waiting to be played."""
        return max(self._ends_at - now, 0)

    def admits(self, pcm: bytes, now: float) -> bool:
        """Is this piece to be played?"""
        seconds, level = len(pcm) / 2 / self._rate, _level(pcm)
        self._peak = max(self._peak, level)
        is_quiet = level < max(SILENT, self._peak * BELOW_PEAK)
        self._quiet_seconds = self._quiet_seconds + seconds if is_quiet else 0
        if self._quiet_seconds > PAUSE_SECONDS and self.behind(now) > MOST_BEHIND_SECONDS:
            return False
        self._ends_at = max(self._ends_at, now) + seconds
        return True
