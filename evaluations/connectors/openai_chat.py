"""Any endpoint that speaks OpenAI's Chat Completions."""

import json
from collections.abc import Callable
from contextlib import aclosing, suppress
from typing import Any
from urllib.parse import urlsplit

from evaluations import outage
from evaluations.connectors.base import Answer, Brief, Connector, Line, Reply, Request, Session
from evaluations.core.cost import Tokens, Usage
from evaluations.importers.openai_messages import Message
from evaluations.outbound import decoded, name_of
from scenarios_app.spec.base import BadInput, Record, parse

MAY_BE_EMPTY = ("stop", "length", None)
BROKEN = ("error", "insufficient_system_resource")
REASONING = "reasoning_content"
PATH = "/chat/completions"


class _PromptDetails(Record):
    cached_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None


class _Usage(Record):
    prompt_tokens: Tokens
    completion_tokens: Tokens
    total_tokens: Tokens | None = None
    prompt_tokens_details: _PromptDetails | None = None

    def of(self, model: str) -> Usage:
        """OpenAI counts cached tokens inside `prompt_tokens`. Some others count reasoning only in the total."""
        details = self.prompt_tokens_details or _PromptDetails()
        read, written = details.cached_tokens or 0, details.cache_write_tokens or 0
        return Usage(
            model=model,
            input_tokens=max(self.prompt_tokens - read - written, 0),
            output_tokens=max(self.completion_tokens, (self.total_tokens or 0) - self.prompt_tokens),
            cache_read_tokens=read,
            cache_write_tokens=written,
        )


class _Choice(Record):
    message: dict[str, Any]
    finish_reason: str | None = None


class _Completion(Record):
    choices: list[_Choice]
    usage: Any = None

    def usage_of(self, model: str) -> Usage | None:
        """Counts that are null or missing leave the cost unknown, but the reply stands."""
        with suppress(BadInput):
            return parse(_Usage, self.usage).of(model) if self.usage else None
        return None


class ChatConnector(Connector):
    def open(self, brief: Brief, line: Line) -> Session:
        return ChatSession(self, brief)


class ChatSession(Session):
    def __init__(self, connector: Connector, brief: Brief) -> None:
        self.connector, self.agent = connector, connector.agent
        address = urlsplit(self.agent.url or "")
        self.url = address._replace(path=address.path.rstrip("/").removesuffix(PATH) + PATH).geturl()
        instructions = brief.instructions(self.agent.prompt)
        self.messages: list[dict[str, Any]] = [{"role": "system", "content": instructions}] if instructions else []
        # Servers disagree on the name of the token limit, so none is sent.
        self.request: dict[str, Any] = {"model": self.agent.model, "messages": self.messages}
        if brief.tools:
            self.request["tools"] = [{"type": "function", "function": tool} for tool in brief.tools]

    def hear(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    def learn(self, answers: list[Answer]) -> None:
        for request, _, result in answers:
            self.messages.append({"role": "tool", "tool_call_id": request.id, "content": json.dumps(result)})

    async def reply(self, on_text: Callable[[], None]) -> Reply:
        try:
            completion = parse(_Completion, await (self._streamed(on_text) if self.agent.stream else self._whole()))
            choice = completion.choices[0]
            message = parse(Message, {**choice.message, "role": "assistant"})
            text = message.text
        except (BadInput, LookupError, TypeError, AttributeError):
            raise outage.unreadable(name_of(self.url), "it is not a chat completion") from None
        ending = choice.finish_reason
        if ending == "content_filter":
            raise outage.Withheld(name_of(self.url), ending)
        if ending in BROKEN or not (text or message.tool_calls or ending in MAY_BE_EMPTY):
            raise outage.broken_off(name_of(self.url), ending)
        requests = [
            Request(call.id or f"call_{len(self.messages)}_{number}", call.function.name, call.function.arguments)
            for number, call in enumerate(message.tool_calls or ())
        ]
        self._remember(text, requests, choice.message)
        return Reply(text, requests, completion.usage_of(self.agent.model or ""), cut_off=ending == "length")

    def _remember(self, text: str, requests: list[Request], raw: dict[str, Any]) -> None:
        """Reasoning, and a call's other keys, go back as they came: some providers refuse a history without them."""
        calls = [
            {**sent, "id": request.id, "type": "function", "function": _function(request)}
            for request, sent in zip(requests, raw.get("tool_calls") or (), strict=True)
        ]
        remembered = {"content": text or None, "tool_calls": calls} if calls else {"content": text}
        reasoning = {} if raw.get(REASONING) is None else {REASONING: raw[REASONING]}
        self.messages.append({"role": "assistant", **remembered, **reasoning})

    def _unless_an_error(self, body: Any) -> Any:
        """A server that has already answered 200 can report a fault only in the body."""
        if body.get("error"):
            raise outage.from_event(name_of(self.url), body["error"], self.connector.key)
        return body

    async def _whole(self) -> Any:
        body = await self.connector.http.json(self.url, self.request, self.connector.key, self.agent.timeout_seconds)
        return self._unless_an_error(body)

    async def _streamed(self, on_text: Callable[[], None]) -> Any:
        request = {**self.request, "stream": True, "stream_options": {"include_usage": True}}
        finish, usage, calls = None, None, _StreamedCalls()
        message: dict[str, Any] = {"content": "", "tool_calls": calls.whole}
        events = self.connector.http.events(self.url, request, self.connector.key, self.agent.timeout_seconds)
        async with aclosing(events):
            async for data in events:
                chunk = {} if data == b"[DONE]" else self._unless_an_error(decoded(data, self.url))
                usage = chunk.get("usage") or usage
                for choice in chunk.get("choices") or ():
                    finish, delta = choice.get("finish_reason") or finish, choice.get("delta") or {}
                    if words := delta.get("content") or delta.get("refusal"):
                        on_text()
                        message["content"] += words
                    if delta.get(REASONING) is not None:
                        message[REASONING] = message.get(REASONING, "") + delta[REASONING]
                    for piece in delta.get("tool_calls") or ():
                        calls.add(piece)
        return {"choices": [{"message": message, "finish_reason": finish or "error"}], "usage": usage}


class _StreamedCalls:
    """OpenAI numbers the pieces of each call. Some servers give no number, or the same one to every call."""

    def __init__(self) -> None:
        self.whole: list[dict[str, Any]] = []
        self._latest: dict[int | None, dict[str, Any]] = {}

    def add(self, piece: dict[str, Any]) -> None:
        index, function = piece.get("index"), piece.get("function") or {}
        call = self._latest.get(index)
        if call is None or self._begins_another(call, piece):
            self.whole.append(call := {"function": {}})
            self._latest[index] = self._latest[None] = call
        call |= {key: value for key, value in piece.items() if value and key not in ("index", "function")}
        for key, part in function.items():
            if (key, part) != ("name", call["function"].get("name")):  # a name may come again with each piece
                call["function"][key] = call["function"].get(key, "") + (part or "")

    @staticmethod
    def _begins_another(call: dict[str, Any], piece: dict[str, Any]) -> bool:
        if not (piece.get("function") or {}).get("name"):
            return False
        if piece.get("id") and call.get("id"):
            return bool(piece["id"] != call["id"])
        return piece.get("index") is None


def _function(request: Request) -> dict[str, str]:
    arguments = request.arguments if isinstance(request.arguments, str) else json.dumps(request.arguments or {})
    return {"name": request.name, "arguments": arguments}


CONNECTOR = ChatConnector
