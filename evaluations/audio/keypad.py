"""Keypad tones: making them, reading them from a live call, and finding them in a recording."""

from functools import cache

import numpy as np
from numpy.typing import NDArray

from evaluations.audio.silences import Silence
from evaluations.audio.sound import A_MS, RATE, Samples, silence

ROWS_HZ, COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
KEYS = "123A456B789C*0#D"  # row by row
TONE_MS, GAP_MS, TONE_LEVEL = 120, 80, 0.15
WINDOW_MS, STEP_MS = 20, 10
LEAST_WINDOWS = 3  # a key sounds for 40 ms or more
LEAST_SHARE, LEAST_SHARE_OF_EACH = 0.75, 0.07  # of a window's energy
QUIETEST = 20
MARGIN_MS = 300
WINDOWS_AT_ONCE = 6000


def sound_of(keys: str, rate: int) -> Samples:
    angles = 2 * np.pi / rate * np.arange(TONE_MS * rate // 1000)
    pieces = []
    for key in keys:
        row, column = divmod(KEYS.index(key), len(COLUMNS_HZ))
        tone = np.sin(angles * ROWS_HZ[row]) + np.sin(angles * COLUMNS_HZ[column])
        pieces += [tone * TONE_LEVEL, silence(GAP_MS, rate)]
    return np.concatenate(pieces).astype(np.float32)


class KeyReader:
    """Follows a stream of PCM, and gives each key once, however long it is held."""

    def __init__(self, rate: int) -> None:
        self._rate, self._pending = rate, b""
        self._window, self._step = WINDOW_MS * rate // 1000, STEP_MS * rate // 1000
        self._key, self._windows_held = -1, 0

    def feed(self, pcm: bytes) -> str:
        self._pending += pcm
        samples = np.frombuffer(self._pending, "<i2")
        if len(samples) < self._window:
            return ""
        windows = np.lib.stride_tricks.sliding_window_view(samples, self._window)[:: self._step]
        self._pending = samples[len(windows) * self._step :].tobytes()
        pressed = ""
        for key in _keys(windows, self._rate).tolist():
            self._windows_held = self._windows_held + 1 if key == self._key else 1
            self._key = key
            if key >= 0 and self._windows_held == LEAST_WINDOWS:
                pressed += KEYS[key]
        return pressed


def tones(channels: NDArray[np.int16]) -> list[Silence]:
    """The stretches to silence, since anyone can read the keys back from them. In no order, and they can overlap."""
    if len(channels) < (WINDOW_MS + LEAST_WINDOWS * STEP_MS) * A_MS:
        return []
    found = []
    for side in channels.T:
        windows = np.lib.stride_tricks.sliding_window_view(side, WINDOW_MS * A_MS)[:: STEP_MS * A_MS]
        starts = range(0, len(windows), WINDOWS_AT_ONCE)
        keys = np.concatenate([_keys(windows[start : start + WINDOWS_AT_ONCE], RATE) for start in starts])
        runs = np.lib.stride_tricks.sliding_window_view(keys, LEAST_WINDOWS)
        is_held = (runs[:, 0] >= 0) & (runs == runs[:, :1]).all(axis=1)
        for start in (np.flatnonzero(is_held) * STEP_MS).tolist():
            found.append((start - MARGIN_MS, start + LEAST_WINDOWS * STEP_MS + MARGIN_MS))
    return found


@cache
def _waves(rate: int) -> Samples:
    angles = 2 * np.pi / rate * np.outer(np.arange(WINDOW_MS * rate // 1000), ROWS_HZ + COLUMNS_HZ)
    return np.hstack([np.cos(angles), np.sin(angles)]).astype(np.float32)


def _keys(windows: NDArray[np.int16], rate: int) -> NDArray[np.intp]:
    """For each window, the number of the key whose two tones make up nearly all of its sound, or -1."""
    samples = windows.astype(np.float32)
    length = samples.shape[1]
    energy = np.maximum(np.einsum("ij,ij->i", samples, samples), QUIETEST**2 * length)
    cosines, sines = np.hsplit(samples @ _waves(rate), 2)
    rows, columns = np.hsplit((cosines**2 + sines**2) * 2 / length / energy[:, None], 2)
    row, column = rows.max(axis=1), columns.max(axis=1)
    is_key = (row + column > LEAST_SHARE) & (np.minimum(row, column) > LEAST_SHARE_OF_EACH)
    return np.where(is_key, rows.argmax(axis=1) * len(COLUMNS_HZ) + columns.argmax(axis=1), -1)
