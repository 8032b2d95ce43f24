"""What a bad line does to the caller's sound. The same seed always does the same."""

import hashlib
import itertools
from collections.abc import Iterator

import numpy as np

from evaluations.audio.sound import RATE, Samples, from_mulaw, from_pcm, resampled, to_mulaw, to_pcm

FRAME_MS = 20
SPEECH_LEVEL = 10 ** (-23 / 20)
NOISE_LEVEL = SPEECH_LEVEL * 10 ** (-10 / 20)
BACKGROUND_LEVEL = SPEECH_LEVEL * 10 ** (-15 / 20)
TELEPHONE_BAND = (300, 3400)
LOST_SHARE, FRAMES_A_LOSS = 0.05, 2.5
NOISE_SECONDS = 8
# Nothing in these can be taken for a name, a number, a day or a request.
CHATTER = (
    "The river had risen overnight, and the path along the bank was covered in mud and fallen leaves.",
    "She said that the paint would dry much faster if somebody left the window open for a while.",
    "Most of the apples were still green, though the ones near the top of the tree had begun to turn.",
)


def through_telephone(samples: Samples) -> Samples:
    spectrum, hertz = np.fft.rfft(samples), np.fft.rfftfreq(len(samples), 1 / RATE)
    low, high = TELEPHONE_BAND
    spectrum *= 1 / np.sqrt((1 + (low / np.maximum(hertz, 1)) ** 8) * (1 + (hertz / high) ** 24))
    narrow = resampled(np.fft.irfft(spectrum, len(samples)).astype(np.float32), RATE, 8000)
    return resampled(from_pcm(from_mulaw(to_mulaw(to_pcm(narrow)))), 8000)


def noise(rate: int) -> Samples:
    """Pink, as a street or a room is. Made from its spectrum, it loops without a click."""
    length = NOISE_SECONDS * rate
    hertz = np.fft.rfftfreq(length, 1 / rate)
    phases = np.exp(2j * np.pi * np.random.default_rng(0).random(len(hertz)))
    spectrum = phases * (hertz > 60) / np.sqrt(np.maximum(hertz, 1))
    return at_level(np.fft.irfft(spectrum, length).astype(np.float32), NOISE_LEVEL)


def at_level(samples: Samples, level: float, measured_on: Samples | None = None) -> Samples:
    part = samples if measured_on is None else measured_on
    gain = min(level / np.sqrt(np.mean(np.square(part))), 0.99 / np.abs(samples).max())
    return (samples * gain).astype(np.float32)


class Impairment:
    """The part of a condition that goes on all through a call: a `bed` of sound under the caller, and lost packets."""

    def __init__(self, seed: str, bed: Samples | None = None, *, loses_packets: bool = False) -> None:
        dice = np.random.default_rng(list(hashlib.sha256(seed.encode()).digest()))
        self._bed, self._place = bed, 0 if bed is None else int(dice.integers(len(bed)))
        self._losses = _losses(dice) if loses_packets else itertools.repeat(False)

    def __call__(self, frame: Samples) -> Samples:
        if self._bed is not None:
            frame = frame + self._bed.take(np.arange(self._place, self._place + len(frame)), mode="wrap")
            self._place = (self._place + len(frame)) % len(self._bed)
        return np.zeros_like(frame) if next(self._losses) else frame


def _losses(dice: np.random.Generator) -> Iterator[bool]:
    """In bursts, as real losses come."""
    recovers = 1 / FRAMES_A_LOSS
    while True:
        yield from [False] * dice.geometric(recovers * LOST_SHARE / (1 - LOST_SHARE))
        yield from [True] * dice.geometric(recovers)
