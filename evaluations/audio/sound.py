"""Samples, and their conversions. Samples are floats from -1 to 1; PCM is 16-bit little-endian bytes."""

from functools import cache

import av
import numpy as np
from numpy.typing import NDArray

Samples = NDArray[np.float32]
RATE = 16_000  # what the models take
A_MS = RATE // 1000
FULL_SCALE = 32_768


def from_pcm(pcm: bytes | bytearray | NDArray[np.int16]) -> Samples:
    return np.divide(np.frombuffer(pcm, "<i2"), FULL_SCALE, dtype=np.float32)


def to_pcm(samples: Samples) -> bytes:
    return np.clip(samples * FULL_SCALE, -FULL_SCALE, FULL_SCALE - 1).astype("<i2").tobytes()


def silence(ms: int, rate: int = RATE) -> Samples:
    return np.zeros(ms * rate // 1000, np.float32)


def resampled(samples: Samples, rate: int, to: int = RATE) -> Samples:
    if rate == to or not len(samples):
        return samples
    frame = av.AudioFrame.from_ndarray(np.ascontiguousarray(samples, np.float32)[None], "flt", "mono")
    frame.sample_rate = rate
    resampler = av.AudioResampler("flt", "mono", to)
    pieces = [piece.to_ndarray()[0] for piece in (*resampler.resample(frame), *resampler.resample(None))]
    return np.concatenate([silence(0), *pieces]).astype(np.float32)


def levels(samples: Samples, window: int) -> Samples:
    """The RMS of each whole window."""
    windows = samples[: len(samples) // window * window].reshape(-1, window)
    return np.sqrt(np.einsum("ij,ij->i", windows, windows) / window)


def to_mulaw(pcm: bytes) -> bytes:
    return _mulaw_tables()[0][np.frombuffer(pcm, "<u2")].tobytes()


def from_mulaw(data: bytes) -> bytes:
    return _mulaw_tables()[1][np.frombuffer(data, np.uint8)].tobytes()


@cache
def _mulaw_tables() -> tuple[NDArray[np.uint8], NDArray[np.int16]]:
    """FFmpeg's codec, run once over every value: a look-up costs far less than a codec call for each 20 ms."""
    encoder, decoder = av.AudioCodecContext.create("pcm_mulaw", "w"), av.AudioCodecContext.create("pcm_mulaw", "r")
    for codec in (encoder, decoder):
        codec.sample_rate, codec.layout, codec.format = 8000, "mono", "s16"
    frame = av.AudioFrame.from_ndarray(np.arange(65_536, dtype="<u2").view("<i2")[None], "s16", "mono")
    frame.sample_rate = 8000
    encoded = b"".join(bytes(packet) for packet in encoder.encode(frame))
    decoded = decoder.decode(av.Packet(bytes(range(256))))[0].to_ndarray()[0]
    return np.frombuffer(encoded, np.uint8), decoded
