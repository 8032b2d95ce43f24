"""Vapi's posts to a trial's tools: a list of calls in, and a list of results out."""

from collections.abc import Callable, Collection
from typing import Any

from pydantic import AliasChoices, AliasPath, Field, ValidationError
from pydantic_core import to_json

from evaluations.connectors.base import ToolAnswer, ToolEnvelope, ToolRequest
from evaluations.connectors.hosted.deliveries import Deliveries
from evaluations.net.outage import NotUnderstood
from evaluations.sources.shared.payloads import Payload
from scenarios_app.spec.base import Row

TOOL_CALLS = "tool-calls"


class ToolCall(Payload):
    """Vapi's types put the name and the arguments under `function`, and its manual shows them beside the id."""

    id: str
    name: str = Field(validation_alias=AliasChoices(AliasPath("function", "name"), "name"))
    arguments: Any = Field(
        {}, validation_alias=AliasChoices(AliasPath("function", "arguments"), "arguments", "parameters")
    )


class _Post(Payload):
    calls: list[ToolCall] = Field(validation_alias=AliasPath("message", "toolCallList"))


class VapiEnvelope(ToolEnvelope):
    """For one conversation. `check` is told the names of the tools that are asked for, and may raise an `Outage`."""

    def __init__(self, redirected: Collection[str], check: Callable[[list[str]], None]) -> None:
        self.redirected, self._check = redirected, check
        self.deliveries = Deliveries("Vapi", redirected)

    def requests(self, name: str, body: str) -> list[ToolRequest]:
        if name != TOOL_CALLS:
            return []
        try:
            calls = [call for call in _Post.model_validate_json(body).calls if call.name in self.redirected]
        except ValidationError:
            raise NotUnderstood("Vapi", "a request for tools with no list of calls") from None
        self.deliveries.note(call.name for call in calls)
        self._check([call.name for call in calls])
        return [ToolRequest(call.id, call.name, call.arguments) for call in calls]

    def reply(self, answers: list[ToolAnswer]) -> Row:
        return {"results": [_result(answer) for answer in answers]}


def _result(answer: ToolAnswer) -> Row:
    text = answer.result if isinstance(answer.result, str) else to_json(answer.result).decode()
    return {"toolCallId": answer.request.id, "name": answer.request.name, "result" if answer.ok else "error": text}
