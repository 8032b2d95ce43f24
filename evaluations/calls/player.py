"""What a call's player draws: the waveforms, and marks for the moments, the tool calls and what is silenced."""

from typing import NamedTuple

from evaluations.core.call import CallRecord
from evaluations.core.results import MOMENTS, Grade
from evaluations.core.timeline import Timeline
from evaluations.models import Recording
from scenarios_app.spec.wording import clock

HEIGHT = 100
QUIET = 30  # a side that never gets louder than this is not blown up to look like speech
MOST_TOOLS = 200


class Mark(NamedTuple):
    """`left` and `width` are percentages of the recording."""

    label: str
    at_ms: int
    left: float
    width: float = 0
    failed: bool = False


class Player(NamedTuple):
    duration_ms: int
    waves: list[tuple[str, int, str]]  # whose it is, its width, and an SVG path
    moments: list[tuple[int, Mark]]  # each keeps its number from call to call
    tools: list[Mark]
    silences: list[Mark]


def player(recording: Recording, call: CallRecord, grade: Grade | None) -> Player:
    length = max(recording.duration_ms or 0, 1)

    def mark(label: str, at_ms: int, until_ms: int | None = None, failed: bool = False) -> Mark:
        left, right = (round(min(ms / length, 1) * 100, 2) for ms in (at_ms, until_ms or at_ms))
        return Mark(label, at_ms, left, round(right - left, 2), failed)

    moments = []
    if grade and (t0 := grade.timing.t0_ms) is not None:
        offsets = {"Caller done (t0)": 0, **{label: getattr(grade.timing, name) for name, label in MOMENTS.items()}}
        moments = [
            (n, mark(label, t0 + offset)) for n, (label, offset) in enumerate(offsets.items()) if offset is not None
        ]
    tools = [
        mark(use.name, use.call.at_ms, use.result.at_ms if use.result else None, use.ok is False)
        for use in Timeline(call).tools[:MOST_TOOLS]
        if use.call.at_ms is not None
    ]
    names = ["caller", "agent"] if len(recording.peaks) == 2 else ["both"]
    waves = [(name, len(peaks), _outline(peaks)) for name, peaks in zip(names, recording.peaks, strict=False)]
    silences = [mark(f"Silenced from {clock(start)} to {clock(end)}", start, end) for start, end in recording.silences]
    return Player(length, waves, moments, tools, silences)


def _outline(peaks: list[int]) -> str:
    top = max(*peaks, QUIET)
    heights = [max(peak * HEIGHT // top, 1) for peak in peaks]
    upper = " ".join(f"{place},{-height}" for place, height in enumerate(heights))
    lower = " ".join(f"{place},{height}" for place, height in reversed(list(enumerate(heights))))
    return f"M{upper} {lower}Z"
