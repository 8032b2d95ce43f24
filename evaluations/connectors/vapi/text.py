"""An assistant in text, through Vapi's chats."""

from collections.abc import Callable
from decimal import Decimal
from typing import Any

from pydantic import Field

from evaluations.connectors import variables
from evaluations.connectors.base import AgentReply, Brief, TextSession, ToolAnswer, TrialLink
from evaluations.connectors.hosted.deliveries import UNAWAITED_TOOL_SECONDS
from evaluations.connectors.hosted.redirecting import RedirectingTextConnector
from evaluations.connectors.hosted.replies import understood
from evaluations.connectors.vapi.assistant import TrialAssistant
from evaluations.connectors.vapi.client import LABEL
from evaluations.connectors.vapi.connector import VapiConnector
from evaluations.connectors.vapi.envelope import ToolCall
from evaluations.net.outage import NotUnderstood
from evaluations.sources.shared.arguments import decoded_result
from evaluations.sources.shared.outcomes import outcome
from evaluations.sources.shared.payloads import Payload
from scenarios_app.spec.base import Row


class _Message(Payload):
    role: str
    content: Any = ""
    refusal: str = ""
    tool_calls: list[ToolCall] = []
    tool_call_id: str = ""

    @property
    def words(self) -> str:
        if self.role in ("tool", "system", "developer", "user"):
            return ""
        if self.role != "assistant" or not isinstance(self.content, str):
            raise NotUnderstood("Vapi", f'a message from "{self.role}" that is not plain words of the assistant')
        return self.content or self.refusal


class _Chat(Payload):
    id: str
    output: list[_Message]
    cost: Decimal | None = Field(None, ge=0)


class VapiTextSession(TextSession):
    def __init__(self, connector: "VapiTextConnector", brief: Brief, link: TrialLink) -> None:
        self._connector, self._report = connector, link.report
        self._assistant = TrialAssistant(connector, brief, link)
        self.greets = self._assistant.greets
        self._unsent: list[Row] = []
        self._previous: Row = {}
        self._greeting = ""
        self._calls: dict[str, ToolCall] = {}

    def speak_first(self) -> None:
        """A chat leaves out the first message, so it is said here, and Vapi is told of it with the next line."""
        greeting = self._assistant.greeting
        if not greeting or greeting.startswith(("https://", "http://")):
            super().speak_first()
            return
        self._greeting = variables.filled(greeting, self._assistant.variables)
        self._unsent.append({"role": "assistant", "content": self._greeting})

    def hear(self, text: str) -> None:
        self._unsent.append({"role": "user", "content": text})

    def hear_keys(self, keys: str) -> None:
        if entry := self._assistant.keypad_entry(keys):
            self._unsent.append(entry)

    def learn(self, answers: list[ToolAnswer]) -> None:
        """Vapi has the tools run before it replies."""

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        if not any(message["role"] == "user" for message in self._unsent):
            greeting, self._greeting = self._greeting, ""
            return AgentReply(greeting, cost_usd=Decimal(0))
        request = {**self._assistant.request, **self._previous, "input": self._unsent}
        seconds = self._connector.settings.timeout_seconds
        reply = await self._connector.client.request_once("POST", "/chat", request, seconds=seconds)
        chat = understood(LABEL, _Chat, reply)
        self._connector.leftovers.add("/chat", chat.id)
        self._previous, self._unsent = {"previousChatId": chat.id}, []
        calls = [call for message in chat.output for call in message.tool_calls]
        await self._await_tools(calls)
        last_tool = max((n for n, each in enumerate(chat.output) if each.tool_calls or each.tool_call_id), default=-1)
        self._report_in_order(chat.output[: last_tool + 1])
        last_words = "\n".join(filter(None, (message.words for message in chat.output[last_tool + 1 :])))
        self._report_any_ending(calls, talked_on=bool(last_words))
        return AgentReply(last_words, cost_usd=chat.cost)

    async def _await_tools(self, calls: list[ToolCall]) -> None:
        """Vapi does not wait for a tool that is `async`, so its call may still be on its way."""
        self._calls |= {call.id: call for call in calls}
        is_unawaited = any(self._assistant.setting_of(call.name, "async") for call in calls)
        names = [call.name for call in self._calls.values()]
        await self._assistant.envelope.deliveries.require(names, UNAWAITED_TOOL_SECONDS if is_unawaited else 0)

    def _report_in_order(self, messages: list[_Message]) -> None:
        """The backend's tools are in the record already, and all else takes its place among them."""
        redirected = self._assistant.envelope.redirected
        ours = [call.id for message in messages for call in message.tool_calls if call.name in redirected]
        for message in messages:
            with self._report.before(ours[0] if ours else None):
                self._report.said(message.words)
                self._report_result(message)
                for call in message.tool_calls:
                    if call.name in redirected:
                        ours.pop(0)
                    else:
                        self._report.tool_called(call.id, call.name, call.arguments)
                        self._assistant.report_keys(call)

    def _report_any_ending(self, calls: list[ToolCall], *, talked_on: bool) -> None:
        """The backend says whether a redirected tool ends the call. A tool's rejection plan can turn it down."""
        for call in calls:
            was_turned_down = talked_on and self._assistant.setting_of(call.name, "rejectionPlan")
            ending = self._assistant.ending_of(call.name)
            if ending and not was_turned_down and call.name not in self._assistant.envelope.redirected:
                self._report.call_ended(ending)

    def _report_result(self, message: _Message) -> None:
        if call := self._calls.get(message.tool_call_id):
            result = decoded_result(message.content)
            self._report.tool_returned(call.id, outcome(call.name, result), result)


class VapiTextConnector(VapiConnector, RedirectingTextConnector):
    label = "An assistant on Vapi, in text"

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return VapiTextSession(self, brief, link)
