"""What a chat log has beside the messages that were read. Loggers put a reply or a tool call in many other places."""

import re
from collections.abc import Iterator
from typing import Any

from evaluations.sources.shared.chat_parts import first, part_events, spoken
from evaluations.sources.shared.unread import gap, missing_tools
from scenarios_app.spec.base import Row

NAME_KEYS = ("name", "tool", "tool_name", "toolName", "function_name")
ARGUMENT_KEYS = frozenset(("arguments", "args", "input", "tool_input", "toolInput", "input_parameters"))
AGENT_ROLES = ("assistant", "model")
_USED_TOOLS = re.compile(r"(?i)(used|called|executed)_?tools|tools?_?(used|called|results|outputs)")
_DID_NOT_HAPPEN = re.compile(r"(?i)expected|example|ideal|reference")


def left_beside(others: list[tuple[str, Any]], events: list[Row]) -> list[Row]:
    """Gaps for the tool calls and the agent's words in the `others`, at any depth, that `events` do not have."""
    tools, texts = [], []
    for key, value in _nested(others):
        if _USED_TOOLS.fullmatch(key) or (isinstance(value, dict) and not ARGUMENT_KEYS.isdisjoint(value)):
            tools.append(first(value, NAME_KEYS) if isinstance(value, dict) else value)
        if isinstance(value, dict) and value.get("role") in AGENT_ROLES:
            texts += words_in(value)
    gaps = missing_tools((name for name in tools if isinstance(name, str)), events)
    said = {_squeezed(event["text"]) for event in events if event["type"] == "speech"} if texts else set()
    if not said.issuperset(map(_squeezed, texts)):
        gaps.append(gap("agent", "A reply stands beside the messages, and is not among them."))
    return gaps


def _nested(fields: list[tuple[str, Any]]) -> Iterator[tuple[str, Any]]:
    """Each value at any depth, with its key. An entry of a list has the list's."""
    for key, value in fields:
        if _DID_NOT_HAPPEN.match(key):
            continue
        if isinstance(value, list):
            yield from _nested([(key, entry) for entry in value])
            continue
        yield key, value
        if isinstance(value, dict):
            yield from _nested(list(value.items()))


def words_in(message: Row) -> list[str]:
    content = message.get("parts") or message.get("content") or []
    parts = content if isinstance(content, list) else [content]
    events = spoken([event for part in parts for event in part_events(part, "agent", None)])
    return [event["text"] for event in events if event["type"] == "speech"]


def _squeezed(text: str) -> str:
    return "".join(text.split())
