"""Recognised speech, and how it becomes a call's events."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evaluations.core.call import Speaker, Speech, Word

UNCLEAR = "[unclear]"
SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]*$")
LONG_PAUSE_MS = 700
A_BREATH_MS = 350
WORD_ERROR_MS = 300


class Stretch(NamedTuple):
    """Speech with no pause in it. Its edges are exact, and the times of its words are not."""

    start_ms: int
    end_ms: int
    words: list[Word]

    def later_by(self, ms: int) -> "Stretch":
        words = [w.model_copy(update={"start_ms": w.start_ms + ms, "end_ms": (w.end_ms or 0) + ms}) for w in self.words]
        return Stretch(self.start_ms + ms, self.end_ms + ms, words)


def text_of(stretches: Iterable[Stretch]) -> str:
    return " ".join(word.text for stretch in stretches for word in stretch.words)


def as_speech(speaker: Speaker, stretches: Iterable[Stretch]) -> list[Speech]:
    """One event for each sentence that a pause follows, so that sentences begin at measured times."""
    return [
        Speech(type="speech", speaker=speaker, text=text_of([each]), **each._asdict()) for each in _sentences(stretches)
    ]


def _sentences(stretches: Iterable[Stretch]) -> Iterator[Stretch]:
    current = None
    for stretch in stretches:
        is_breath = not stretch.words or (text_of([stretch]) == UNCLEAR and stretch[1] - stretch[0] < A_BREATH_MS)
        if current and stretch.start_ms - current.end_ms < LONG_PAUSE_MS:
            if is_breath:
                current = current._replace(end_ms=stretch.end_ms)
                continue
            if not SENTENCE_END.search(current.words[-1].text):
                current = Stretch(current.start_ms, stretch.end_ms, current.words + stretch.words)
                continue
        if stretch.words:
            yield from [current] if current else ()
            current = stretch
    yield from [current] if current else ()
