"""What a reader does not understand. It is marked in the call, so that no check rests on its absence."""

import re
from collections.abc import Collection, Iterable
from functools import lru_cache
from typing import Any

from evaluations.core.call import Unread
from scenarios_app.spec.base import Row

_BOOKKEEPING = re.compile(r"(?i:type|role|status|object|id|time|timestamp)|.*(_id|Id|_at|At)")
_WORDS_KEY = re.compile(
    r"(?i)text|message|contents?|transcript(ion)?|utterance|speech|parts|blocks|segments|items|body"
)
_TOOLS_KEY = re.compile(r"(?i).*(tool|function)s?_?(call|use|invocation|request)(s|_?list)?")
# How models write a call, which their server should have turned into one.
UNPARSED_CALL = re.compile(
    r"<(\w+:)?tool_(calls?|use)>|<function(_calls?>|=)|<invoke name=|\[TOOL_CALLS\]|```tool_(code|call)"
    r"|<\|(python_tag|tool_call|channel\|)|<.tool▁call|<.DSML.|\nAction Input:"
    r'|\{\s*"name":\s*"[\w.-]+",\s*"(arguments|parameters)":'
)
_PLAIN_NAME = re.compile(r"[A-Za-z_.-]{1,40}")


def gap(hides: Unread, message: str, at_ms: int | None = None) -> Row:
    return {"type": "error", "cause": "evidence", "unread": hides, "message": message, "at_ms": at_ms}


def earlier_part_gap(at_ms: int | None = None) -> Row:
    return gap("anything", "An earlier part of the call is only summed up or referred to here.", at_ms)


def tool_call_gap() -> Row:
    return gap("tools", "The file names a tool call that its transcript leaves out.")


def unknown_entry(entry: Any, kind: Any, at_ms: int | None = None) -> list[Row]:
    """A gap for an entry or part of an unknown kind, unless it has nothing in it but ids and times."""
    if isinstance(entry, dict):
        entry = [value for key, value in entry.items() if not _BOOKKEEPING.fullmatch(key)]
    is_a_tool = re.search(r"(?i)tool|function|call$", str(kind))
    if not (is_a_tool or has_text(entry)):
        return []
    return [gap("anything", f"{_named('An entry', kind)} is of a kind that is not known.", at_ms)]


def unknown_fields(entry: Any, read: Collection[str], at_ms: int | None = None, *, words: bool = True) -> list[Row]:
    """Gaps for the fields of a known entry that are not among those `read`, and look like words or tool calls."""
    gaps = []
    for key, value in entry.items() if isinstance(entry, dict) else ():
        if not value or key in read or (type(value) is str and not _suggested_by(key)):
            continue
        hides = "tools" if _looks_like_a_call(value) else _suggested_by(key)
        if hides == "anything" and (not words or any(value == entry.get(other) for other in read)):
            continue
        if hides and has_text(value):
            gaps.append(gap(hides, f"{_named('A field', key)} is not known.", at_ms))
    return gaps


def missing_tools(names: Iterable[Any], events: list[Row]) -> list[Row]:
    """A gap if the vendor's other account of the call names a tool that its transcript does not."""
    called = {event["name"] for event in events if event["type"] == "tool_call"}
    if all(str(name) in called for name in names if name):
        return []
    return [tool_call_gap()]


def has_text(value: Any) -> bool:
    if isinstance(value, dict | list):
        return any(map(has_text, value.values() if isinstance(value, dict) else value))
    return isinstance(value, str) and bool(value.strip())


@lru_cache(maxsize=1024)
def _suggested_by(key: str) -> Unread | None:
    if _TOOLS_KEY.fullmatch(key):
        return "tools"
    return "anything" if _WORDS_KEY.fullmatch(key) else None


def _looks_like_a_call(value: Any) -> bool:
    first = value[0] if isinstance(value, list) else value
    return isinstance(first, dict) and "name" in first and any(key in first for key in ("arguments", "args", "input"))


def _named(what: str, name: Any) -> str:
    """Only a plain name is repeated, so that the message cannot carry anything that a caller said."""
    return f'{what}, "{name}",' if isinstance(name, str) and _PLAIN_NAME.fullmatch(name) else what
