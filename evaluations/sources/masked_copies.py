"""Two copies of one call can be masked differently, since a later turn can show that an earlier one held a secret."""

import re
from typing import Any

from pydantic import BaseModel

from evaluations.core.call import CallRecord, Event, Speech
from evaluations.core.masking.folding import HIDDEN_DIGIT, HIDDEN_LETTER, hidden

MARKS = HIDDEN_DIGIT + HIDDEN_LETTER
_HIDDEN_STRETCH = re.compile(rf"[{MARKS}]\W*")
_WORD = re.compile(r"\w+")


def fits(one: Any, other: Any) -> bool:
    """Whether two values are equal, but for what a mask hides in either."""
    if one == other:
        return True
    if isinstance(one, Speech) and isinstance(other, Speech) and one.text != other.text:
        return fits(vars(one) | {"words": None}, vars(other) | {"words": None})  # a mask can empty a word
    if isinstance(one, BaseModel) and type(one) is type(other):
        return fits(vars(one), vars(other))
    if isinstance(one, dict) and isinstance(other, dict):
        names = _counterparts(one, other)
        return len(names) == len(one) == len(other) and all(fits(one[a], other[b]) for a, b in names.items())
    if isinstance(one, list) and isinstance(other, list):
        return len(one) == len(other) and all(map(fits, one, other))
    if _is_masked(one) and _is_masked(other):
        ours, theirs = _shown(one), _shown(other)
        starts_alike = ours[0].startswith(theirs[0]) or theirs[0].startswith(ours[0])
        return starts_alike and (ours[-1].endswith(theirs[-1]) or theirs[-1].endswith(ours[-1]))
    return _covers(one, other) or _covers(other, one)


def masked_like(call: CallRecord, other: CallRecord) -> CallRecord:
    """`call`, with whatever `other` hides hidden too."""
    if not _is_masked(other.model_dump_json()):
        return call
    theirs = {place: event for event, places in _with_places(other.events) for place in places}
    events = []
    for event, places in _with_places(call.events):
        masked = event
        for place in theirs.keys() & places:
            masked = _event_like(masked, theirs[place])
        events.append(masked)
    fields = ("end_reason", "initial_state", "final_state", "metadata", "vendor_summary", "vendor_analysis")
    update = {name: _value_like(getattr(call, name), getattr(other, name)) for name in fields}
    return call.model_copy(update=update | {"events": events})


def _with_places(events: list[Event]) -> list[tuple[Event, list[tuple[Any, ...]]]]:
    """An event's twin in the other copy has its number among those of its type, its time, or its id."""
    numbers: dict[str, int] = {}
    placed = []
    for event in events:
        numbers[event.type] = numbers.get(event.type, 0) + 1
        signs = {"number": numbers[event.type], "time": event.at_ms, "id": getattr(event, "id", None)}
        placed.append((event, [(event.type, *sign) for sign in signs.items() if sign[1] is not None]))
    return placed


def _event_like(event: Event, other: Event) -> Event:
    if isinstance(event, Speech) and isinstance(other, Speech):
        if event.speaker != other.speaker or not fits(event.text, other.text):
            return event
        text, words = _value_like(event.text, other.text), event.words
        if text == event.text:
            return event
        if words:
            shown = set(_WORD.findall(text))
            words = [word.model_copy(update={"text": _showing_only(shown, word.text)}) for word in words]
        return event.model_copy(update={"text": text, "words": words})
    fields = vars(event).keys() & {"args", "unreadable_args", "result", "message", "digits"}
    return event.model_copy(update={name: _value_like(getattr(event, name), getattr(other, name)) for name in fields})


def _value_like(value: Any, other: Any) -> Any:
    if value == other:
        return value
    if isinstance(value, dict) and isinstance(other, dict):
        names = _counterparts(value, other)
        unmatched = {name: part for name, part in value.items() if name not in names}
        return {_value_like(a, b): _value_like(value[a], other[b]) for a, b in names.items()} | unmatched
    if isinstance(value, list) and isinstance(other, list):
        return [*map(_value_like, value, other), *value[len(other) :]]
    if not _is_masked(other) or not fits(value, other):
        return value
    if not _is_masked(value):
        return other
    if len(value) == len(other) and all(a == b or a in MARKS or b in MARKS for a, b in zip(value, other, strict=True)):
        return "".join(b if b in MARKS else a for a, b in zip(value, other, strict=True))
    return _showing_only(set(_WORD.findall(other)), value)


def _showing_only(words: set[str], text: str) -> str:
    return _WORD.sub(lambda word: word[0] if word[0] in words else hidden(word[0]), text)


def _counterparts(one: dict[str, Any], other: dict[str, Any]) -> dict[str, str]:
    """For each key of `one`, the same key in `other`. A key can be masked as well."""
    only_ours, only_theirs = [key for key in one if key not in other], [key for key in other if key not in one]
    masked = {a: b for a, b in zip(only_ours, only_theirs, strict=False) if fits(a, b)}
    return {key: key for key in one if key in other} | masked


def _is_masked(value: Any) -> bool:
    return isinstance(value, str) and any(mark in value for mark in MARKS)


def _shown(masked: str) -> list[str]:
    """What stands before, between and after the hidden stretches."""
    return [part.strip() for part in _HIDDEN_STRETCH.split(masked)]


def _covers(masked: Any, clear: Any) -> bool:
    """A stretch of marks fits any length, since "seven" is hidden by one mark."""
    if not _is_masked(masked) or clear is None:
        return False
    first, *between, last = _shown(masked)
    text, place = str(clear).strip(), len(first)
    for part in between:
        if (place := text.find(part, place)) < 0:
            return False
        place += len(part)
    return text.startswith(first) and text[place:].endswith(last)
