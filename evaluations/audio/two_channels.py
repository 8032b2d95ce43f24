"""A recording with the caller on one channel and the agent on the other, as timed speech."""

import io
from typing import BinaryIO

from evaluations.audio import background, files, helper_processes, leaks, measuring
from evaluations.audio.detection import Span
from evaluations.audio.recognition import recognise
from evaluations.audio.sound import A_MS, Samples
from evaluations.audio.stored import Audio, caller_first, is_agent_first
from evaluations.audio.stretches import Stretch, as_speech
from evaluations.core.call import CallRecord, Speaker, Speech
from evaluations.core.sound_measures import SoundMeasures
from scenarios_app.spec.base import BadInput

ONE_CHANNEL = (
    "so the caller cannot be told from the agent. Export it with the caller on one channel and the agent on the other."
)
MIXED = "The recording does not have each side on a channel of its own."
PIECE_MS = 120_000
SPEAKERS: tuple[Speaker, ...] = ("caller", "agent")


def read(file: BinaryIO, language: str, *, agent_first: bool) -> tuple[list[Speech], Audio, SoundMeasures]:
    channels = files.decode(file)
    if channels.shape[1] == 1:
        raise BadInput(f"The recording has one channel, {ONE_CHANNEL}")
    channels = channels[:, ::-1] if agent_first else channels
    sides = separated(channels)
    speech, pieces = speech_of(channels, sides), {}
    for speaker, samples, its_speech in zip(SPEAKERS, sides, speech, strict=True):
        pieces[speaker] = [
            (start, helper_processes.submit(recognise, samples[start * A_MS : end * A_MS], spans, language))
            for start, end, spans in _pieces(its_speech)
        ]
    if not any(pieces.values()):
        raise BadInput("No speech was found in the recording. Check that it is the right file.")
    audio, events = files.pack(channels), []
    for speaker, jobs in pieces.items():
        stretches: list[Stretch] = [each.later_by(start) for start, job in jobs for each in job.result()]
        events += as_speech(speaker, stretches)
    return events, audio, measuring.measure(speech[0], speech[1], sides[1], events)


def repack_and_measure(data: bytes, call: CallRecord) -> tuple[Audio, SoundMeasures]:
    """For the recording of a call that has its transcript already."""
    channels = files.decode(io.BytesIO(data))
    audio = files.pack(channels)
    return caller_first(audio, call), _measured(channels, is_agent_first(audio, call), call)


def _measured(channels: files.Channels, agent_first: bool | None, call: CallRecord) -> SoundMeasures:
    if channels.shape[1] == 1:
        return SoundMeasures.none_because(MIXED)
    if agent_first is None:
        return SoundMeasures.none_because("The transcript does not show which channel is the agent's.")
    channels = channels[:, ::-1] if agent_first else channels
    try:
        sides = separated(channels)
    except BadInput:
        return SoundMeasures.none_because(MIXED)
    caller, agent = speech_of(channels, sides)
    return measuring.measure(caller, agent, sides[1], call.events)


def speech_of(channels: files.Channels, sides: list[Samples]) -> list[list[Span]]:
    """`sides` are those channels, `separated`."""
    one, other = map(background.Side, channels.T, sides)
    return [background.own_speech(one, other), background.own_speech(other, one)]


def separated(channels: files.Channels) -> list[Samples]:
    if len(channels) < leaks.FRAME:
        raise BadInput("The recording is too short to hold any speech.")
    loudness = [leaks.decibels(side) for side in channels.T]
    if leaks.are_one_sound(*loudness):
        raise BadInput(f"Both channels of the recording hold the same sound, {ONE_CHANNEL}")
    echoes = [leaks.only_echo(*pair) for pair in (loudness, loudness[::-1])]
    return [leaks.without_echo(*each) for each in zip(channels.T, loudness, echoes, strict=True)]


def _pieces(spans: list[Span]) -> list[tuple[int, int, list[Span]]]:
    """Parts of a long call that helpers can take at once, each with its spans from its own start."""
    groups: list[list[Span]] = []
    for span in spans:
        length = span.start_ms - groups[-1][0].start_ms if groups else 0
        if not groups or length > 2 * PIECE_MS or (length > PIECE_MS and span.start_ms - groups[-1][-1].end_ms > 1000):
            groups.append([])
        groups[-1].append(span)
    starts = [max(group[0].start_ms - 100, 0) for group in groups]
    return [
        (start, group[-1].end_ms + 100, [Span(first - start, last - start) for first, last in group])
        for start, group in zip(starts, groups, strict=True)
    ]
