"""Tool results: the call that each one answers, and its outcome."""

from collections import defaultdict, deque
from typing import Any

from evaluations.sources.shared.arguments import decoded_result
from evaluations.sources.shared.outcomes import outcome
from evaluations.sources.shared.unread import gap
from scenarios_app.spec.base import Row


def tool_result(
    key: str | None, at_ms: int | None, raw: Any, stated: bool | None = None, name: str | None = None, **more: Any
) -> Row:
    """An event whose outcome `settled` works out, unless `more` has its `ok`. `stated` is the vendor's word on it."""
    event = {"type": "tool_result", "id": key, "at_ms": at_ms, "result": decoded_result(raw)}
    return event | {"stated": stated, "name": name} | more


def settled(events: list[Row]) -> list[Row]:
    """Gives each result its outcome. One that answers no logged call still shows that a tool was called."""
    calls = [event for event in events if event["type"] == "tool_call"]
    names = {call["id"]: call["name"] for call in reversed(calls)}
    answered = {event["id"] for event in events if event["type"] == "tool_result" and event["id"] is not None}
    unanswered: defaultdict[str, deque[Row]] = defaultdict(deque)
    kept: list[Row] = []
    for event in events:
        if event["type"] == "tool_call":
            names[event["id"]] = event["name"]
            if event["id"] not in answered:
                unanswered[event["name"]].append(event)
        elif event["type"] == "tool_result":
            name, key = event.get("name"), event["id"]
            if name and (key is None or key not in names):
                if not unanswered[name]:
                    kept.append({"type": "tool_call", "id": key, "at_ms": event.get("at_ms"), "name": name})
                call = unanswered[name].popleft() if unanswered[name] else kept[-1]
                event["id"] = call["id"] = call["id"] or f"{name}-{len(kept)}"
                names[call["id"]] = name
            elif key not in names and not unanswered:
                kept.append(gap("tools", "A tool's result is logged, but its call is not.", event.get("at_ms")))
            if "ok" not in event:
                event["ok"] = outcome(names.get(event["id"], ""), event["result"], event["stated"])
        kept.append(event)
    return kept
