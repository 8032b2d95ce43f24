"""Recognised speech, and how it becomes a call's events."""

import re
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from evaluations.core.call import Speaker, Speech, Word

UNCLEAR = "[unclear]"
SENTENCE_END = re.compile(r"[.!?…。！？][\"'”’)]*$")
TITLES = ("Mr.", "Mrs.", "Ms.", "Dr.", "St.")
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
    """One event for each sentence. One that no pause sets off begins, less exactly, where the last one ends."""
    sentences = (sentence for passage in _passages(stretches) for sentence in _sentences(passage))
    return [Speech(type="speech", speaker=speaker, text=text_of([each]), **each._asdict()) for each in sentences]


def _passages(stretches: Iterable[Stretch]) -> list[Stretch]:
    """Stretches joined across the short pauses within a sentence."""
    found: list[Stretch] = []
    for stretch in stretches:
        start, end, words = stretch
        is_breath = not words or (text_of([stretch]) == UNCLEAR and end - start < A_BREATH_MS)
        is_close = bool(found) and start - found[-1].end_ms < LONG_PAUSE_MS
        if is_close and (is_breath or not _divide(found[-1].words[-1], words[0])):
            joined = found[-1].words if is_breath else found[-1].words + words
            found[-1] = Stretch(found[-1].start_ms, end, joined)
        elif words:
            found.append(stretch)
    return found


def _sentences(passage: Stretch) -> Iterator[Stretch]:
    start, first, words = passage.start_ms, 0, passage.words
    for place in range(1, len(words)):
        if _divide(words[place - 1], words[place]) and words[place].start_ms > start:
            yield Stretch(start, words[place].start_ms, words[first:place])
            start, first = words[place].start_ms, place
    yield Stretch(start, passage.end_ms, words[first:])


def _divide(word: Word, following: Word) -> bool:
    return bool(SENTENCE_END.search(word.text)) and not (following.text[0].islower() or word.text in TITLES)
