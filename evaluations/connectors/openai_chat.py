"""Any endpoint that speaks OpenAI's Chat Completions."""

import json
from collections.abc import Callable
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

from evaluations import outage
from evaluations.connectors.base import Answer, Brief, Connector, Line, Reply, Request, Session
from evaluations.core.cost import Tokens, Usage
from evaluations.importers.openai_messages import Message
from evaluations.outbound import decoded, name_of
from scenarios_app.spec.base import BadInput, Record, parse

ENDINGS = ("stop", "length", "tool_calls", "function_call", None)
PATH = "/chat/completions"


class _PromptDetails(Record):
    cached_tokens: Tokens | None = None
    cache_write_tokens: Tokens | None = None


class _Usage(Record):
    prompt_tokens: Tokens
    completion_tokens: Tokens
    prompt_tokens_details: _PromptDetails | None = None

    def of(self, model: str) -> Usage:
        """OpenAI counts cached tokens inside `prompt_tokens`."""
        details = self.prompt_tokens_details or _PromptDetails()
        read, written = details.cached_tokens or 0, details.cache_write_tokens or 0
        return Usage(
            model=model,
            input_tokens=max(self.prompt_tokens - read - written, 0),
            output_tokens=self.completion_tokens,
            cache_read_tokens=read,
            cache_write_tokens=written,
        )


class _Choice(Record):
    message: dict[str, Any]
    finish_reason: str | None = None


class _Completion(Record):
    choices: list[_Choice]
    usage: _Usage | None = None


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
        if (
            choice.finish_reason not in ENDINGS and not (text or message.tool_calls)
        ) or choice.finish_reason == "error":
            raise outage.Outage(f"{name_of(self.url)} broke off its reply ({choice.finish_reason}).", "lost")
        requests = [
            Request(call.id or f"call_{len(self.messages)}_{number}", call.function.name, call.function.arguments)
            for number, call in enumerate(message.tool_calls or ())
        ]
        self._remember(text, requests, choice.message)
        usage = completion.usage.of(self.agent.model or "") if completion.usage else None
        return Reply(text, requests, usage, cut_off=choice.finish_reason == "length")

    def _remember(self, text: str, requests: list[Request], raw: dict[str, Any]) -> None:
        """Other keys of a call go back as they came: some providers sign their reasoning there."""
        calls = [
            {**sent, "id": request.id, "type": "function", "function": _function(request)}
            for request, sent in zip(requests, raw.get("tool_calls") or (), strict=True)
        ]
        remembered = {"content": text or None, "tool_calls": calls} if calls else {"content": text}
        self.messages.append({"role": "assistant", **remembered})

    async def _whole(self) -> Any:
        return await self.connector.http.json(self.url, self.request, self.connector.key, self.agent.timeout_seconds)

    async def _streamed(self, on_text: Callable[[], None]) -> Any:
        request = {**self.request, "stream": True, "stream_options": {"include_usage": True}}
        text, finish, usage = "", None, None
        calls: dict[int, dict[str, Any]] = {}
        events = self.connector.http.events(self.url, request, self.connector.key, self.agent.timeout_seconds)
        async with aclosing(events):
            async for data in events:
                chunk = {} if data == b"[DONE]" else decoded(data, self.url)
                usage = chunk.get("usage") or usage
                for choice in chunk.get("choices") or ():
                    finish, delta = choice.get("finish_reason") or finish, choice.get("delta") or {}
                    if words := delta.get("content") or delta.get("refusal"):
                        on_text()
                        text += words
                    for piece in delta.get("tool_calls") or ():
                        call = calls.setdefault(piece.get("index", len(calls)), {"id": piece.get("id"), "function": {}})
                        for key, part in (piece.get("function") or {}).items():
                            call["function"][key] = call["function"].get(key, "") + (part or "")
        message = {"content": text, "tool_calls": list(calls.values())}
        return {"choices": [{"message": message, "finish_reason": finish or "error"}], "usage": usage}


def _function(request: Request) -> dict[str, str]:
    arguments = request.arguments if isinstance(request.arguments, str) else json.dumps(request.arguments or {})
    return {"name": request.name, "arguments": arguments}


CONNECTOR = ChatConnector
