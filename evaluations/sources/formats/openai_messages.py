"""A chat transcript: a list of messages in the style of OpenAI, or of another model provider or agent framework."""

import re
from datetime import UTC, datetime
from typing import Any

from evaluations.core.call import CallRecord, Speaker
from evaluations.sources.shared.arguments import decoded
from evaluations.sources.shared.beside_messages import left_beside
from evaluations.sources.shared.chat_parts import call_events, first, is_result, part_events, result_event, spoken, turn
from evaluations.sources.shared.payloads import dig, holds, unknown_role
from evaluations.sources.shared.results import settled, tool_result
from evaluations.sources.shared.unread import earlier_part_gap, gap, unknown_fields
from evaluations.sources.source import Source
from scenarios_app.spec.base import BadInput, Path, Problem, Record, Row, parse

SPEAKERS: dict[str, Speaker] = {
    "user": "caller",
    "human": "caller",
    "assistant": "agent",
    "ai": "agent",
    "model": "agent",
}
PROMPTS, TOOLS = ("system", "developer"), ("tool", "function")
AGENT_ROLES = tuple(role for role, speaker in SPEAKERS.items() if speaker == "agent")
ROLES = (*SPEAKERS, *PROMPTS, *TOOLS)
CALLER_AND_PROMPTS = frozenset(ROLES).difference(AGENT_ROLES, TOOLS)
CARRIED_OVER = ("id", "initial_state", "final_state", "cost", "end_reason", "metadata")
HISTORIES = ("messages", "contents", "history", "input", "gen_ai.input.messages")
# A logged request has the model's last message beside the history.
REPLIES = [
    (*within, *place)
    for within in ((), ("response",), ("response", "body"))
    for place in (("gen_ai.output.messages",), ("output",), ("choices", 0), ("candidates", 0))
]
LONE_REPLIES = ("response", "message", "completion", "reply", "output_text")
CALL_KEYS = ("tool_calls", "toolCalls", "invalid_tool_calls", "toolInvocations", "function_call")
PLAIN = frozenset(("role", "content", "timestamp"))
BESIDE_PARTS = ("parts", "refusal", "audio", "additional_kwargs", "formatted")
READ = frozenset(("content", "parts", "refusal", "audio", *CALL_KEYS))
NOTHING_BESIDE = PLAIN | READ
# A database column often holds a message's parts as JSON in a string.
_SAVED_PARTS = re.compile(r'\[\s*\{\s*"(?:type|text|id|toolUse|toolResult|functionCall|functionResponse)"')
# What Pipecat, its Flows and LangChain put in the place of the messages that they drop from a long call.
_SUMMARY = re.compile(r"Conversation summary: |Here('s| is) a summary of the conversation( to date)?:\n")


class Stamped(Record):
    timestamp: datetime | None = None


def recognises(document: Any) -> bool:
    if isinstance(document, dict):
        return isinstance(document.get("messages"), list) or _history_key(_fields(document)) is not None
    return _are_messages(document)


def read(document: Any) -> CallRecord:
    root = _fields(document) if isinstance(document, dict) else {"messages": document}
    key = _history_key(root) or "messages"
    entries: list[tuple[Path, Any]] = [((key, n), entry) for n, entry in enumerate(decoded(root[key]))]
    entries += [(at, reply) for at in REPLIES if at[0] in root for reply in _replies(dig(root, *at))]
    entries += [((name,), root[name]) for name in LONE_REPLIES if _is_a_new_reply(root.get(name), entries)]
    messages = [(at, _message(entry, at)) for at, entry in entries]
    times = [_time(message, at) for at, message in messages]
    start = min(filter(None, times), default=None)
    events = [earlier_part_gap()] if root.get("previous_response_id") else []
    for (at, message), time in zip(messages, times, strict=True):
        at_ms = round((time - start).total_seconds() * 1000) if time and start else None
        events += _events(message, at_ms, at)
    events += unknown_fields(root, (key, "output"), words=False)
    events += _replies_left_out(root, events)
    if others := _unread(root, key, [message for _, message in messages]):
        events += left_beside(others, events)
    extras = {key: root[key] for key in CARRIED_OVER if root.get(key) is not None}
    return parse(CallRecord, {**extras, "source": "openai_messages", "started_at": start, "events": settled(events)})


def _fields(document: Row) -> Row:
    """An OpenTelemetry span has its messages among its attributes, and a logged exchange in its request."""
    if isinstance(request := document.get("request"), dict) and _history_key(request):
        return request | document
    attributes: Row = document.get("attributes", {})
    return attributes if holds(attributes, "gen_ai.input.messages") else document


def _unread(root: Row, history_key: str, messages: list[Row]) -> list[tuple[str, Any]]:
    fields = [(key, value) for key, value in root.items() if key not in (history_key, *CARRIED_OVER)]
    for message in messages:
        if message.get("role") in AGENT_ROLES and not message.keys() <= NOTHING_BESIDE:
            fields += [(key, value) for key, value in message.items() if key not in READ]
    return fields


def _history_key(root: Row) -> str | None:
    return next((key for key in HISTORIES if _are_messages(decoded(root.get(key)))), None)


def _are_messages(entries: Any) -> bool:
    opening = dig(entries, 0) if isinstance(entries, list) else None
    if holds(opening, "role") or (holds(opening, "lc") and holds(opening, "kwargs")):
        return True
    kind = dig(opening, "type")
    if kind in ("function_call", "mcp_list_tools", "reasoning"):
        return True
    return kind in ROLES and (holds(opening, "content") or holds(dig(opening, "data"), "content"))


def _replies(reply: Any) -> list[Any]:
    reply = decoded(reply)
    if isinstance(reply, dict) and "role" not in reply:
        reply = first(reply, ("message", "content"))
    if isinstance(reply, str):
        return [{"role": "assistant", "content": reply}]
    return _as_list(reply or None)


def _as_list(value: Any) -> list[Any]:
    if value is None:
        return []
    return value if isinstance(value, list) else [value]


def _is_a_new_reply(reply: Any, entries: list[tuple[Path, Any]]) -> bool:
    if not isinstance(reply, dict) or reply.get("role") != "assistant":
        return False
    return not entries or reply != entries[-1][1]


def _replies_left_out(root: Row, events: list[Row]) -> list[Row]:
    """Bare text beside the history may be the agent's last words, or a remark of whatever logged them."""
    texts = [root[name] for name in LONE_REPLIES if name != "message" and isinstance(root.get(name), str)]
    if all(any(text.strip() in event.get("text", "") for event in events) for text in texts if text.strip()):
        return []
    return [gap("agent", "A reply stands beside the messages, and is not among them.")]


def _message(entry: Any, at: Path) -> Row:
    """LangChain wraps a message's fields, and gives its role as a type or a class."""
    if not isinstance(entry, dict):
        raise BadInput([Problem(at, 'This must be a message, with a "role" and "content".')])
    if "role" in entry:
        return entry
    kind, fields = entry.get("type"), first(entry, ("kwargs", "data"))
    if kind == "constructor" and isinstance(entry.get("id"), list) and entry["id"]:
        kind = str(entry["id"][-1]).removesuffix("Chunk").removesuffix("Message").lower()
    if kind in ROLES:
        return {"role": kind} | (fields if isinstance(fields, dict) else entry)
    if kind in (None, "message"):
        raise BadInput([Problem((*at, "role"), "This is required.")])
    return entry


def _time(message: Row, at: Path) -> datetime | None:
    if message.get("timestamp") is None:
        return None
    time = parse(Stamped, message, at=at).timestamp
    return time and time.replace(tzinfo=time.tzinfo or UTC)


def _events(message: Row, at_ms: int | None, at: Path) -> list[Row]:
    if "role" not in message:  # an item of OpenAI's Responses or Realtime, such as a function call
        return spoken(part_events(message, "agent", at_ms))
    role = str(message["role"]).strip().lower()
    if role not in ROLES:
        raise unknown_role(role, (*at, "role"))
    content = message.get("parts") or message.get("content")
    if content is None and (key := next((key for key in ("text", "message") if message.get(key)), None)):
        raise BadInput([Problem((*at, key), 'These words would be lost. Move them to "content".')])
    if role in SPEAKERS and isinstance(content, str) and _SAVED_PARTS.match(content):
        content = decoded(content)
    if role in CALLER_AND_PROMPTS and isinstance(content, str) and _SUMMARY.match(content):
        return [earlier_part_gap(at_ms)]
    parts = _as_list(content)
    if role != "assistant" and (notice := _async_result(parts, at_ms)):
        return [notice]
    if isinstance(content, str) and message.keys() <= PLAIN and role not in TOOLS:  # most are, so this is kept quick
        return turn(SPEAKERS[role], content, at_ms) if role in SPEAKERS else []
    if role in TOOLS and not any(map(is_result, parts)):
        key = first(message, ("tool_call_id", "toolCallId")) or (message.get("name") if role == "function" else None)
        result = result_event(message | {"call_id": key, "id": None, "content": content}, at_ms)
        return [result, *unknown_fields(message, ("content", "parts"), at_ms, words=False)]
    speaker = SPEAKERS.get(role, "agent")
    parts = [str(part) if isinstance(part, int | float) else part for part in parts]
    events = [event for part in parts for event in part_events(part, speaker, at_ms)]
    events = _beside_parts(message, events, speaker, at_ms) + events
    if role not in SPEAKERS:  # nobody hears a prompt
        events = [event for event in events if event["type"] != "speech"]
    return spoken(events) + _listed_calls(message, events, at_ms) + unknown_fields(message, READ, at_ms)


def _beside_parts(message: Row, in_parts: list[Row], speaker: Speaker, at_ms: int | None) -> list[Row]:
    """The other places for a message's words, less what only repeats its parts."""
    if message.keys().isdisjoint(BESIDE_PARTS):
        return []
    audio = message.get("audio") or dig(message, "additional_kwargs", "audio")
    content = message.get("content") if message.get("parts") else None
    formatted = dig(message, "formatted", "transcript") or dig(message, "formatted", "text")  # Realtime's client
    others = [part for part in (content, message.get("refusal"), formatted, audio and {"audio": audio}) if part]
    if not others:
        return []
    said = "".join(word for event in in_parts for word in event.get("text", "").split())
    events = [event for part in others for event in part_events(part, speaker, at_ms)]
    if said:  # audio with no transcript is then these same words
        events = [event for event in events if event.get("unread") != speaker]
    return [event for event in events if event["type"] != "speech" or "".join(event["text"].split()) not in said]


def _listed_calls(message: Row, in_parts: list[Row], at_ms: int | None) -> list[Row]:
    """Frameworks repeat a call in several places, and its id tells the copies."""
    seen = {event["id"] for event in in_parts if event["type"] == "tool_call"}
    holder = _holder_of_calls(message)
    events = []
    for key in filter(holder.get, CALL_KEYS):
        listed = holder[key]
        for call in listed if isinstance(listed, list) else [listed]:
            if key == "function_call" and isinstance(call, dict):
                call = {"id": call.get("name")} | call
            found = call_events(call, at_ms)
            if not (found[0].get("id") and found[0]["id"] in seen):
                events += found
    return events


def _holder_of_calls(message: Row) -> Row:
    for place in (message, *message.values()):
        if isinstance(place, dict) and any(map(place.get, CALL_KEYS)):
            return place
    return {}


def _async_result(parts: list[Any], at_ms: int | None) -> Row | None:
    """Pipecat says that a slow tool is running, and gives its result in a later message under another role."""
    if len(parts) != 1 or "async_tool" not in str(parts[0]):
        return None
    notice = decoded(dig(parts, 0, "text") or parts[0])
    if dig(notice, "type") != "async_tool":
        return None
    key, status = str(notice.get("tool_call_id")), notice.get("status")
    if status == "finished":
        return tool_result(key, at_ms, notice.get("result"))
    return tool_result(key, at_ms, notice, ok=False if status in ("cancelled", "failed", "error") else None)


SOURCE = Source(label="Chat messages", recognises=recognises, read=read, is_vendor=False)
