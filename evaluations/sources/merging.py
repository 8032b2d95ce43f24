"""Repeats and late events of one call."""

import hashlib
import json
from collections import Counter
from typing import Any

from evaluations.core.call import CallRecord, Event, Fault, Speech, ToolCall
from evaluations.core.cost import Cost
from evaluations.sources.catalogue import is_vendor, source_named
from evaluations.sources.masked_copies import fits, masked_like

FACTS = (
    "id",
    "source",
    "started_at",
    "duration_ms",
    "end_reason",
    "ended_by",
    "initial_state",
    "final_state",
    "recording_url",
    "sound_measures",
)


def content_digest(call: CallRecord) -> str:
    """Stored keys are made of it, so it leaves out defaults: a new field must not change it."""
    content = json.dumps(call.model_dump(mode="json", exclude_defaults=True), sort_keys=True)
    return hashlib.sha256(content.encode()).hexdigest()[:24]


def same_call(stored: CallRecord, new: CallRecord) -> bool:
    if stored.id != new.id or (stored.source != new.source and (is_vendor(stored.source) or is_vendor(new.source))):
        return False
    if stored.id is None:  # many calls open with the same words
        return fits(stored, new)
    if is_vendor(stored.source):
        return True
    # A scripted test says the same each time, and then only its start or its outcome tells two runs apart.
    fixed = ["started_at", "initial_state"]
    if len(stored.events) == len(new.events):
        fixed.append("final_state")
    for name in fixed:
        before, after = getattr(stored, name), getattr(new, name)
        if before is not None and after is not None and not fits(before, after):
            return False
    if stored.started_at and new.started_at:  # the tool log can then come later than the words, or earlier
        return all(map(_continues, _words_and_rest(stored), _words_and_rest(new)))
    return _continues(stored.events, new.events)


def _continues(one: list[Event], other: list[Event]) -> bool:
    return all(map(fits, one, other))


def _words_and_rest(call: CallRecord) -> list[list[Event]]:
    return [[event for event in call.events if isinstance(event, Speech) == spoken] for spoken in (True, False)]


def merged(stored: CallRecord, new: CallRecord) -> CallRecord:
    """The fuller copy, with its gaps filled from the other. For a vendor's call, the order of arrival is no matter."""
    stored, new = masked_like(stored, new), masked_like(new, stored)
    lesser, fuller = sorted((stored, new), key=_fullness)
    older, newer = sorted((stored, new), key=_lateness)
    update: dict[str, Any] = {name: _known(getattr(newer, name), getattr(older, name)) for name in FACTS}
    update |= {"metadata": older.metadata | newer.metadata, "cost": _cost(older.cost, newer.cost)}
    if fuller.final_state is None and any(isinstance(event, ToolCall) for event in fuller.events[len(lesser.events) :]):
        update["final_state"] = None  # the state was taken before the last tools ran, so it is not the final one
    if not _is_redacted(fuller) or _is_redacted(lesser):  # nothing raw may return to a redacted call
        update["vendor_summary"] = _known(newer.vendor_summary, older.vendor_summary)
        update["vendor_analysis"] = older.vendor_analysis | newer.vendor_analysis
        update["events"] = _with_missing(fuller.events, lesser.events)
        covers = lesser.tools_recorded and _turns(lesser) == _turns(fuller)
        update["tools_recorded"] = fuller.tools_recorded or covers
    return CallRecord.model_validate(dict(fuller) | update)


def _known(preferred: Any, other: Any) -> Any:
    return other if preferred is None else preferred


def _is_redacted(call: CallRecord) -> bool:
    source = source_named(call.source)
    return source is not None and source.is_redacted(call)


def _turns(call: CallRecord) -> int:
    return sum(isinstance(event, Speech) for event in call.events)


def _fullness(call: CallRecord) -> tuple[Any, ...]:
    timed = sum(event.at_ms is not None for event in call.events)
    words = sum(len(event.words or ()) for event in call.events if isinstance(event, Speech))
    return _is_redacted(call), _turns(call), len(call.events), timed, words, _lateness(call)


def _lateness(call: CallRecord) -> tuple[Any, ...]:
    """A vendor's later event adds analysis and its cost. Among copies that tie, the one that arrived last is later."""
    if not is_vendor(call.source):
        return False, len(call.events), 0, ""
    spent = call.cost.total_usd if call.cost else None
    return _is_redacted(call), len(call.metadata), spent or 0, call.model_dump_json()


def _cost(older: Cost | None, newer: Cost | None) -> Cost | None:
    if not (older and newer):
        return newer or older
    return older.model_copy(update={name: value for name, value in newer if value not in (None, [])})


def _with_missing(events: list[Event], others: list[Event]) -> list[Event]:
    """Tools and faults that only `others` has join after as many turns as they followed there.

    Speech does not: two transcriptions of one sentence would count as two.
    """
    present = Counter(_identity(event) for event in events if not isinstance(event, Speech))
    placed = [(turns, False, event) for turns, event in _after_turns(events)]
    for turns, event in _after_turns(others):
        if not isinstance(event, Speech):
            present[_identity(event)] -= 1
            if present[_identity(event)] < 0:
                placed.append((len(events) if isinstance(event, Fault) else turns, True, event))
    return [event for *_, event in sorted(placed, key=lambda entry: entry[:2])]


def _after_turns(events: list[Event]) -> list[tuple[int, Event]]:
    turns = 0
    return [(turns := turns + isinstance(event, Speech), event) for event in events]


def _identity(event: Event) -> tuple[Any, ...]:
    if isinstance(event, Fault):
        return event.type, event.cause, event.message
    return event.type, event.id, event.name if isinstance(event, ToolCall) else None
