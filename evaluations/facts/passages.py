"""One speaker's neighbouring segments as a run of words, each of which knows when it was said."""

import re
from bisect import bisect_right
from dataclasses import dataclass, field
from itertools import accumulate

from evaluations.core.call import Speaker, Speech, Word
from evaluations.core.timeline import Moment, Timeline
from evaluations.language.small_talk import is_backchannel

FASTEST_WORD_MS = 150
SLOWEST_WORD_MS = 600
SENTENCE_GAP_MS = 1500
EARLY_WORD_MS = 1500
# No sentence ends on these, so what follows goes on from them even if a recogniser gave it a capital.
_DANGLING = re.compile(
    r"(?i)of|the|a|at|to|and|under|once|if|when|after|is|(?:twen|thir|for|fif|six|seven|eigh|nine)ty|hundred|thousand"
)
_SENTENCE_END = re.compile(r"[.!?…:;][\"'”’)*_]*$")
_LINE_END = re.compile(r"(?<=[^\s.!?:;,])[ \t]*\n")


@dataclass
class Passage:
    word_error_ms: int = 0
    words: list[str] = field(default_factory=list)
    events: list[int] = field(default_factory=list)
    _offsets: list[int] = field(default_factory=list)
    _segments: list[tuple[Moment, Speech]] = field(default_factory=list)
    _times: dict[int, list[int] | None] = field(default_factory=dict)

    @property
    def text(self) -> str:
        return " ".join(self.words)

    @property
    def recognised(self) -> list[tuple[int, list[Word]]]:
        """The segments that are a recogniser's guesses, each with the position of its first word."""
        return [
            (offset, segment.words)
            for offset, (_, segment) in zip(self._offsets, self._segments, strict=True)
            if segment.words
            and len(segment.words) == len(segment.text.split())
            and any(word.confidence is not None for word in segment.words)
        ]

    def add(self, moment: Moment, segment: Speech, after_tool: bool) -> None:
        text = segment.text
        words = (_LINE_END.sub(".\n", text) if "\n" in text else text).split()
        if self.words and not _SENTENCE_END.search(self.words[-1]) and not self._continued_by(segment, after_tool):
            self.words[-1] += "."
        self._offsets.append(len(self.words))
        self.events.append(moment.event)
        self._segments.append((moment, segment))
        self.words += words

    def after(self, event: int) -> "Passage":
        rest = Passage(self.word_error_ms)
        for moment, segment in self._segments[bisect_right(self.events, event) :]:
            rest.add(moment, segment, after_tool=False)
        return rest

    def _continued_by(self, segment: Speech, after_tool: bool) -> bool:
        previous = self._segments[-1][1]
        if segment.start_ms is not None and previous.end_ms is not None:
            close = segment.start_ms - previous.end_ms <= SENTENCE_GAP_MS
        else:
            close = not after_tool
        text = segment.text.lstrip()
        return close and (
            not text[0].isupper() or bool(_DANGLING.fullmatch(self.words[-1]) or re.match(r"[AP]\.?M\b", text))
        )

    def _word_times(self, number: int, first: int, length: int) -> list[int] | None:
        if number not in self._times:
            segment = self._segments[number][1]
            self._times[number] = _lined_up(segment, self.words[first : first + length]) if segment.words else None
        return self._times[number]

    def _around(self, time: int, number: int, *, is_first: bool) -> Moment:
        """A recogniser's word times are rough, but where speech begins after a pause is not."""
        start, segment = self._segments[number]
        if not self.word_error_ms or start.earliest is None or segment.start_ms is None:
            return Moment(start.event, time, time)
        runs_on = number > 0 and self._segments[number - 1][1].end_ms == segment.start_ms
        if is_first and not runs_on:
            return start
        earliest = max(time - self.word_error_ms, 0 if runs_on else segment.start_ms)
        latest = min(time + self.word_error_ms, segment.end_ms or time)
        return Moment(start.event, earliest - (segment.start_ms - start.earliest), latest)

    def moment(self, position: int) -> Moment:
        """When the word at `position` began. With no word times, that is a range within its segment."""
        number = bisect_right(self._offsets, position) - 1
        start, segment = self._segments[number]
        first = self._offsets[number]
        length = (self._offsets[number + 1] if number + 1 < len(self._offsets) else len(self.words)) - first
        before = position - first
        if times := self._word_times(number, first, length):
            return self._around(times[before], number, is_first=not before)
        if start.earliest is None or start.latest is None:
            return start
        if segment.end_ms is None and start.latest > start.earliest:  # speech on a coarse clock, with no end logged
            return Moment(
                start.event, start.earliest + before * FASTEST_WORD_MS, start.latest + before * SLOWEST_WORD_MS
            )
        if (segment.end_ms or 0) <= start.earliest:
            return start
        end = segment.end_ms or 0
        pace = min(FASTEST_WORD_MS, (end - start.earliest) // length)
        latest = end - (length - before) * pace
        if before < 60 and not any(_SENTENCE_END.search(word) for word in self.words[first:position]):
            latest = min(latest, start.latest + before * SLOWEST_WORD_MS)
        return Moment(start.event, start.earliest + before * pace, latest)


def _lined_up(segment: Speech, words: list[str]) -> list[int] | None:
    """Timed words are often split differently from the text, so they are lined up by their letters.

    None if they cannot be the times of these words: too few, or from before the segment began.
    """
    timed = segment.words or []
    ends = list(accumulate(sum(map(str.isalnum, word.text)) for word in timed))
    starts = list(accumulate((sum(map(str.isalnum, word)) for word in words), initial=0))
    if not timed or timed[0].start_ms < (segment.start_ms or 0) - EARLY_WORD_MS:
        return None
    if len(timed) == len(words):
        return [word.start_ms for word in timed]
    if ends[-1] < 0.7 * starts[-1]:
        return None
    return [timed[min(bisect_right(ends, start), len(timed) - 1)].start_ms for start in starts[:-1]]


def takes_a_turn(timeline: Timeline, number: int) -> bool:
    """For the speech with this number. A "yeah" takes a turn only as the answer to a question."""
    is_an_answer = number > 0 and timeline.speech[number - 1][1].text.rstrip().endswith("?")
    return is_an_answer or not is_backchannel(timeline.speech[number][1].text)


def passages(timeline: Timeline, speaker: Speaker) -> list[Passage]:
    """A passage ends when the other side takes a turn."""
    found: list[Passage] = []
    current, tools_seen = None, 0
    for number, (index, segment) in enumerate(timeline.speech):
        if segment.speaker != speaker:
            current = None if takes_a_turn(timeline, number) else current
            continue
        if current is None:
            found.append(current := Passage(timeline.call.word_error_ms))
        current.add(timeline.moment(index), segment, after_tool=index - number > tools_seen)
        tools_seen = index - number
    return found
