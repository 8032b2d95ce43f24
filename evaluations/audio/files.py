"""Reading audio files, and writing the one kind that is stored."""

import io
from typing import BinaryIO, cast

import av
import numpy as np
from numpy.typing import NDArray

from evaluations.audio import keypad
from evaluations.audio.sound import A_MS, FULL_SCALE, RATE
from evaluations.audio.stored import Audio
from scenarios_app.spec.base import BadInput

Channels = NDArray[np.int16]  # a row for each moment, and a column for each channel
LONGEST_CALL_MINUTES = 180
QUIETEST_PEAK = 100
SLICES = 1200
BITS_A_CHANNEL = 20_000
# FFmpeg also reads playlists, which would have it open other files and addresses.
_ONLY_AUDIO = {"format_whitelist": "wav,w64,mp3,mov,aac,flac,ogg,matroska,aiff,amr", "protocol_whitelist": "none"}


def decode(file: BinaryIO, most_minutes: int = LONGEST_CALL_MINUTES, *, mono: bool = False) -> Channels:
    too_long = BadInput(f"The recording is longer than the limit of {most_minutes} minutes. Shorten it.")
    pcm = bytearray()
    try:
        with av.open(file, "r", options=_ONLY_AUDIO, metadata_errors="ignore") as container:
            if not container.streams.audio or not container.streams.audio[0].codec_context:
                raise BadInput("The file has no sound track that can be read.")
            stream = container.streams.audio[0]
            if (container.duration or 0) / av.time_base > most_minutes * 60:
                raise too_long
            if (width := 1 if mono else stream.codec_context.channels) > 2:
                raise BadInput(f"The recording has {width} channels. Save it with two: the caller and the agent.")
            resampler = av.AudioResampler("s16", "stereo" if width == 2 else "mono", RATE)
            seconds = 0.0
            for frame in container.decode(stream):
                # A header can understate the length, and at a low rate one small frame is resampled to gigabytes.
                if (seconds := seconds + frame.samples / max(frame.sample_rate, 1)) > most_minutes * 60:
                    raise too_long
                for piece in resampler.resample(frame):
                    pcm += piece.to_ndarray().tobytes()
    except (av.FFmpegError, ValueError, OSError):
        raise BadInput("The file is damaged, or is not audio. Save it again as WAV, MP3, M4A, FLAC or Ogg.") from None
    channels = np.frombuffer(pcm, np.int16).reshape(-1, max(width, 1))
    if not channels.size or max(channels.max(), -int(channels.min())) < QUIETEST_PEAK:
        raise BadInput("The recording is silent. Check the microphone, or the export.")
    return channels


def pack(channels: Channels) -> Audio:
    data = _encoded(
        channels, "ogg", "libopus", {"compression_level": "2", "b": str(BITS_A_CHANNEL * channels.shape[1])}
    )
    return Audio(data, len(channels) // A_MS, [_peaks(side) for side in channels.T], bool(keypad.tones(channels)))


def lossless(channels: Channels) -> bytes:
    return _encoded(channels, "flac", "flac", {})


def _encoded(channels: Channels, container_format: str, codec: str, options: dict[str, str]) -> bytes:
    file, layout = io.BytesIO(), "stereo" if channels.shape[1] == 2 else "mono"
    with av.open(file, "w", container_format) as container:
        stream = cast(av.AudioStream, container.add_stream(codec, RATE, options, layout=layout))
        for start in range(0, len(channels), RATE * 10):
            piece = np.ascontiguousarray(channels[start : start + RATE * 10]).reshape(1, -1)
            frame = av.AudioFrame.from_ndarray(piece, "s16", layout)
            frame.sample_rate, frame.pts = RATE, start
            container.mux(stream.encode(frame))
        container.mux(stream.encode(None))
    return file.getvalue()


def repack(data: bytes) -> Audio:
    return pack(decode(io.BytesIO(data)))


def _peaks(side: NDArray[np.int16]) -> list[int]:
    """On a square-root scale, so that quiet speech can be seen."""
    highest = np.maximum.reduceat(side, np.linspace(0, len(side), min(SLICES, len(side)), endpoint=False, dtype=int))
    return (np.sqrt(np.maximum(highest, 0) / FULL_SCALE) * 100).astype(int).tolist()
