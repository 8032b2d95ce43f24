"""One call's steps, laid out for its page."""

from bisect import bisect_left
from collections import defaultdict
from typing import NamedTuple

from evaluations.core.call import CallRecord, Speech
from evaluations.core.statistics import percentiles
from evaluations.core.steps import STAGES, Step
from evaluations.models import Call

MOST_BARS = 300  # in a lane


class Bar(NamedTuple):
    """`left` and `width` are percentages of the call."""

    step: Step
    left: float
    width: float


class Lane(NamedTuple):
    stage: str
    label: str
    names: list[str]
    bars: list[Bar]
    steps: int
    failures: int
    median_ms: float | None
    slowest_ms: int


class Wait(NamedTuple):
    """All of one stage's steps before a reply."""

    stage: str
    label: str
    duration_ms: int
    steps: int


class Breakdown(NamedTuple):
    """`waits` are by the place of each reply among the call's events. They need the call and its trace on one clock."""

    length_ms: int
    lanes: list[Lane]
    waits: dict[int, list[Wait]]
    shares_the_clock: bool


def breakdown_of(call: Call, record: CallRecord) -> Breakdown | None:
    steps = sorted(step for trace in call.traces.all() for step in trace.steps.values())
    if not steps:
        return None
    started_ms = round(call.started_at.timestamp() * 1000)
    shares_the_clock = _keeps_real_time(call, record)
    origin = started_ms if shares_the_clock else steps[0].start_ms
    # A greeting's first step can come before anything that the call itself records.
    steps = [step._replace(start_ms=max(step.start_ms - origin, 0)) for step in steps]
    ends = [step.start_ms + step.duration_ms for step in steps]
    length = max(1, *ends, (record.duration_ms or 0) if shares_the_clock else 0)
    lanes = [_lane(stage, its, length) for stage, its in _by_stage(steps).items()]
    return Breakdown(length, lanes, _waits(steps, record) if shares_the_clock else {}, shares_the_clock)


def _keeps_real_time(call: Call, record: CallRecord) -> bool:
    """The clock of a trial in text stands still while our caller thinks."""
    is_in_text = call.kind == Call.Kind.TEST and not record.caller_is_ours
    has_times = any(event.at_ms is not None for event in record.events)
    return bool(record.started_at) and has_times and not is_in_text


def _by_stage(steps: list[Step]) -> dict[str, list[Step]]:
    grouped = {stage: [step for step in steps if step.stage == stage] for stage in STAGES}
    return {stage: its for stage, its in grouped.items() if its}


def _lane(stage: str, steps: list[Step], length: int) -> Lane:
    durations = [step.duration_ms for step in steps]
    slowest_first = sorted(steps, key=lambda step: -step.duration_ms)
    bars = [
        Bar(step, round(100 * step.start_ms / length, 2), round(100 * step.duration_ms / length, 2))
        for step in slowest_first[:MOST_BARS]
    ]
    return Lane(
        stage=stage,
        label=STAGES[stage],
        names=sorted({step.name for step in steps} - {""}),
        bars=bars,
        steps=len(steps),
        failures=sum(step.failed for step in steps),
        median_ms=percentiles(durations).p50,
        slowest_ms=max(durations),
    )


def _waits(steps: list[Step], record: CallRecord) -> dict[int, list[Wait]]:
    """A step led to the next words of the call, if those are the agent's.

    They are looked for from its middle: a slow tool can start just before "One moment", and clocks differ a little.
    """
    speech = [
        (event.start_ms, place, event.speaker)
        for place, event in enumerate(record.events)
        if isinstance(event, Speech) and event.start_ms is not None
    ]
    starts = [start for start, _, _ in speech]
    before = defaultdict(list)
    for step in steps:
        following = bisect_left(starts, step.start_ms + step.duration_ms / 2)
        if following < len(speech):
            _, place, speaker = speech[following]
            if speaker == "agent":
                before[place].append(step)
    return {
        place: [_wait(stage, its) for stage, its in _by_stage(held_up_by).items()]
        for place, held_up_by in before.items()
    }


def _wait(stage: str, steps: list[Step]) -> Wait:
    """Steps that ran side by side, as tools can, were waited for once. They come in the order of their starts."""
    waited, until = 0, 0
    for step in steps:
        end = step.start_ms + step.duration_ms
        waited += max(end - max(step.start_ms, until), 0)
        until = max(until, end)
    return Wait(stage, STAGES[stage], waited, len(steps))
