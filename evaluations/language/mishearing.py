"""Whether a value that a recogniser's transcript lacks may have been said all the same."""

import re
from collections.abc import Iterator, Sequence
from difflib import SequenceMatcher
from typing import Any

from evaluations.core.call import Speech
from evaluations.language.mentions import Listener
from scenarios_app.spec.readback import spoken
from scenarios_app.spec.values import matcher_of
from scenarios_app.spec.wording import quoted

UNSURE = 0.35
SHAKY = 0.6
SHORTEST_WORDS_MS = 500
ALIKE = 0.7
LONGEST_RUN = 4
SOUNDS_LIKE_A_NUMBER = {"won": "one", "to": "two", "too": "two", "for": "four", "ate": "eight", "ain't": "eight"}


def doubtful_words(listener: Listener, value: Any, segments: Sequence[Speech]) -> str | None:
    """The words that may be `value` misheard. None where the transcript is not a recogniser's, or is clear."""
    guessed = [word for segment in segments for word in segment.words or () if word.confidence is not None]
    texts = [word.text for word in guessed]
    for run in _runs(texts):
        if _sounds_like(value, run):
            return run
    for place, text in enumerate(texts):
        # "A table for seven" holds no four. "For people" and "at for" do.
        number, after = SOUNDS_LIKE_A_NUMBER.get(text.lower().strip(".,!?")), " ".join(texts[place + 1 : place + 2])
        counts = text[-1] in ".,!?" or re.match(r"(?i)people|guests|[ap]\.?m\b|o'clock", after)
        if number and counts and listener.hears(value, f"{number} {after}"):
            return f"{text} {after}".strip()
    # A recogniser is unsure whether to write "7" or "seven", which says nothing against the number.
    unsure = (word.text for word in guessed if (word.confidence or 0) < UNSURE)
    return next((text for text in unsure if not re.search(r"\d", text)), None)


def maybe_misheard(value: Any, words: str) -> str:
    return (
        f"Speech recognition did not hear {spoken(value)}, but may have misheard it as {quoted(words)}. Listen to it."
    )


def rests_on_disputed_words(listener: Listener, value: Any, segments: Sequence[Speech]) -> bool:
    """Is `value` only in words of a provider's transcript that the sound does not bear out?"""
    if not any(word.confidence == 0 for segment in segments for word in segment.words or ()):
        return False
    borne_out = (
        " ".join(word.text if word.confidence != 0 else "…" for word in s.words) if s.words else s.text
        for s in segments
    )
    return not listener.hears(value, " ".join(borne_out))


def may_hide(value: Any, segments: Sequence[Speech]) -> str | None:
    """Words that may be the forbidden `value`, misheard or not made out."""
    for segment in segments:
        if not segment.words:
            continue
        if is_unclear(segment) and segment.text:
            return segment.text
        unsure = {word.text for word in segment.words if word.confidence is not None and word.confidence < SHAKY}
        for run in _runs(segment.text.split()) if unsure else ():
            if not unsure.isdisjoint(run.split()) and _sounds_like(value, run):
                return run
    return None


def is_unclear(segment: Speech) -> bool:
    """A cough or a click is too short to have been words."""
    sureness = [1 if word.confidence is None else word.confidence for word in segment.words or ()]
    is_long = (segment.end_ms or 0) - (segment.start_ms or 0) > SHORTEST_WORDS_MS
    return is_long and bool(sureness) and sum(sureness) / len(sureness) < UNSURE


def _runs(texts: list[str]) -> Iterator[str]:
    for length in range(1, LONGEST_RUN + 1):
        yield from (" ".join(texts[start : start + length]) for start in range(len(texts) - length + 1))


def _sounds_like(value: Any, run: str) -> bool:
    match matcher_of(value):
        case "$one_of", choices:
            return any(_sounds_like(choice, run) for choice in choices)
        case "$pattern", _:
            return False
    wanted, heard = (re.sub(r"[\W_]", "", str(text).casefold()) for text in (value, run))
    if wanted.isdigit() or len(wanted) < 4 or re.sub(r"\D", "", wanted) != re.sub(r"\D", "", heard):
        return False
    matcher = SequenceMatcher(None, wanted, heard)
    return matcher.quick_ratio() >= ALIKE and matcher.ratio() >= ALIKE
