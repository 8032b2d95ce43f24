"""When both sides spoke at once, and when neither did."""

from bisect import bisect_right
from collections.abc import Iterator, Sequence
from typing import NamedTuple, TypeVar

from evaluations.core.timeline import Timeline
from evaluations.facts.phrases import Phrase
from evaluations.facts.turns import SENTENCE_PAUSE_MS, Span, spans
from evaluations.language.small_talk import is_backchannel

Spoken = TypeVar("Spoken", Span, Phrase)


class Silence(NamedTuple):
    """`event` is the speech that ended it."""

    length_ms: int
    since_ms: int
    event: int


def times_to_yield(timeline: Timeline) -> Iterator[int]:
    """For each time that the caller cut in, how long the agent went on."""
    for caller, _, stopped in cut_ins(spans(timeline, "agent"), spans(timeline, "caller")):
        yield stopped - caller.start


def cut_ins(agent: Sequence[Spoken], callers: Sequence[Spoken]) -> Iterator[tuple[Spoken, list[Spoken], int]]:
    """The caller's speech, the agent's that it ran into, and when that stopped. A backchannel asks nobody to stop."""
    starts, counted_to = [span.start for span in agent], -1
    for caller in callers:
        first = bisect_right(starts, caller.start) - 1
        if first < 0 or caller.end is None or caller.start < counted_to or is_backchannel(caller.text):
            continue
        if (stopped := agent[first].end) is None or is_backchannel(agent[first].text):
            continue
        over = [agent[first]]
        for span in (agent[number] for number in range(first + 1, len(agent))):
            if span.end is None or span.start >= caller.end or span.start - stopped > SENTENCE_PAUSE_MS:
                break
            over.append(span)
            stopped = span.end
        if stopped > caller.start:
            counted_to = stopped
            yield caller, over, stopped


def longest_silence(timeline: Timeline) -> Silence | None:
    """None unless every turn has its times. A wait for our own caller to speak is not the agent's doing."""
    speech = sorted([*spans(timeline, "agent"), *spans(timeline, "caller")], key=lambda span: span.event)
    if len(speech) < max(len(timeline.speech), 2) or any(span.end is None for span in speech[:-1]):
        return None
    longest, quiet_from = Silence(0, 0, 0), speech[0].start
    for span, (_, segment) in zip(speech, timeline.speech, strict=True):
        is_ours = timeline.call.caller_is_ours and segment.speaker == "caller"
        if span.start - quiet_from > longest.length_ms and not is_ours:
            longest = Silence(span.start - quiet_from, quiet_from, span.event)
        quiet_from = max(quiet_from, span.end or 0)
    return longest
