"""Vapi's posts to a trial's tools: a list of calls in, and a list of results out."""

import asyncio
from collections import Counter
from collections.abc import Callable, Collection, Iterable
from contextlib import suppress
from typing import Any

from pydantic import AliasChoices, AliasPath, Field, ValidationError
from pydantic_core import to_json

from evaluations.connectors.base import ToolAnswer, ToolEnvelope, ToolRequest
from evaluations.net.outage import NotUnderstood, Outage
from evaluations.sources.shared.payloads import Payload
from scenarios_app.spec.base import Row
from scenarios_app.spec.wording import listed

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
        self._delivered: Counter[str] = Counter()
        self._news = asyncio.Event()

    def requests(self, name: str, body: str) -> list[ToolRequest]:
        if name != TOOL_CALLS:
            return []
        try:
            calls = [call for call in _Post.model_validate_json(body).calls if call.name in self.redirected]
        except ValidationError:
            raise NotUnderstood("Vapi", "a request for tools with no list of calls") from None
        self._delivered.update(call.name for call in calls)
        self._news.set()
        self._check([call.name for call in calls])
        return [ToolRequest(call.id, call.name, call.arguments) for call in calls]

    def reply(self, answers: list[ToolAnswer]) -> Row:
        return {"results": [_result(answer) for answer in answers]}

    async def require_delivered(self, names: Iterable[str], seconds: float = 0) -> None:
        """`names` are all the calls that Vapi says were made. That one never came is not the agent's fault."""
        made = Counter(name for name in names if name in self.redirected)
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                while made - self._delivered:
                    self._news.clear()
                    await self._news.wait()
        if lost := made - self._delivered:
            raise Outage(
                f"Vapi's call of {listed(list(lost), 'and')} never reached this test. "
                "Check that the portal's /tools/ address can be reached from the internet.",
                "lost",
            )


def _result(answer: ToolAnswer) -> Row:
    text = answer.result if isinstance(answer.result, str) else to_json(answer.result).decode()
    return {"toolCallId": answer.request.id, "name": answer.request.name, "result" if answer.ok else "error": text}
