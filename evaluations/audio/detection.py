"""Where the speech is. Silero tells speech from beeps and noise, and the sound's level then finds its exact edges."""

from collections.abc import Iterator
from functools import cache
from typing import Any, NamedTuple

import numpy as np

from evaluations.audio.sound import A_MS, RATE, Samples, from_pcm, levels

CHUNK, CONTEXT = 512, 64  # samples, as Silero takes them
CHUNK_MS = CHUNK // A_MS
BEGINS, GOES_ON = 0.5, 0.3
SHORTEST_MS = 90
SHORTEST_PAUSE_MS = 160
LONGEST_MS = 26_000
STEP_MS = 2
REACH_MS = 250
BRIDGE_MS = 70  # the closure of a "t" or a "p"
BELOW_PEAK = 10 ** (-38 / 20)
ABOVE_NOISE = 2.2
SILENT = 0.0005
BLOCK_MS = 320_000


class Span(NamedTuple):
    start_ms: int
    end_ms: int


class _Silero:
    """The model that faster-whisper bundles, with its state kept from one piece of a stream to the next."""

    def __init__(self) -> None:
        self._state = [np.zeros((1, 1, 128), np.float32)] * 2
        self._tail = np.zeros(CONTEXT, np.float32)

    def __call__(self, samples: Samples) -> Samples:
        """For each whole chunk, the chance that it is speech."""
        joined = np.concatenate([self._tail, samples])
        self._tail = joined[-CONTEXT:]
        chunks = np.lib.stride_tricks.sliding_window_view(joined, CONTEXT + CHUNK)[::CHUNK]
        chances, *self._state = model().run(None, {"input": chunks.copy(), "h": self._state[0], "c": self._state[1]})
        return chances.ravel()


@cache
def model() -> Any:
    from faster_whisper.vad import get_vad_model  # slow to import

    return get_vad_model().session


def speech_spans(samples: Samples) -> list[Span]:
    """Stretches of speech, split at every pause, and none too long for the recogniser."""
    if len(samples) < CHUNK or (peak := max(samples.max(), -samples.min())) < SILENT:
        return []
    silero, block, gain = _Silero(), BLOCK_MS * A_MS, np.float32(min(0.5 / peak, 30))
    pieces = (samples[start : start + block] for start in range(0, len(samples), block))
    chances = np.concatenate([silero(np.pad(piece * gain, (0, -len(piece) % CHUNK))) for piece in pieces])
    level = levels(samples, STEP_MS * A_MS)
    spans: list[Span] = []
    for rough in _rough_spans(chances):
        for span in _exact(rough, level):
            if spans and span.start_ms - spans[-1].end_ms < SHORTEST_PAUSE_MS:
                span = Span(spans[-1].start_ms, max(span.end_ms, spans.pop().end_ms))
            spans.append(span)
    return [part for span in spans if span.end_ms - span.start_ms >= SHORTEST_MS for part in _shortened(span, level)]


def runs(flags: Any, bridge: int = 0) -> list[tuple[int, int]]:
    """The start and end of each run of true values. Gaps of up to `bridge` do not end one."""
    if not len(places := np.flatnonzero(flags)):
        return []
    breaks = np.flatnonzero(np.diff(places) > bridge + 1)
    return list(zip(places[[0, *(breaks + 1)]].tolist(), (places[[*breaks, -1]] + 1).tolist(), strict=True))


def _rough_spans(chances: Samples) -> Iterator[Span]:
    for start, end in runs(chances > GOES_ON, bridge=2):
        if chances[start:end].max() > BEGINS:
            yield Span(start * CHUNK_MS, end * CHUNK_MS)


def _exact(rough: Span, level: Samples) -> list[Span]:
    """The loud stretches that touch `rough`. Silero is late at both ends, and hears no short pause."""
    first, last, reach = rough.start_ms // STEP_MS, rough.end_ms // STEP_MS, REACH_MS // STEP_MS
    if not len(inside := level[first:last]):
        return []
    # Ten steps at a time, since noise in a 2 ms step varies a great deal.
    around = levels(level[max(first - 10 * reach, 0) : last + 10 * reach], 10)
    peak, noise = float(np.percentile(inside, 95)), float(np.percentile(around, 10)) if len(around) else 0
    threshold, offset = min(max(peak * BELOW_PEAK, noise * ABOVE_NOISE), peak / 3), max(first - reach, 0)
    loud = level[offset : last + reach] > threshold
    loud[1:-1] &= loud[:-2] | loud[2:]  # a lone step is a click
    found = [(start + offset, end + offset) for start, end in runs(loud, BRIDGE_MS // STEP_MS)]
    return [Span(start * STEP_MS, end * STEP_MS) for start, end in found if end > first and start < last]


def _shortened(span: Span, level: Samples) -> Iterator[Span]:
    start = span.start_ms
    while span.end_ms - start > LONGEST_MS:
        search = start + LONGEST_MS - 6000
        cut = search + int(levels(level[search // STEP_MS :][: 5000 // STEP_MS], 20).argmin()) * 20 * STEP_MS
        yield Span(start, cut)
        start = cut
    yield Span(start, span.end_ms)


class LiveDetector:
    """Follows a stream closely enough to take turns by. Timings come from `speech_spans`, afterwards."""

    BATCH_MS = 3 * CHUNK_MS
    SAME_STRETCH_MS = 600

    def __init__(self, rate: int) -> None:
        self.began_ms: int | None = None  # of the latest stretch of speech
        self.last_ms: int | None = None
        self._silero, self._pending, self._position_ms = _Silero(), bytearray(), 0
        self._batch = self.BATCH_MS * rate // 1000
        self._places = np.arange(self.BATCH_MS * A_MS) * (rate / RATE)
        self._steps = np.arange(self._batch)

    def feed(self, pcm: bytes) -> None:
        self._pending += pcm
        while len(self._pending) >= self._batch * 2:
            samples = from_pcm(self._pending[: self._batch * 2])
            del self._pending[: self._batch * 2]
            if samples.max() > SILENT:
                chances = self._silero(np.interp(self._places, self._steps, samples).astype(np.float32))
                for number, chance in enumerate(chances.tolist()):
                    self._note(chance, self._position_ms + number * CHUNK_MS)
            self._position_ms += self.BATCH_MS

    def _note(self, chance: float, at_ms: int) -> None:
        going_on = self.last_ms is not None and at_ms - self.last_ms < self.SAME_STRETCH_MS
        if chance > (GOES_ON if going_on else BEGINS):
            self.began_ms, self.last_ms = self.began_ms if going_on else at_ms, at_ms + CHUNK_MS
