"""A payload can hold its conversation several times. What only another copy has is marked in the one that is read."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from evaluations.core.call import Unread
from evaluations.sources.shared.labelled_text import labelled_turns
from evaluations.sources.shared.payloads import without_notes
from evaluations.sources.shared.unread import gap, tool_call_gap
from scenarios_app.spec.base import BadInput, Row

SIDES: dict[Unread, tuple[str, ...]] = {"agent": ("agent",), "caller": ("caller",), "anything": ("agent", "caller")}
MOST_RESPELLED = 2  # words, like "OK" for "okay"
WORDS_FOR_A_DIGIT = 2  # "two hundred"
DIGITS_FOR_A_WORD = 3
# A digit stands alone, and so does a character of the scripts that have no spaces.
_WORD = r"[^\W\d\u2e80-\ud7ff]+|\w"


class Copy(NamedTuple):
    """Each turn's speaker and text, and each tool call's id and name. An unknown speaker is "anything"."""

    turns: Sequence[tuple[str, str]] = ()
    tools: Sequence[tuple[Any, Any]] = ()


def plain_copy(transcript: str) -> Copy:
    try:
        return Copy(_turns(labelled_turns(transcript, ())))
    except BadInput:
        return Copy([("anything", re.sub(r"(?m)^[^:\n]{1,40}:", "", transcript))])


def only_in(copies: Iterable[Copy], events: list[Row]) -> list[Row]:
    """Gaps for the words and the tool calls that the `copies` have, and `events` do not."""
    turns = _turns(events)
    called = Counter(event["name"] for event in events if event["type"] == "tool_call")
    lacking: set[Unread] = set()
    for copy in copies:
        for side, speakers in SIDES.items():
            theirs = " ".join(text for speaker, text in copy.turns if speaker == side)
            if theirs and _says_more(theirs, " ".join(text for speaker, text in turns if speaker in speakers)):
                lacking.add(side)
        if _counted(copy.tools) - called:
            lacking.add("tools")
    gaps = [
        gap(side, "Another copy of the conversation in the file has more words.") for side in SIDES if side in lacking
    ]
    if "tools" in lacking:
        gaps.append(tool_call_gap())
    elif "agent" in lacking:
        gaps.append(gap("tools", "Some of the agent's words are missing, and tool calls may be missing with them."))
    return gaps


def _turns(events: list[Row]) -> list[tuple[str, str]]:
    """A plain transcript may show the keys that were pressed as words."""
    turns = [event for event in events if event["type"] in ("speech", "keys")]
    return [(event["speaker"], event.get("text") or event.get("digits", "")) for event in turns]


def _counted(tools: Iterable[tuple[Any, Any]]) -> Counter[str]:
    """A call that is listed again under its id counts once."""
    distinct = {(str(key or place), str(name)) for place, (key, name) in enumerate(tools) if name}
    return Counter(name for _, name in distinct)


def _says_more(theirs: str, ours: str) -> bool:
    """Copies can differ in their punctuation, in where turns are split, and in how numbers are written."""
    if theirs.split() == ours.split():
        return False
    their_words, our_words = (Counter(re.findall(_WORD, without_notes(text).casefold())) for text in (theirs, ours))
    missing_words, missing_digits = _words_and_digits(their_words - our_words)
    extra_words, extra_digits = _words_and_digits(our_words - their_words)
    if missing_digits > extra_words * DIGITS_FOR_A_WORD:
        return True
    return missing_words > extra_digits * WORDS_FOR_A_DIGIT + min(extra_words, MOST_RESPELLED)


def _words_and_digits(words: Counter[str]) -> tuple[int, int]:
    digits = sum(times for word, times in words.items() if word.isdigit())
    return words.total() - digits, digits
