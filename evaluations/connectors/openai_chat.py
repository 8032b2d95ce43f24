"""Any endpoint that speaks OpenAI's Chat Completions."""

import json
from collections.abc import Callable
from contextlib import aclosing
from functools import partial
from typing import Any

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
from evaluations.net.chat_endpoint import Fallbacks, completions_url, leaving_out, unless_an_error
from scenarios_app.spec.base import Row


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
        # Some servers need these, and others refuse a request that has them.
        self.fallbacks = Fallbacks([leaving_out("stream_options"), leaving_out("reasoning")])

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return ChatSession(self, brief)


class ChatSession(TextSession):
    def __init__(self, connector: ChatConnector, brief: Brief) -> None:
        from evaluations.net.outbound import name_of

        self.connector, self.settings = connector, connector.settings
        self.url = completions_url(self.settings.url)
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
        post = partial(self._streamed, on_text=on_text) if self.settings.stream else self._whole
        return await self.connector.fallbacks.send(self.request, post, self.who)

    async def _whole(self, request: Row) -> Any:
        body = await self.connector.http.json(self.url, request, self.connector.key, self.settings.timeout_seconds)
        return unless_an_error(body, self.who, self.connector.key)

    async def _streamed(self, request: Row, on_text: Callable[[str], None]) -> Row:
        stream = ChatStream(self.tools, on_text)
        events = self.connector.http.events(self.url, request, self.connector.key, self.settings.timeout_seconds)
        async with aclosing(events):
            async for data in events:
                if data == b"[DONE]":
                    return stream.completion()
                if data:
                    stream.add(unless_an_error(self._chunk(data, stream), self.who, self.connector.key))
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
