"""Any endpoint that speaks OpenAI's Chat Completions."""

import json
import re
from collections.abc import Callable
from contextlib import aclosing
from typing import Any
from urllib.parse import urlsplit

from pydantic import Field

from evaluations.connectors.base import (
    AgentReply,
    Brief,
    TextConnector,
    TextSession,
    ToolAnswer,
    ToolRequest,
    TrialLink,
)
from evaluations.connectors.chat_reply import ChatReply
from evaluations.connectors.chat_stream import ChatStream
from evaluations.connectors.settings import (
    ConnectorSettings,
    HttpAddress,
    ModelName,
    Prompt,
    Secret,
    Streams,
)
from evaluations.connectors.usage import openai_usage
from evaluations.net import outage
from scenarios_app.spec.base import Row

PATH = "/chat/completions"
# Some servers need these, and others refuse a request that has them.
DISPUTED = re.compile(r"\b(stream_options|reasoning)\b")


class ChatSettings(ConnectorSettings):
    key_variables = {"https://api.openai.com:443": "OPENAI_API_KEY"}

    url: HttpAddress = Field(description="Like https://api.openai.com/v1")
    key: Secret = None
    model: ModelName
    prompt: Prompt = ""
    stream: Streams = False


class ChatConnector(TextConnector):
    label = "An OpenAI-compatible chat endpoint"
    settings_class = ChatSettings
    own_tools = "none"
    settings: ChatSettings

    def __init__(self, settings: ChatSettings) -> None:
        super().__init__(settings)
        self.refused_keys: frozenset[str] = frozenset()

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return ChatSession(self, brief)


class ChatSession(TextSession):
    def __init__(self, connector: ChatConnector, brief: Brief) -> None:
        from evaluations.net.outbound import name_of

        self.connector, self.settings = connector, connector.settings
        address = urlsplit(self.settings.url)
        self.url = address._replace(path=address.path.rstrip("/").removesuffix(PATH) + PATH).geturl()
        self.who, self.tools = name_of(self.url), [tool["name"] for tool in brief.tools]
        instructions = brief.instructions(self.settings.prompt)
        self.messages: list[Row] = [{"role": "system", "content": instructions}] if instructions else []
        # Servers disagree on the name of the token limit, so none is sent.
        self.request: Row = {"model": self.settings.model, "messages": self.messages}
        if brief.tools:
            self.request["tools"] = [{"type": "function", "function": tool} for tool in brief.tools]
        if self.settings.stream:
            self.request |= {"stream": True, "stream_options": {"include_usage": True}}

    def hear(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    def learn(self, answers: list[ToolAnswer]) -> None:
        for request, _, result in answers:
            self.messages.append({"role": "tool", "tool_call_id": request.id, "content": json.dumps(result)})

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        usage = None
        try:
            completion = await self._complete(on_text)
            usage = openai_usage(self.settings.model, completion.get("usage"))
            choice, id_prefix = completion["choices"][0], f"call_{len(self.messages)}"
            reply = ChatReply(self.who, choice, id_prefix, was_streamed=self.settings.stream)
        except outage.Unfinished as unfinished:
            unfinished.usage = usage
            raise
        except (LookupError, TypeError, AttributeError):
            raise outage.unreadable(self.who, "it is not a chat completion") from None
        self.messages.append(reply.for_history())
        requests = [ToolRequest(call["id"], **call["function"]) for call in reply.calls]
        return AgentReply(reply.text, requests, usage, cut_off=reply.cut_off)

    async def _complete(self, on_text: Callable[[str], None]) -> Any:
        left_out = self.connector.refused_keys
        while True:
            request = _without(self.request, left_out)
            try:
                completion = await (self._streamed(request, on_text) if self.settings.stream else self._whole(request))
            except outage.Outage as error:
                named = frozenset(DISPUTED.findall(error.message.removeprefix(self.who)))
                if error.kind != "rejected" or _without(request, named) == request:
                    raise
                left_out |= named
            else:
                self.connector.refused_keys |= left_out
                return completion

    async def _whole(self, request: Row) -> Any:
        body = await self.connector.http.json(self.url, request, self.connector.key, self.settings.timeout_seconds)
        return self._unless_an_error(body)

    async def _streamed(self, request: Row, on_text: Callable[[str], None]) -> Row:
        stream = ChatStream(self.tools, on_text)
        events = self.connector.http.events(self.url, request, self.connector.key, self.settings.timeout_seconds)
        async with aclosing(events):
            async for data in events:
                if data == b"[DONE]":
                    return stream.completion()
                if data:
                    stream.add(self._unless_an_error(self._chunk(data, stream)))
        if not stream.has_begun:
            raise outage.broken_off(self.who, "no stream came; if it cannot send one, turn streaming off")
        if not stream.ending:
            raise outage.broken_off(self.who, "the stream stopped before its end")
        return stream.completion()

    def _chunk(self, data: bytes, stream: ChatStream) -> Any:
        from evaluations.net.outbound import decoded

        try:
            return decoded(data, self.url)
        except outage.Outage:
            if stream.has_begun:
                raise outage.broken_off(self.who, "a piece of the stream is not whole") from None
            raise

    def _unless_an_error(self, body: Any) -> Any:
        """A server that has already answered 200 can report a fault only in the body."""
        for place in (body, *(body.get("choices") or ())):
            if error := place.get("error") or (place.get("object") == "error" and place):
                raise outage.from_event(self.who, error, self.connector.key)
        return body


def _without(request: Row, keys: frozenset[str]) -> Row:
    def kept(fields: Row) -> Row:
        return {key: value for key, value in fields.items() if key not in keys}

    return kept(request) | {"messages": [kept(message) for message in request["messages"]]} if keys else request
