"""Claude as the agent, through the Messages API."""

from collections.abc import Callable
from typing import Any

from pydantic_core import to_json

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.base import Answer, Brief, Connector, Line, Reply, Request, Session
from evaluations.connectors.content import Content
from evaluations.net import llm, outage
from evaluations.net.outbound import Http


class ClaudeConnector(Connector):
    def __init__(self, agent: AgentSpec, key: str | None, http: Http) -> None:
        super().__init__(agent, key, http)
        self.claude = llm.Claude(agent.url, key)
        self.address = self.claude.address
        _ = self.claude.has_key  # makes the SDK's client now, and not within the first trial's timing

    def open(self, brief: Brief, line: Line) -> Session:
        return ClaudeSession(self.claude, self.agent, brief)

    async def close(self) -> None:
        await self.claude.close()


class ClaudeSession(Session):
    def __init__(self, claude: llm.Claude, agent: AgentSpec, brief: Brief) -> None:
        self.claude, self.agent = claude, agent
        self.messages: list[dict[str, Any]] = []
        tools = [
            {"name": tool["name"], "description": tool["description"], "input_schema": tool["parameters"]}
            for tool in brief.tools
        ]
        optional = {"system": brief.instructions(agent.prompt), "tools": tools}
        self.request: dict[str, Any] = {"model": agent.model, "max_tokens": agent.max_tokens, "messages": self.messages}
        self.request |= {name: value for name, value in optional.items() if value}

    def hear(self, text: str) -> None:
        self.messages.append({"role": "user", "content": text})

    def learn(self, answers: list[Answer]) -> None:
        results = [
            {"type": "tool_result", "tool_use_id": request.id, "content": to_json(result).decode(), "is_error": not ok}
            for request, ok, result in answers
        ]
        self.messages.append({"role": "user", "content": results})

    async def reply(self, on_text: Callable[[str], None]) -> Reply:
        if self.agent.stream:
            message = await self.claude.stream(self.request, self.agent.timeout_seconds, on_text)
        else:
            message = await self.claude.create(self.request, self.agent.timeout_seconds)
        usage = message.usage_of(self.agent.model or "")
        try:
            content = _content_of(message)
        except outage.Unfinished as unfinished:
            unfinished.usage = usage
            raise
        if blocks := _for_history(message.content):
            self.messages.append({"role": "assistant", "content": blocks})
        requests = [Request(str(call["id"]), **call["function"]) for call in content.calls]
        return Reply(content.text, requests, usage, cut_off=message.stop_reason in llm.CUT_OFF)


def _content_of(message: llm.Message) -> Content:
    if message.stop_reason == "refusal":
        raise outage.Withheld(llm.WHO, message.stop_reason)
    content = Content(llm.WHO)
    content.add(message.unless_broken_off().content)
    if message.stop_reason == "tool_use" and not content.calls:
        raise outage.broken_off(llm.WHO, "its tool calls are missing")
    return content


def _for_history(content: list[dict[str, Any]]) -> list[dict[str, Any]]:
    """The API can send blank text, or end on a thought, but takes neither back."""
    blocks = [block for block in content if block.get("type") != "text" or str(block.get("text") or "").strip()]
    while blocks and blocks[-1].get("type") in ("thinking", "redacted_thinking"):
        blocks.pop()
    return blocks


CONNECTOR = ClaudeConnector
