"""Telling a side's own speech from a quieter voice behind it, such as a television or the next desk."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from evaluations.audio.detection import SHORTEST_MS, Span, runs, speech_spans
from evaluations.audio.leaks import highest
from evaluations.audio.sound import A_MS, Samples, from_pcm, levels

FRAME_MS = 20
NEAR = 15  # frames on each side within which speech has a loud vowel
QUIETER = 10 ** (-7 / 20)
FEWEST_FRAMES = 10
# Shares of the other side's speech, through which a background voice goes on.
LEAST_AS_SPEECH, LEAST_AS_SOUND = 0.08, 0.6
ABOVE, WELL_ABOVE = 1.2, 1.5  # times the background's loudest
BRIDGE = 15  # frames, for the soft sounds between two vowels
SOFT_EDGE = 4  # frames


class Side:
    """One side's speech, frame by frame, divided into what is about as loud as its loudest and what is not.

    `samples` are what was `recorded`, less any echo of the other side.
    """

    def __init__(self, recorded: NDArray[np.int16], samples: Samples) -> None:
        self.recorded, self.spans = recorded, speech_spans(samples)
        self.level = levels(samples, FRAME_MS * A_MS)
        self.speech = np.zeros(len(self.level), bool)
        for start, end in self.spans:
            self.speech[start // FRAME_MS : end // FRAME_MS] = True
        self.loud = self.speech
        if self.speech.any():
            nearby = _nearby(self.level)
            self.loud = self.speech & (nearby > np.percentile(nearby[self.speech], 97) * QUIETER)
        self.quiet = self.speech & ~self.loud


class Voices(NamedTuple):
    own: list[Span]
    behind: list[Span]


def voices(side: Side, other: Side) -> Voices:
    if (background := _background_level(side, other)) is None:
        return Voices(side.spans, [])
    kept = np.zeros_like(side.speech)
    for start, end in runs(side.speech & (side.level > background * ABOVE), BRIDGE):
        if side.level[start:end].max() > background * WELL_ABOVE:
            kept[max(start - SOFT_EDGE, 0) : end + SOFT_EDGE] = True
    return Voices(_spans_of(side, kept), _spans_of(side, ~kept))


def _spans_of(side: Side, frames: NDArray[np.bool_]) -> list[Span]:
    found = []
    for span in side.spans:  # none of which is too long for the recogniser
        first, last = span.start_ms // FRAME_MS, span.end_ms // FRAME_MS
        found += [Span((first + start) * FRAME_MS, (first + end) * FRAME_MS) for start, end in runs(frames[first:last])]
    return [span for span in found if span.end_ms - span.start_ms >= SHORTEST_MS]


def _background_level(side: Side, other: Side) -> float | None:
    """Someone who only speaks softly still takes turns, and keeps every word. A background voice takes none."""
    listening = other.loud & ~side.loud
    if (side.quiet & listening).sum() < max(listening.sum() * LEAST_AS_SPEECH, FEWEST_FRAMES):
        return None
    # Much of a background voice is removed with the echo, so it is looked for in what was recorded.
    recorded = levels(from_pcm(side.recorded.copy()), FRAME_MS * A_MS)
    usual, louder = np.percentile(_nearby(side.level)[side.quiet], [50, 75])
    if np.mean(_nearby(recorded)[listening] > usual / 2) < LEAST_AS_SOUND:
        return None
    return float(max(np.percentile(recorded[listening], 98), louder))


def _nearby(level: Samples) -> Samples:
    return highest(level, NEAR, NEAR)
