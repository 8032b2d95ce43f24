"""When a masked call's secrets can be heard in its recording. Wherever a time is in doubt, the stretch is widened."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterable, Iterator
from itertools import groupby
from typing import Any

from evaluations.audio.stretches import UNCLEAR
from evaluations.core.call import CallRecord, Speech, ToolCall, ToolResult, Word
from evaluations.core.masking.folding import HIDDEN_DIGIT, HIDDEN_LETTER
from scenarios_app.spec.wording import clock

Silence = tuple[int, int]  # its start and end, in milliseconds
WORD_MARGIN_MS = 200
TURN_MARGIN_MS = 400
QUICKEST_DIGIT_MS = 250
SHORTEST_ANSWER_MS = 1000
SLOWEST_WORD_MS, SLOWEST_LETTER_MS = 300, 80
MOST_DISAGREEMENT_MS = 30_000
THE_END = 10**15
NO_TIMES = "The call holds a masked detail, and its transcript has no times by which to find that in the audio."


class Unplaceable(Exception):
    """The message says why no recording can be kept."""


def has_transcript(call: CallRecord) -> bool:
    return any(isinstance(event, Speech) for event in call.events)


def to_silence(call: CallRecord, length_ms: int) -> list[Silence]:
    """For a recording of this length. They are in order, and do not touch."""
    turns = _Turns(call)
    secret = [place for place, event in turns.spoken.items() if _marks(event.text) or _marks_in_words(event)]
    passed_on = list(_passed_to_tools(call, set(secret)))
    if not (secret or passed_on):
        return []
    if not turns.starts:
        raise Unplaceable(NO_TIMES)
    found = [each for place in secret for each in turns.secrets_in(place)]
    found += [*turns.doubts_beside(set(secret)), *map(turns.before, passed_on)]
    early, late = _disagreement(call, turns.starts[-1], length_ms)
    late += call.word_error_ms + call.clock_step_ms
    silences = joined(((start - early - call.word_error_ms, end + late) for start, end in found), length_ms)
    if silences == [(0, length_ms)]:
        raise Unplaceable("The call holds a masked detail, which by its transcript's times could be anywhere in it.")
    return silences


def joined(silences: Iterable[Silence], length_ms: int) -> list[Silence]:
    found: list[Silence] = []
    for start, end in sorted((max(start, 0), min(end, length_ms)) for start, end in silences):
        if found and start <= found[-1][1]:
            found[-1] = (found[-1][0], max(end, found[-1][1]))
        elif start < end:
            found.append((start, end))
    return found


def covered(wanted: Iterable[Silence], done: list[Silence]) -> bool:
    """`done` is as `joined` gives it."""
    for start, end in wanted:
        place = bisect_right(done, (start, THE_END))
        if not place or done[place - 1][1] < end:
            return False
    return True


def overlaps(start_ms: int, end_ms: int, silences: Iterable[Silence]) -> bool:
    return any(start < end_ms and start_ms < end for start, end in silences)


def _disagreement(call: CallRecord, last_start_ms: int, length_ms: int) -> tuple[int, int]:
    """How much earlier or later than the transcript the audio may run: what is lacking or extra can be anywhere."""
    lasted = max(call.duration_ms or 0, last_start_ms)
    early = max(lasted - length_ms, 0)
    late = max(length_ms - lasted, 0) if call.duration_ms else 0
    if early + late > min(MOST_DISAGREEMENT_MS, lasted // 2):
        raise Unplaceable(
            f"The call holds a masked detail, which cannot be found in the audio: that lasts {clock(length_ms)}, "
            f"and the call {clock(lasted)}."
        )
    return early, late


class _Turns:
    """A call's speech, by place among its events."""

    def __init__(self, call: CallRecord) -> None:
        self._events = call.events
        self.spoken = {place: event for place, event in enumerate(call.events) if isinstance(event, Speech)}
        self._starts = {place: start for place, turn in self.spoken.items() if (start := _start_of(turn)) is not None}
        self._timed = list(self._starts)
        self.starts = sorted(self._starts.values())
        # Someone can talk on through an "mm-hm".
        self._takeovers = sorted(start for place, start in self._starts.items() if _takes_over(self.spoken[place]))

    def secrets_in(self, place: int) -> list[Silence]:
        turn = self.spoken[place]
        start, end = self._extent(place)
        if _is_timed_by_word(turn):
            return list(_among_words(turn.words or [], start, end))
        return [(start - TURN_MARGIN_MS, end + TURN_MARGIN_MS)]

    def doubts_beside(self, secret: set[int]) -> Iterator[Silence]:
        """A pause in a number can start a new turn, in which the recogniser made nothing of the digits."""
        for speaker in ("caller", "agent"):
            own = [place for place, turn in self.spoken.items() if turn.speaker == speaker]
            for is_suspect, run in groupby(own, key=lambda n: n in secret or _has_doubts(self.spoken[n])):
                if is_suspect and not secret.isdisjoint(places := list(run)):
                    for place in set(places) - secret:
                        yield from self.secrets_in(place)

    def before(self, place: int) -> Silence:
        """The caller's last chance to give, in keys or in words that were not caught, what this tool call carries."""
        at_ms = self._events[place].at_ms
        end = self._start_after(place) if at_ms is None else at_ms
        start, answered_by = 0, end
        for earlier in reversed(self._timed[: bisect_left(self._timed, place)]):
            turn = self.spoken[earlier]
            turn_end = _end_of(turn) or self._starts[earlier]
            # With no room for an answer after it, the agent's turn is a "one moment", and not the question.
            if turn.speaker == "agent" and answered_by - turn_end >= SHORTEST_ANSWER_MS:
                start = turn_end
                break
            if turn.speaker == "agent":
                answered_by = self._starts[earlier]
        return start, end

    def _extent(self, place: int) -> Silence:
        turn = self.spoken[place]
        if (start := self._starts.get(place)) is None:
            return self._start_before(place), max(self._start_after(place), _end_of(turn) or 0)
        if (end := _end_of(turn)) is None:
            last_word = max((word.start_ms for word in turn.words or ()), default=0)
            soonest = max(start + _marks(turn.text) * QUICKEST_DIGIT_MS, start + 1, last_word + 1)
            following = bisect_left(self._takeovers, soonest)
            end = self._takeovers[following] if following < len(self._takeovers) else THE_END
        return start, end

    def _start_before(self, place: int) -> int:
        earlier = bisect_left(self._timed, place)
        return self._starts[self._timed[earlier - 1]] if earlier else 0

    def _start_after(self, place: int) -> int:
        later = bisect_right(self._timed, place)
        return self._starts[self._timed[later]] if later < len(self._timed) else THE_END


def _start_of(turn: Speech) -> int | None:
    times = [turn.start_ms, *(word.start_ms for word in turn.words or ())]
    return min((time for time in times if time is not None), default=None)


def _end_of(turn: Speech) -> int | None:
    """An end that is no later than the last start is no end."""
    words = turn.words or []
    end = max([turn.end_ms or 0, *(word.end_ms or 0 for word in words)])
    return end if end > max([turn.start_ms or 0, *(word.start_ms for word in words)]) else None


def _takes_over(turn: Speech) -> bool:
    # Length counts too, since some languages are written without spaces.
    return not turn.backchannel and (len(turn.text.split()) > 1 or len(turn.text) > 8)


def _is_timed_by_word(turn: Speech) -> bool:
    """Whether its words show all that its text hides, at times that can be believed."""
    starts = [word.start_ms for word in turn.words or ()]
    if not starts or _marks_in_words(turn) < _marks(turn.text):
        return False
    is_inside = starts[0] >= (turn.start_ms or 0) - TURN_MARGIN_MS
    return is_inside and starts == sorted(starts) and starts[0] < starts[-1]


def _among_words(words: list[Word], turn_start: int, turn_end: int) -> Iterator[Silence]:
    """From the plain word before to the plain word after: a recogniser can miss a digit, or time it badly."""
    first = 0
    for is_suspect, run in groupby(words, key=lambda word: _may_be_secret(word) or _has_digits(word)):
        own = list(run)
        after = first + len(own)
        if is_suspect and any(map(_may_be_secret, own)):  # with the last four digits, whose edge is never sure
            start = (words[first - 1].end_ms or words[first - 1].start_ms) if first else turn_start
            end = words[after].start_ms if after < len(words) else turn_end
            yield min(start, own[0].start_ms) - WORD_MARGIN_MS, max(end, own[-1].end_ms or 0) + WORD_MARGIN_MS
        first = after


def _may_be_secret(word: Word) -> bool:
    """Masking leaves nothing of a word like "double"."""
    return bool(_marks(word.text)) or not word.text or _is_doubtful(word)


def _is_doubtful(word: Word) -> bool:
    """A recogniser writes a long number as one word, and gives some of its time to a neighbour or to no word."""
    longest = SLOWEST_WORD_MS + SLOWEST_LETTER_MS * len(word.text)
    return word.text == UNCLEAR or (word.confidence is not None and (word.end_ms or 0) - word.start_ms > longest)


def _has_doubts(turn: Speech) -> bool:
    return any(map(_is_doubtful, turn.words or ()))


def _has_digits(word: Word) -> bool:
    return any(map(str.isdigit, word.text))


def _passed_to_tools(call: CallRecord, secret_turns: set[int]) -> Iterator[int]:
    """The places of tool calls with a masked value that did not come from the metadata, a tool or a masked turn.

    A masked turn accounts only for the next such tool call, since a later one may carry what was never transcribed.
    """
    known = set(_masked_values([call.metadata, call.initial_state]))
    was_said = False
    for place, event in enumerate(call.events):
        if place in secret_turns:
            was_said = True
        elif isinstance(event, ToolResult):
            known.update(_masked_values(event.result))
        elif isinstance(event, ToolCall) and (new := set(_masked_values([event.args, event.unreadable_args])) - known):
            if was_said:
                known |= new
            else:
                yield place
            was_said = False


def _masked_values(value: Any) -> Iterator[str]:
    if isinstance(value, dict | list):
        for part in value.values() if isinstance(value, dict) else value:
            yield from _masked_values(part)
    elif isinstance(value, str) and _marks(value):
        yield value


def _marks(text: str) -> int:
    return text.count(HIDDEN_DIGIT) + text.count(HIDDEN_LETTER)


def _marks_in_words(turn: Speech) -> int:
    return sum(_marks(word.text) for word in turn.words or ())
