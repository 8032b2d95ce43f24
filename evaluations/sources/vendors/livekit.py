"""A LiveKit Agents session report, or its chat history alone."""

import re
from typing import Annotated, Any

from pydantic import AfterValidator, AliasChoices, AliasGenerator, ConfigDict, Field
from pydantic.alias_generators import to_camel

from evaluations.core.call import CallRecord, Speaker
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.chat_parts import UNFINISHED, part_events, spoken
from evaluations.sources.shared.metadata import flat
from evaluations.sources.shared.own_calls import TEST_MARK
from evaluations.sources.shared.payloads import Number, Payload, Role, assemble, dig, holds, ms, unknown_role
from evaluations.sources.shared.results import tool_result
from evaluations.sources.shared.unread import earlier_part_gap, unknown_fields
from evaluations.sources.source import Source
from scenarios_app.spec.base import BadInput, Row, parse

SPEAKERS: dict[str, Speaker] = {"assistant": "agent", "user": "caller"}
ITEMS = ("message", "function_call", "function_call_output", "agent_handoff", "agent_config_update")
EVENTS = ("conversation_item_added", "agent_state_changed", "user_state_changed", "function_tools_executed", "close")
TEST_ROOM = f"{TEST_MARK}-"  # how the name of a room of ours begins
NATIVE_EVENTS = ("speech", "tool_call", "tool_result")
# A tool that reports its progress gets a made-up call for each later report, and one for its result.
_FOLLOW_UP = re.compile(r"(.+)_(?:update_\d+|final)")


def _in_seconds(time: float) -> float | None:
    if time <= 0:
        return None
    return time / 1000 if time > 10**11 else time


# Python's SDK counts seconds and writes snake_case. Node's may count milliseconds and write camelCase.
Epoch = Annotated[Number, AfterValidator(_in_seconds)]


class EitherCase(Payload):
    model_config = ConfigDict(alias_generator=AliasGenerator(validation_alias=lambda n: AliasChoices(n, to_camel(n))))


class Metrics(EitherCase):
    started_speaking_at: Epoch | None = None
    stopped_speaking_at: Epoch | None = None


class Item(EitherCase):
    model_config = ConfigDict(extra="allow")

    type: Role
    id: str | None = None
    created_at: Epoch | None = None
    role: Role = ""
    content: list[Any] | str = []
    metrics: Metrics = Field(default_factory=Metrics)
    call_id: str | None = None
    name: str | None = None
    arguments: Any = Field(None, validation_alias=AliasChoices("arguments", "args"))
    output: Any = None
    is_error: bool | None = None
    status: Any = None
    extra: Any = None

    @property
    def is_summary(self) -> bool:
        return dig(self.extra, "is_summary") is True

    @property
    def identity(self) -> tuple[str, str]:
        return self.type, self.id or self.call_id or repr((self.content, self.name, self.model_extra))


class History(Payload):
    items: list[Item] = []


class Event(EitherCase):
    type: str
    created_at: Epoch | None = None
    item: Item | None = None
    function_calls: list[Item] = []
    function_call_outputs: list[Item | None] = []
    update: Any = None
    reason: Any = None
    error: Any = None


class Report(EitherCase):
    job_id: str | None = None
    items: list[Item] = []
    chat_history: History = Field(default_factory=History)
    events: list[Event] = []
    audio_recording_started_at: Epoch | None = None
    duration_ms: Number | None = None
    close_reason: str | None = None


def recognises(document: Any) -> bool:
    if isinstance(document, list):
        return holds(dig(document, 0), "interrupted", "new_agent_id") and dig(document, 0, "type") in ITEMS
    if dig(document, "events", 0, "type") in NATIVE_EVENTS:
        return False
    if isinstance(events := dig(document, "events"), list) and any(dig(event, "type") in EVENTS for event in events):
        return True
    history = dig(document, "chat_history") or dig(document, "chatHistory")
    return holds(history, "items") or dig(document, "items", 0, "type") in ITEMS


def read(document: Any) -> CallRecord:
    root = {"items": document} if isinstance(document, list) else document
    report = parse(Report, root)
    items = _items(report)
    created = [*(item.created_at for item in items), *(event.created_at for event in report.events)]
    times = [*created, report.audio_recording_started_at, *(item.metrics.started_speaking_at for item in items)]
    origin = min(filter(None, times), default=0)
    close = next((event for event in reversed(report.events) if event.type == "close"), None)
    reason = report.close_reason or (close and close.reason)
    fields: Row = {
        "source": "livekit",
        "id": report.job_id,
        "started_at": origin if any(created) else None,
        "duration_ms": None if report.duration_ms is None else ms(report.duration_ms / 1000),
        "end_reason": reason,
        "metadata": flat(root.get("metadata"), vendor_agent_id=root.get("agent_name"), room=root.get("room")),
    }
    if str(root.get("room")).startswith(TEST_ROOM):
        fields["metadata"][TEST_MARK] = True
    failed = reason in ("error", "CR_ERROR") or (close and close.error) or _never_recovered(report.events)
    events = [event for item in items if not item.is_summary for event in _events(item, origin)]
    events = _with_follow_ups_joined(events, report)
    if any(item.is_summary for item in items) and not any(event.item for event in report.events):
        events.insert(0, earlier_part_gap())
    return assemble(events, fields, "LiveKit closed the session after an error." if failed else None)


def _never_recovered(events: list[Event]) -> bool:
    """One of the agent's models failed, and the caller left before the agent spoke again."""
    for event in reversed(events):
        if event.item and event.item.role == "assistant":
            return False
        if event.type == "error" and dig(event.error, "recoverable") is False:
            return True
    return False


def _items(report: Report) -> list[Item]:
    """The history, and whatever only the events still have: an agent can trim its history as it goes."""
    items = [*report.chat_history.items, *report.items]
    seen, count = {item.identity for item in items}, len(items)
    for n, event in enumerate(report.events):
        begun = dig(event.update, "function_call")
        started = parse(Item, begun, at=("events", n, "update", "function_call")) if begun else None
        for item in (event.item, started, *event.function_calls, *event.function_call_outputs):
            if item and item.identity not in seen:
                items.append(item)
                seen |= {item.identity} if item.id or item.call_id else set()
    if len(items) > count and all(item.created_at for item in items):
        items.sort(key=lambda item: item.created_at or 0)
    return items


def _with_follow_ups_joined(events: list[Row], report: Report) -> list[Row]:
    """A tool that goes on in the background is one call, and only its final result has its outcome."""
    ids = {event["id"] for event in events if event["type"] == "tool_call" and event["id"]}
    first_ids = {key: found[1] for key in ids if (found := _FOLLOW_UP.fullmatch(key)) and found[1] in ids}
    updates = [event.update for event in report.events if dig(event.update, "type") == "tool_call_updated"]
    in_background = {*first_ids.values(), *(str(update.get("call_id")) for update in updates)}
    joined = []
    for event in events:
        key = event.get("id") or ""
        if event["type"] == "tool_result" and (key in first_ids or key in in_background):
            outcome = {} if key.endswith("_final") else {"ok": None}
            joined.append(event | {"id": first_ids.get(key, key)} | outcome)
        elif key not in first_ids:
            joined.append(event)
    return joined


def _events(item: Item, origin: float) -> list[Row]:
    def offset(time: float | None) -> int | None:
        return ms(time - origin) if time else None

    if item.type == "function_call":
        if not item.name:
            raise BadInput(f'The function call "{item.identity[1][:60]}" has no name. Export the session again.')
        event: Row = {"type": "tool_call", "id": item.call_id, "at_ms": offset(item.created_at), "name": item.name}
        event |= tool_arguments(item.arguments)
        if item.output is None or item.status in UNFINISHED:
            return [event]
        # OpenAI's Realtime history has the same items, with the result in the call's own.
        return [event, tool_result(item.call_id, event["at_ms"], item.output, None, item.name)]
    if item.type == "function_call_output":
        stated = None if item.is_error is None else not item.is_error
        return [tool_result(item.call_id, offset(item.created_at), item.output, stated, item.name)]
    if item.type in ("agent_handoff", "agent_config_update") or item.role in ("system", "developer"):
        return []
    if item.type != "message" and not (item.role and item.content):
        return spoken(part_events(item.model_dump(exclude_unset=True), "agent", offset(item.created_at)))
    if item.role not in SPEAKERS:
        raise unknown_role(item.role, ())
    # A message is created when its text is, which can be seconds from when it is heard.
    start, end = offset(item.metrics.started_speaking_at), offset(item.metrics.stopped_speaking_at)
    parts = item.content if isinstance(item.content, list) else [item.content]
    events = [event for part in parts for event in part_events(part, SPEAKERS[item.role], start)]
    return spoken(events, end) + unknown_fields(item.model_extra, (), start)


SOURCE = Source(label="LiveKit", recognises=recognises, read=read)
