"""A team's own service, by the protocol in docs/agents.md."""

from collections.abc import Callable
from typing import Any

from pydantic import AliasChoices, Field, field_validator

from evaluations import outage
from evaluations.connectors.base import Answer, Brief, Connector, Line, Reply, Request, Session
from evaluations.core.cost import Amount, Usage
from evaluations.outbound import name_of
from scenarios_app.spec.base import BadInput, Record, parse

OPENAI_NAMES = {"prompt_tokens": "input_tokens", "completion_tokens": "output_tokens"}


class _ToolCall(Record):
    name: str
    id: str | None = None
    args: Any = Field(None, validation_alias=AliasChoices("args", "arguments", "input", "parameters"))


class _Reply(Record):
    say: str | None = None
    tool_calls: list[_ToolCall] | None = None
    hang_up: bool = False
    usage: Usage | None = None
    cost_usd: Amount | None = None

    @field_validator("usage", mode="before")
    @classmethod
    def _counted(cls, usage: Any) -> Any:
        """With no count that we know, the cost is unknown, and not nothing."""
        if not isinstance(usage, dict):
            return usage
        named = {OPENAI_NAMES.get(name, str(name)): value for name, value in usage.items()}
        return named if any(name.endswith("_tokens") and name in Usage.model_fields for name in named) else None


class HttpConnector(Connector):
    silence_is_the_agents = True
    calls_tools_itself = True

    def open(self, brief: Brief, line: Line) -> Session:
        return HttpSession(self, brief, line)

    def may_repeat(self, error: outage.Outage) -> bool:
        return error.kind in outage.NOT_TAKEN


class HttpSession(Session):
    def __init__(self, connector: Connector, brief: Brief, line: Line) -> None:
        self.connector, self.url = connector, connector.agent.url or ""
        self.messages: list[dict[str, Any]] = []
        self.request = {
            "conversation_id": line.id,
            "prompt": connector.agent.prompt,
            "context": brief.context,
            "tools": brief.tools,
            "tools_url": line.tools_url(),
            "messages": self.messages,
        }

    def hear(self, text: str) -> None:
        self.messages.append({"role": "caller", "text": text})

    def learn(self, answers: list[Answer]) -> None:
        for request, ok, result in answers:
            self.messages.append({"role": "tool", "id": request.id, "name": request.name, "ok": ok, "result": result})

    async def reply(self, on_text: Callable[[], None]) -> Reply:
        connector = self.connector
        body = await connector.http.json(self.url, self.request, connector.key, connector.agent.timeout_seconds)
        try:
            reply = parse(_Reply, body)
        except BadInput as error:
            raise outage.unreadable(name_of(self.url), error.problems[0]) from None
        if body.get("error") and not (reply.say or reply.tool_calls):
            raise outage.from_status(name_of(self.url), 500, body, {}, [connector.key])
        if body and not reply.model_fields_set:
            raise outage.unreadable(name_of(self.url), 'it has neither "say" nor "tool_calls"')
        requests = [
            Request(call.id or f"call_{len(self.messages)}_{number}", call.name, call.args)
            for number, call in enumerate(reply.tool_calls or ())
        ]
        calls = [{"id": request.id, "name": request.name, "args": request.arguments} for request in requests]
        self.messages.append({"role": "agent", "text": reply.say or "", "tool_calls": calls})
        return Reply(reply.say or "", requests, reply.usage, reply.cost_usd, reply.hang_up)


CONNECTOR = HttpConnector
