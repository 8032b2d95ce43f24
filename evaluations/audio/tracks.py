"""Work on the two sides of a live call, for the helper processes."""

import numpy as np

from evaluations.audio import files, measuring
from evaluations.audio.detection import Span, speech_spans
from evaluations.audio.sound import A_MS, from_pcm, resampled, to_pcm
from evaluations.audio.stored import Audio
from evaluations.audio.stretches import Stretch
from evaluations.core.call import CallRecord, KeyPress, SilentTurn
from evaluations.core.sound_measures import SoundMeasures
from evaluations.core.timeline import Timeline
from evaluations.facts.phrases import phrases


def recording(sides: list[tuple[bytes, int]], length_ms: int) -> Audio:
    """`sides` are the PCM and the rate of each channel."""
    channels = np.zeros((max(length_ms, 20) * A_MS, len(sides)), np.int16)
    for channel, (pcm, rate) in zip(channels.T, sides, strict=True):
        samples = np.frombuffer(to_pcm(resampled(from_pcm(pcm), rate)), "<i2")[: len(channel)]
        channel[: len(samples)] = samples
    return files.pack(channels)


def measures(agent_pcm: bytes, rate: int, call: CallRecord) -> SoundMeasures:
    """Our caller's times are those of its clean source, whatever the line did to it."""
    sound = resampled(from_pcm(agent_pcm), rate)[: (call.duration_ms or 0) * A_MS]
    caller = [Span(phrase.start, phrase.end) for phrase in phrases(Timeline(call), "caller")]
    unspoken = [
        Span(event.at_ms or 0, event.end_ms or 0)
        for event in call.events
        if isinstance(event, KeyPress | SilentTurn) and event.speaker == "caller"
    ]
    return measuring.measure(caller, speech_spans(sound), sound, call.events, [*caller, *unspoken])


def words(pcm: bytes, rate: int, language: str, hint: str = "") -> list[Stretch]:
    from evaluations.audio.recognition import transcribe

    return transcribe(resampled(from_pcm(pcm), rate), language, hint)


def can_recognise(language: str) -> None:
    from evaluations.audio.recognition import load

    load(language)
