"""Work on the two sides of a live call, for the helper processes."""

import numpy as np

from evaluations.audio import files
from evaluations.audio.sound import A_MS, from_pcm, resampled, to_pcm
from evaluations.audio.stored import Audio
from evaluations.audio.stretches import Stretch


def recording(sides: list[tuple[bytes, int]], length_ms: int) -> Audio:
    """`sides` are the PCM and the rate of each channel."""
    channels = np.zeros((max(length_ms, 20) * A_MS, len(sides)), np.int16)
    for channel, (pcm, rate) in zip(channels.T, sides, strict=True):
        samples = np.frombuffer(to_pcm(resampled(from_pcm(pcm), rate)), "<i2")[: len(channel)]
        channel[: len(samples)] = samples
    return files.pack(channels)


def words(pcm: bytes, rate: int, language: str, hint: str = "") -> list[Stretch]:
    from evaluations.audio.recognition import transcribe

    return transcribe(resampled(from_pcm(pcm), rate), language, hint)


def can_recognise(language: str) -> None:
    from evaluations.audio.recognition import load

    load(language)
