"""A chat transcript in OpenAI's style: a list of messages, bare or under "messages"."""

from collections.abc import Iterator
from datetime import UTC, datetime
from typing import Annotated, Any, Literal

from pydantic import BeforeValidator

from evaluations.core.call import Call
from evaluations.importers.arguments import tool_arguments
from evaluations.importers.results import tool_result
from scenarios_app.spec.base import BadInput, Problem, Record, parse

SPEAKERS = {"user": "caller", "assistant": "agent"}
CARRIED_OVER = ("id", "initial_state", "final_state", "cost", "end_reason", "metadata")
Role = Literal["system", "developer", "user", "assistant", "tool", "function"]


class Function(Record):
    name: str
    arguments: Any = None


class FunctionCall(Record):
    id: str | None = None
    function: Function


class Part(Record):
    type: str = "text"
    text: str | None = None
    refusal: str | None = None


class Message(Record):
    role: Annotated[Role, BeforeValidator(lambda role: role.strip().lower() if isinstance(role, str) else role)]
    content: Any = None
    refusal: str | None = None
    name: str | None = None
    tool_calls: list[FunctionCall] | None = None
    function_call: Function | None = None
    tool_call_id: str | None = None
    timestamp: datetime | None = None

    @property
    def text(self) -> str:
        if not isinstance(self.content, list):
            return str(self.content if self.content is not None else self.refusal or "").strip()
        parts = [Part(text=part) if isinstance(part, str) else parse(Part, part) for part in self.content]
        if any(part.type in ("tool_use", "tool_result") for part in parts):
            # Dropping them would fail the agent for calls that it did make.
            raise BadInput('Tool calls inside "content" are not in OpenAI\'s style. Move them to "tool_calls".')
        return "\n".join(filter(None, (part.text or part.refusal for part in parts))).strip()


class Transcript(Record):
    messages: list[Message]


def recognises(document: Any) -> bool:
    if isinstance(document, dict):
        return isinstance(document.get("messages"), list)
    return isinstance(document, list) and bool(document) and isinstance(document[0], dict) and "role" in document[0]


def read(document: Any) -> Call:
    wrapper = document if isinstance(document, dict) else {"messages": document}
    messages = parse(Transcript, wrapper).messages
    for n, (message, raw) in enumerate(zip(messages, wrapper["messages"], strict=True)):
        if message.content is None and (key := next((key for key in ("text", "message") if raw.get(key)), None)):
            raise BadInput([Problem(("messages", n, key), 'These words would be lost. Move them to "content".')])
    times = [m.timestamp and m.timestamp.replace(tzinfo=m.timestamp.tzinfo or UTC) for m in messages]
    start = min(filter(None, times), default=None)
    events = [
        event
        for message, time in zip(messages, times, strict=True)
        for event in _events(message, round((time - start).total_seconds() * 1000) if time and start else None)
    ]
    extras = {key: wrapper[key] for key in CARRIED_OVER if wrapper.get(key) is not None}
    return parse(Call, {**extras, "source": "openai_messages", "started_at": start, "events": events})


def _events(message: Message, at_ms: int | None) -> Iterator[dict[str, Any]]:
    if message.role in ("tool", "function"):
        result = message.text if isinstance(message.content, list | str | None) else message.content
        key = message.tool_call_id or (message.name if message.role == "function" else None)
        stated = False if isinstance(result, str) and result.startswith("Error") else None
        yield tool_result(key, at_ms, result, stated) | {"result": result}
    elif message.role in SPEAKERS:
        if message.text:
            yield {"type": "speech", "speaker": SPEAKERS[message.role], "start_ms": at_ms, "text": message.text}
        calls = [(call.id, call.function) for call in message.tool_calls or ()]
        calls += [(message.function_call.name, message.function_call)] if message.function_call else []
        for key, function in calls:
            yield {"type": "tool_call", "id": key, "at_ms": at_ms, "name": function.name} | tool_arguments(
                function.arguments
            )
