"""The caller's lines, made ready to send: at one loudness, with their true edges known."""

import io
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from evaluations.audio import conditions, files
from evaluations.audio.detection import Span, speech_spans
from evaluations.audio.sound import A_MS, RATE, Samples, from_pcm, resampled
from evaluations.audio.stretches import text_of
from evaluations.language.line_values import sounds_like
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import quoted

LONGEST_TAKE_MINUTES = 2
MARGIN_MS = 120
NO_SPEECH = "No speech was found in the recording. Check that it is the right file, and loud enough."


class Utterance(NamedTuple):
    """The edges are measured before the line does its harm."""

    text: str
    samples: Samples
    start_ms: int
    end_ms: int
    pauses: list[Span]


def synthetic(text: str, voice: str, rate: int, telephone: bool, keep: bool) -> Utterance | None:
    """None for text with no sound to it, such as "..."."""
    from evaluations.audio.synthesis import synthesise, synthesise_once

    return _prepared(text, (synthesise_once if keep else synthesise)(text, voice), rate, telephone)


def recorded(text: str, data: bytes, rate: int, telephone: bool, language: str) -> Utterance:
    samples = from_pcm(files.decode(io.BytesIO(data), LONGEST_TAKE_MINUTES, mono=True))
    if not text:
        from evaluations.audio.recognition import transcribe

        text = text_of(transcribe(samples, language))
    if not (utterance := _prepared(text, samples, rate, telephone)):
        raise BadInput(NO_SPEECH)
    return utterance


def checked_take(data: bytes, line: str, language: str) -> tuple[bytes, int, str]:
    """An upload as it is stored, its length and its words. An agent must not fail for mishearing a wrong file."""
    from evaluations.audio.recognition import transcribe

    channels = files.decode(io.BytesIO(data), LONGEST_TAKE_MINUTES, mono=True)
    if not (heard := text_of(transcribe(from_pcm(channels), language))):
        raise BadInput(NO_SPEECH)
    if not sounds_like(line, heard):
        raise BadInput(f"This does not seem to be the line. It sounds like {quoted(heard)}")
    return files.lossless(channels), len(channels) // A_MS, heard


def chatter(voice: str, rate: int) -> Samples:
    from evaluations.audio.synthesis import synthesise_once

    speech = np.concatenate([synthesise_once(line, voice) for line in conditions.CHATTER])
    return resampled(conditions.at_level(speech, conditions.BACKGROUND_LEVEL), RATE, rate)


def _prepared(text: str, samples: Samples, rate: int, telephone: bool) -> Utterance | None:
    if not (spans := speech_spans(samples)):
        return None
    speech = np.concatenate([samples[start * A_MS : end * A_MS] for start, end in spans])
    first = max(spans[0].start_ms - MARGIN_MS, 0)
    samples = samples[first * A_MS : (spans[-1].end_ms + MARGIN_MS) * A_MS]
    samples = conditions.through_telephone(samples) if telephone else samples
    samples = resampled(conditions.at_level(samples, conditions.SPEECH_LEVEL, speech), RATE, rate)
    pauses = [Span(before.end_ms - first, after.start_ms - first) for before, after in pairwise(spans)]
    return Utterance(text, samples, spans[0].start_ms - first, spans[-1].end_ms - first, pauses)
