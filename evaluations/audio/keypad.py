"""Finding keypad tones. Anyone can read the keys back from them, and few transcripts show that any were pressed."""

import numpy as np
from numpy.typing import NDArray

from evaluations.audio.silences import Silence
from evaluations.audio.sound import A_MS, RATE

ROWS_HZ, COLUMNS_HZ = (697, 770, 852, 941), (1209, 1336, 1477, 1633)
WINDOW_MS, STEP_MS = 20, 10
LEAST_WINDOWS = 3  # a key sounds for 40 ms or more
LEAST_SHARE, LEAST_SHARE_OF_EACH = 0.75, 0.07  # of a window's energy
QUIETEST = 20
MARGIN_MS = 300
WINDOWS_AT_ONCE = 6000
_ANGLES = 2 * np.pi / RATE * np.outer(np.arange(WINDOW_MS * A_MS), ROWS_HZ + COLUMNS_HZ)
_WAVES = np.hstack([np.cos(_ANGLES), np.sin(_ANGLES)]).astype(np.float32)


def tones(channels: NDArray[np.int16]) -> list[Silence]:
    """In no order, and they can overlap."""
    if len(channels) < (WINDOW_MS + LEAST_WINDOWS * STEP_MS) * A_MS:
        return []
    found = []
    for side in channels.T:
        windows = np.lib.stride_tricks.sliding_window_view(side, WINDOW_MS * A_MS)[:: STEP_MS * A_MS]
        starts = range(0, len(windows), WINDOWS_AT_ONCE)
        keys = np.concatenate([_keys(windows[start : start + WINDOWS_AT_ONCE]) for start in starts])
        runs = np.lib.stride_tricks.sliding_window_view(keys, LEAST_WINDOWS)
        is_held = (runs[:, 0] >= 0) & (runs == runs[:, :1]).all(axis=1)
        for start in (np.flatnonzero(is_held) * STEP_MS).tolist():
            found.append((start - MARGIN_MS, start + LEAST_WINDOWS * STEP_MS + MARGIN_MS))
    return found


def _keys(windows: NDArray[np.int16]) -> NDArray[np.intp]:
    """For each window, the number of the key whose two tones make up nearly all of its sound, or -1."""
    samples = windows.astype(np.float32)
    length = samples.shape[1]
    energy = np.maximum(np.einsum("ij,ij->i", samples, samples), QUIETEST**2 * length)
    cosines, sines = np.hsplit(samples @ _WAVES, 2)
    rows, columns = np.hsplit((cosines**2 + sines**2) * 2 / length / energy[:, None], 2)
    row, column = rows.max(axis=1), columns.max(axis=1)
    is_key = (row + column > LEAST_SHARE) & (np.minimum(row, column) > LEAST_SHARE_OF_EACH)
    return np.where(is_key, rows.argmax(axis=1) * len(COLUMNS_HZ) + columns.argmax(axis=1), -1)
