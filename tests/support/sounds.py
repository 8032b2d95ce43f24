"""Speech for tests, and files of it."""

import io
from functools import cache

import av
import numpy as np

from evaluations.audio import extra, files, sound, two_channels
from evaluations.audio.synthesis import synthesise_once

AGENT_VOICE, CALLER_VOICE = 1, 0
FORMATS = {
    "wav": ("wav", "pcm_s16le"),
    "mp3": ("mp3", "libmp3lame"),
    "m4a": ("ipod", "aac"),
    "flac": ("flac", "flac"),
    "ogg": ("ogg", "libopus"),
    "webm": ("webm", "libopus"),
    "mulaw.wav": ("wav", "pcm_mulaw"),
}


@cache
def spoken(text, voice=AGENT_VOICE, rate=sound.RATE):
    """Cut at its first and last loud sample, so that its edges are known without any detector."""
    samples = sound.resampled(synthesise_once(text, extra.voices_for("en")[voice]), sound.RATE, rate)
    loud = np.flatnonzero(np.abs(samples) > 0.03 * np.abs(samples).max())
    return samples[loud[0] : loud[-1]] * np.float32(0.6)


def track(seconds, *placed):
    """`placed` are pairs of a time in milliseconds and the samples that begin then."""
    samples = sound.silence(int(seconds * 1000))
    for at_ms, piece in placed:
        samples[at_ms * sound.A_MS :][: len(piece)] += piece
    return samples


def audio_file(*channels, kind="wav", rate=sound.RATE):
    container_format, codec = FORMATS[kind]
    file, layout = io.BytesIO(), {1: "mono", 2: "stereo", 6: "5.1"}[len(channels)]
    frame = av.AudioFrame.from_ndarray(np.stack(channels).astype(np.float32), "fltp", layout)
    frame.sample_rate, frame.pts = sound.RATE, 0
    with av.open(file, "w", container_format) as container:
        stream = container.add_stream(codec, rate, layout=layout)
        container.mux([*stream.encode(frame), *stream.encode(None)])
    return file.getvalue()


def speech_in(*sides):
    """Where each side of a recording is found to speak."""
    channels = files.decode(io.BytesIO(audio_file(*sides)))
    return [voices.own for voices in two_channels.voices_in(channels, two_channels.separated(channels))]


def keyed(keys, press_ms=100, level=0.2, drift=1):
    """A telephone keypad's tones, with as long a pause after each."""
    turns = np.arange(press_ms * sound.A_MS) * 2 * np.pi / sound.RATE * drift
    pieces = []
    for key in keys:
        row, column = divmod("123456789*0#".index(key), 3)
        tone = np.sin(turns * (697, 770, 852, 941)[row]) + np.sin(turns * (1209, 1336, 1477)[column])
        pieces += [tone * level, sound.silence(press_ms)]
    return np.concatenate(pieces).astype(np.float32)
