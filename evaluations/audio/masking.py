"""Taking secrets out of a recording."""

import io

from evaluations.audio import files, keypad
from evaluations.audio.silences import Silence, covered, joined
from evaluations.audio.sound import A_MS
from evaluations.audio.stored import Audio


def masked(audio: Audio, secrets: list[Silence], done: list[Silence]) -> tuple[Audio | None, list[Silence]]:
    """The audio without these stretches or any keypad tone, or None if it is so already, and all that is now silent.

    Both channels are silenced, since each holds an echo of the other.
    """
    channels = files.decode(io.BytesIO(audio.data))
    silences = joined([*secrets, *done, *keypad.tones(channels)], audio.duration_ms)
    if covered(silences, done):
        return None, done
    for start, end in silences:
        channels[start * A_MS : end * A_MS if end < audio.duration_ms else None] = 0
    return files.pack(channels)._replace(duration_ms=audio.duration_ms), silences
