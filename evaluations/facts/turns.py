"""The caller's turns, and how the agent took each of them."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal, NamedTuple

from evaluations.core.call import KeyPress
from evaluations.core.timeline import Timeline
from evaluations.language.small_talk import is_backchannel, is_goodbye

DEADLINE_MS = 5000
SENTENCE_PAUSE_MS = 700


class Span(NamedTuple):
    """A timed segment. `end` is None when it was not logged, or was logged before the start."""

    start: int
    end: int | None
    text: str
    event: int


@dataclass
class Turn:
    segments: list[Span]
    taken: Literal["answered", "interrupted", "missed", "no_answer_due"] = "no_answer_due"
    wait_ms: int | None = None

    @property
    def end(self) -> int | None:
        ends = [segment.end for segment in self.segments]
        return None if ends[-1] is None else max(end for end in ends if end is not None)


def spans(timeline: Timeline, speaker: str) -> list[Span]:
    return [
        Span(s.start_ms, s.end_ms if s.end_ms is not None and s.end_ms >= s.start_ms else None, s.text, index)
        for index, s in timeline.speech
        if s.speaker == speaker and s.start_ms is not None
    ]


def _with_key_presses(timeline: Timeline, speaker: str) -> list[Span]:
    """Pressing keys takes a turn, or answers one, as speech does."""
    pressed = [
        Span(event.at_ms, max(event.at_ms, event.end_ms or 0), event.action, index)
        for index, event in enumerate(timeline.call.events)
        if type(event) is KeyPress and event.speaker == speaker and event.at_ms is not None
    ]
    return sorted([*spans(timeline, speaker), *pressed], key=lambda span: span.event)


def caller_turns(timeline: Timeline) -> list[Turn]:
    agent = _with_key_presses(timeline, "agent")
    events = [span.event for span in agent]
    turns: list[Turn] = []
    for segment in _with_key_presses(timeline, "caller"):
        spoken = bisect_left(events, segment.event)
        previous = agent[spoken - 1] if spoken else None
        if getattr(timeline.call.events[segment.event], "backchannel", False):
            continue
        if previous and _goes_on(previous, agent[spoken : spoken + 1], segment) and is_backchannel(segment.text):
            continue
        if turns and _no_room_to_answer(turns[-1], segment, previous):
            turns[-1].segments.append(segment)
        else:
            turns.append(Turn([segment]))
    for turn, following in zip(turns, [*turns[1:], None], strict=True) if turns else ():
        first = bisect_left(events, turn.segments[0].event)
        last = bisect_left(events, following.segments[0].event) if following else len(agent)
        _take(turn, agent[first:last], timeline if following is None else None)
    return turns


def _goes_on(previous: Span, following: list[Span], caller: Span) -> bool:
    """Was the agent still talking when `caller` ended, if only after a breath between two sentences?"""
    end = caller.end or caller.start
    return (previous.end or 0) > end or any(
        span.start < end and span.start - (previous.end or 0) < SENTENCE_PAUSE_MS for span in following
    )


def _no_room_to_answer(turn: Turn, segment: Span, agent: Span | None) -> bool:
    last = turn.segments[-1]
    if agent and agent.event > last.event and not (agent.start < (last.end or 0) and is_backchannel(agent.text)):
        return False
    return segment.start - (last.start if last.end is None else last.end) < DEADLINE_MS


def _take(turn: Turn, replies: list[Span], ending: Timeline | None) -> None:
    """`ending` is given for the call's last turn, which the agent may have had no time to answer."""
    end = turn.end
    if end is None:
        return
    if any(reply.start < end and not is_backchannel(reply.text) for reply in replies):
        turn.taken = "interrupted"
        return
    wait = next((reply.start - end for reply in replies if reply.start >= end), None)
    if wait is not None and wait <= DEADLINE_MS:
        turn.taken, turn.wait_ms = "answered", wait
        return
    text = " ".join(segment.text for segment in turn.segments)
    if is_goodbye(text) or is_backchannel(text):
        return
    turn.wait_ms = wait
    if not (wait is None and ending and _ended_early(ending, end)):
        turn.taken = "missed"


def _ended_early(timeline: Timeline, end: int) -> bool:
    if timeline.cut or timeline.call.ended_by in ("agent", "transfer"):
        return True
    length = timeline.call.duration_ms
    return length is not None and length - end < DEADLINE_MS and not timeline.faults
