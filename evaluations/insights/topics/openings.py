"""Finding where a caller says what they want, past the greetings and their name."""

import re
from collections.abc import Iterator
from itertools import islice

from evaluations.core.call import CallRecord, Speech
from evaluations.insights.topics.words import IDENTITY, INTRODUCTIONS, clauses_of, is_telling, words_of

TURNS_SEARCHED = 12
TURNS_KEPT = 3
LONGEST_TURN = 400
LONGEST_NAME = 3
_INTRODUCTION = re.compile(rf"\b(?:{'|'.join(INTRODUCTIONS)}) (?:(?:mr|mrs|ms|dr)\.? )?", re.IGNORECASE)


def opening_of(call: CallRecord) -> str:
    """The caller's first turns that say something, a line each, with only their clauses that do."""
    turns = islice(_caller_turns(call), TURNS_SEARCHED)
    telling = (_telling_part(said[:LONGEST_TURN], question) for question, said in turns)
    return "\n".join(islice(filter(None, telling), TURNS_KEPT))


def _caller_turns(call: CallRecord) -> Iterator[tuple[str, str]]:
    """Each with what the agent said last. A recogniser may have cut one turn into several pieces."""
    question, pieces = "", list[str]()
    for event in call.events:
        if not isinstance(event, Speech) or event.backchannel:
            continue
        if event.speaker == "caller":
            pieces.append(event.text)
            continue
        if pieces:
            yield question, " ".join(pieces)
        question, pieces = event.text, []
    if pieces:
        yield question, " ".join(pieces)


def _telling_part(said: str, question: str) -> str:
    clauses = clauses_of(_without_introduction(said))
    if _asks_who_is_calling(question):
        clauses = [clause for clause in clauses if not _could_be_details(clause)]
    telling = [clause for clause in clauses if any(map(is_telling, words_of(clause))) and not _is_a_name(clause)]
    return " ".join("".join(telling).replace("\0", " ").split())


def _without_introduction(said: str) -> str:
    found = _INTRODUCTION.search(said)
    if not found:
        return said
    rest = said[found.end() :].split()
    length = _length_of_name(rest)
    return " ".join([said[: found.start()], *rest[length:]]) if length else said


def _length_of_name(words: list[str]) -> int:
    """How many of these could be a name, from the first. They still have their punctuation."""
    for length, word in enumerate(words[:LONGEST_NAME]):
        if not all(map(is_telling, words_of(word))):
            return length
        if not word[-1].isalpha():
            return length + 1
    return min(len(words), LONGEST_NAME)


def _asks_who_is_calling(question: str) -> bool:
    """Only its last sentence counts, since an agent gives its own name before it asks how it can help."""
    last = re.split(r"(?<=[.!?])\s+", question.strip()[-LONGEST_TURN:])[-1]
    return not IDENTITY.isdisjoint(words_of(_INTRODUCTION.sub("", last).lower()))


def _could_be_details(clause: str) -> bool:
    words = words_of(clause)
    return len(words) <= LONGEST_NAME or not any(word.islower() and is_telling(word) for word in words)


def _is_a_name(clause: str) -> bool:
    """Such as "It's Ann Lee". One word with a capital may only be the start of a sentence."""
    words = words_of(clause)
    telling = [word for word in words if is_telling(word)]
    return len(words) <= LONGEST_NAME + 2 and all(map(str.istitle, telling)) and telling != words[:1]
