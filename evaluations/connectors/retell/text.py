"""An agent in text, through Retell's playground, which keeps nothing and is sent the whole conversation each time."""

from collections.abc import Callable
from decimal import Decimal

from evaluations.connectors.base import AgentReply, Brief, TextSession, ToolAnswer, TrialLink
from evaluations.connectors.hosted.client import segment
from evaluations.connectors.hosted.deliveries import UNAWAITED_TOOL_SECONDS
from evaluations.connectors.hosted.redirecting import RedirectingTextConnector
from evaluations.connectors.hosted.replies import understood
from evaluations.connectors.keys import keys_in
from evaluations.connectors.retell import document
from evaluations.connectors.retell.client import LABEL
from evaluations.connectors.retell.connector import RetellConnector
from evaluations.connectors.retell.tools import TRANSFER
from evaluations.net.outage import NotUnderstood, Outage
from evaluations.sources.shared.arguments import decoded_result, tool_arguments
from evaluations.sources.shared.outcomes import outcome
from evaluations.sources.shared.payloads import Payload, dig
from scenarios_app.spec.base import Row

CALL, RESULT = "tool_call_invocation", "tool_call_result"
NOT_THE_AGENTS = ("user", "node_transition", "state_transition", "injected", "sms")
TRANSFERRED = {"input_match_rule": {"type": "any"}, "output": '{"success": true}', "result": True}


class _Message(Payload):
    role: str
    content: str = ""
    tool_call_id: str = ""
    name: str = ""
    arguments: str = ""
    successful: bool | None = None


class _Completion(Payload):
    messages: list[_Message]
    call_ended: bool = False
    current_state: str | None = None
    current_node_id: str | None = None
    dynamic_variables: Row = {}


class RetellTextSession(TextSession):
    def __init__(self, connector: "RetellTextConnector", brief: Brief, link: TrialLink) -> None:
        self._connector, self._brief, self._link, self._report = connector, brief, link, link.report
        self._history: list[Row] = []
        self._place: Row = {}
        self._calls: dict[str, _Message] = {}
        self._is_due = False

    async def connect(self) -> None:
        self._agent = await self._connector.agent_for(self._brief, self._link)
        self._variables: Row = self._agent.variables
        self._date_note = self._brief.date_note
        self.greets = document.greets(self._agent.document)

    def speak_first(self) -> None:
        """An agent that begins by itself does so when it is sent an empty conversation."""
        self._is_due = True
        if not self.greets:
            super().speak_first()

    def hear(self, text: str) -> None:
        if self._date_note:
            self._history.append({"role": "injected", "content": self._date_note})
        self._history.append({"role": "user", "content": text})
        self._is_due, self._date_note = True, ""

    def hear_keys(self, keys: str) -> None:
        if document.takes_keys(self._agent.document):
            super().hear_keys(keys)

    def learn(self, answers: list[ToolAnswer]) -> None:
        """Retell has the tools run before it replies."""

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        if not self._is_due:
            return AgentReply(cost_usd=Decimal(0))
        envelope = self._agent.envelope
        run_before = len(envelope.run)
        completion = await self._complete()
        messages = completion.messages
        self._calls |= {message.tool_call_id: message for message in messages if message.role == CALL}
        made = [call.name for call in self._calls.values()]
        unanswered = _ids(messages, CALL) - _ids(messages, RESULT)
        await envelope.deliveries.require(made, UNAWAITED_TOOL_SECONDS if unanswered else 0)
        last_words = self._report_in_order(messages, self._our_ids(messages, run_before))
        return AgentReply(last_words, envelope.still_to_run(made), hangs_up=completion.call_ended)

    async def _complete(self) -> _Completion:
        settings = self._connector.settings
        request = {"messages": self._history, "dynamic_variables": self._variables, **self._place}
        if mocked := self._agent.tools.mocked:
            request["tool_mocks"] = [{"tool_name": name, **TRANSFERRED} for name in sorted(mocked)]
        reply = await self._connector.client.request_once(
            "POST",
            f"/agent-playground-completion/{segment(settings.agent_id)}",
            request,
            {"version": self._agent.document["version"]},
            seconds=settings.timeout_seconds,
        )
        completion = understood(LABEL, _Completion, reply)
        if not (self._history or completion.messages):
            raise Outage("Retell's playground did not give the agent's first message.", "lost")
        self._history += reply["messages"]
        self._variables = self._variables | completion.dynamic_variables | self._agent.addresses
        self._place, self._is_due = self._place_after(completion) or self._place, False
        return completion

    def _place_after(self, completion: _Completion) -> Row:
        node = completion.current_node_id
        component = document.component_with(self._agent.document, node) if node else None
        place = {"current_state": completion.current_state, "current_node_id": node, "component_id": component}
        return {key: value for key, value in place.items() if value}

    def _our_ids(self, messages: list[_Message], run_before: int) -> dict[str, str]:
        """Our id of each call that the backend ran, by Retell's, which its posts do not carry."""
        unmatched, ids = self._agent.envelope.run[run_before:], {}
        for call in (message for message in messages if message.role == CALL):
            if request := next((each for each in unmatched if each.name == call.name), None):
                unmatched.remove(request)
                ids[call.tool_call_id] = request.id
        return ids

    def _report_in_order(self, messages: list[_Message], awaited: dict[str, str]) -> str:
        """The backend's tools are in the record already, and what came before one's result is put before it.

        Returns the words that came after all of the turn's tools.
        """
        last_tool = max((n for n, message in enumerate(messages) if message.tool_call_id), default=-1)
        last_words = []
        for n, message in enumerate(messages):
            if message.role == RESULT:
                awaited.pop(message.tool_call_id, None)
            if message.role == "agent" and n > last_tool and not awaited:
                last_words.append(message.content)
                continue
            with self._report.before(next(iter(awaited.values()), None)):
                self._report_one(message)
        return "\n".join(filter(None, last_words))

    def _report_one(self, message: _Message) -> None:
        if message.role == "agent":
            self._report.said(message.content)
        elif message.role == CALL:
            self._report_call(message)
        elif message.role == RESULT:
            self._report_result(message)
        elif message.role not in NOT_THE_AGENTS:
            raise NotUnderstood(LABEL, f'a message of the kind "{message.role}"')

    def _report_call(self, call: _Message) -> None:
        if call.name in self._agent.envelope.redirected:
            return
        self._report.tool_called(call.tool_call_id, call.name, call.arguments)
        if call.name in self._agent.tools.named("press_digit"):
            arguments = dig(tool_arguments(call.arguments), "args") or {}
            if keys := "".join(map(keys_in, arguments.values())):
                self._report.keys_pressed(keys)

    def _report_result(self, message: _Message) -> None:
        if not (call := self._calls.get(message.tool_call_id)):
            raise NotUnderstood(LABEL, "the result of a tool call that it never showed")
        result = decoded_result(message.content)
        self._report.tool_returned(call.tool_call_id, outcome(call.name, result, message.successful), result)
        if call.name in self._agent.tools.named(TRANSFER, "agent_swap") and message.successful is not False:
            self._report.call_ended("transfer")


def _ids(messages: list[_Message], role: str) -> set[str]:
    return {message.tool_call_id for message in messages if message.role == role}


class RetellTextConnector(RetellConnector, RedirectingTextConnector):
    label = "An agent on Retell, in text"

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return RetellTextSession(self, brief, link)
