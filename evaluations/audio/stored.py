"""Audio as it is stored, and how to tell an audio file from its first bytes."""

import re
from typing import NamedTuple

from evaluations.core.call import CallRecord, Speech

SUFFIXES = ("wav", "mp3", "m4a", "mp4", "aac", "flac", "ogg", "oga", "opus", "webm", "aif", "aiff", "amr")
_MAGIC = re.compile(
    rb"(?s)(?:RIFF|RF64)....WAVE|FORM....AIF|fLaC|OggS|ID3[\x02-\x04]|....ftyp|\x1aE\xdf\xa3|#!AMR|\xff[\xe2-\xfb]"
)


class Audio(NamedTuple):
    """An Ogg Opus file. `peaks` draws it: for each channel, the loudness of equal slices, from 0 to 100."""

    data: bytes
    duration_ms: int
    peaks: list[list[int]]
    may_hold_keys: bool = False  # the tones of a telephone's keypad


def is_audio(head: bytes, name: str) -> bool:
    """A damaged file goes by its name, so that it gets the right complaint."""
    return bool(_MAGIC.match(head)) or name.lower().rpartition(".")[2] in SUFFIXES


def caller_first(audio: Audio, call: CallRecord) -> Audio:
    return audio._replace(peaks=audio.peaks[::-1]) if is_agent_first(audio, call) else audio


def is_agent_first(audio: Audio, call: CallRecord) -> bool | None:
    """Vendors differ on which channel is whose, so this goes by where the transcript says each side spoke."""
    if len(audio.peaks) < 2 or not audio.duration_ms:
        return None
    lead = 0
    for event in call.events:
        if type(event) is Speech and event.start_ms is not None:
            times = (event.start_ms, event.end_ms or event.start_ms + 1000)
            first, last = (time * len(audio.peaks[0]) // audio.duration_ms for time in times)
            louder = sum(audio.peaks[0][first : last + 1]) - sum(audio.peaks[1][first : last + 1])
            lead += louder if event.speaker == "caller" else -louder
    return lead < 0 if lead else None
