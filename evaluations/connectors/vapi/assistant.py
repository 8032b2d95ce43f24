"""The copy of an assistant that one trial talks to.

It is sent whole with each request, and Vapi saves nothing of it. Overrides would not be safe: a chat takes only
their variables, and in a call they do not take away the saved assistant's tools.
"""

from functools import partial
from typing import TYPE_CHECKING, Any, Literal

from evaluations.connectors.base import Brief, TrialLink
from evaluations.connectors.keys import keys_in
from evaluations.connectors.vapi.envelope import TOOL_CALLS, ToolCall, VapiEnvelope
from evaluations.connectors.vapi.tools import beyond_redirection, tools_of, without
from evaluations.sources.shared.arguments import tool_arguments
from evaluations.sources.shared.own_calls import TEST_MARK
from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import Row

if TYPE_CHECKING:
    from evaluations.connectors.hosted.redirecting import RedirectingConnector

Ending = Literal["hang_up", "transfer"]
ENDINGS: dict[str, Ending] = {"endCall": "hang_up", "voicemail": "hang_up", "transferCall": "transfer"}
READ_ONLY = ("id", "orgId", "createdAt", "updatedAt", "latestVersion", "modelDeprecations", "isServerUrlSecretSet")
SERVER = ("server", "serverUrl", "serverUrlSecret")
# Only what a tool needs an answer to, so that nobody's server is sent a test's transcript or its report.
SERVER_MESSAGES = [TOOL_CALLS, "transfer-destination-request", "handoff-destination-request"]
CLIENT_MESSAGES = ["speech-update", "status-update", "transcript", TOOL_CALLS, "user-interrupted"]


class TrialAssistant:
    """Making one raises an `Outage` if the trial could not be held safely."""

    def __init__(self, connector: "RedirectingConnector", brief: Brief, link: TrialLink) -> None:
        self._brief, self._link = brief, link
        self._saved = connector.document
        self._tools = tools_of(self._saved)
        self._named = {tool.name: tool for tool in self._tools}  # tools that have no name can share their kind's
        self.variables = connector.variables(brief, link)
        self._backend = {tool["name"]: tool for tool in brief.tools}
        redirected = connector.redirected_tools(self._backend)
        connector.require_fit(self._backend, redirected)
        self.envelope = VapiEnvelope(redirected, partial(connector.require_among, self._backend))
        self._url = connector.tools_url(link, self.envelope) if redirected else None
        self.request = {"assistant": self._copy(), "assistantOverrides": {"variableValues": self.variables}}

    @property
    def greets(self) -> bool:
        mode = self._saved.get("firstMessageMode") or "assistant-speaks-first"
        return mode.endswith("model-generated-message") or (mode == "assistant-speaks-first" and bool(self.greeting))

    @property
    def greeting(self) -> str:
        """The fixed first message, which can also be the address of a recording."""
        is_fixed = self._saved.get("firstMessageMode") in (None, "assistant-speaks-first")
        return (self._saved.get("firstMessage") or "") if is_fixed else ""

    def setting_of(self, name: str, key: str) -> Any:
        return self._named[name].document.get(key) if name in self._named else None

    def ending_of(self, name: str) -> Ending | None:
        return ENDINGS.get(self._kind_of(name))

    def report_keys(self, call: ToolCall) -> None:
        if self._kind_of(call.name) != "dtmf":
            return
        if keys := keys_in(dig(tool_arguments(call.arguments), "args", "keys")):
            self._link.report.keys_pressed(keys)

    def keypad_entry(self, keys: str) -> Row | None:
        """The message that Vapi makes of a caller's keys. It ignores them unless the assistant has that turned on."""
        if not dig(self._saved, "keypadInputPlan", "enabled"):
            return None
        delimiters = "".join(self._saved["keypadInputPlan"].get("delimiters") or "")
        return {"role": "user", "content": f"User's Keypad Entry: {keys.rstrip(delimiters) or keys}"}

    def _kind_of(self, name: str) -> str:
        """A built-in tool that a setting turns on is called by its kind."""
        return self._named[name].kind if name in self._named else name

    def _copy(self) -> Row:
        copy = without(self._saved, *READ_ONLY, "observabilityPlan")
        copy |= {"serverMessages": SERVER_MESSAGES, "clientMessages": CLIENT_MESSAGES}
        copy["metadata"] = {**(copy.get("metadata") or {}), TEST_MARK: self._link.id}
        if copy.get("model"):
            copy["model"] = self._model(copy["model"])
        if self._has_real_tools():  # those with no address of their own need the assistant's
            return copy
        return without(copy, *SERVER) | ({"server": {"url": f"{self._url}/events"}} if self._url else {})

    def _has_real_tools(self) -> bool:
        kept = (tool for tool in self._tools if tool.name not in self.envelope.redirected)
        return bool(beyond_redirection(self._saved)) or not all(tool.is_harmless for tool in kept)

    def _model(self, model: Row) -> Row:
        """A saved tool that is kept is named by its id, since what Vapi shows of it lacks its secrets."""
        twins, tools, ids = {}, [], []
        for tool in self._tools:
            if tool.name in self.envelope.redirected:
                twins[tool.name] = tool.twin(f"{self._url}/{TOOL_CALLS}", self._backend.get(tool.name, {}))
            elif "id" in tool.document:
                ids.append(tool.document["id"])
            else:
                tools.append(tool.document)
        messages = self._with_the_date(model.get("messages") or [])
        return without(model, "functions") | {"tools": [*twins.values(), *tools], "toolIds": ids, "messages": messages}

    def _with_the_date(self, messages: list[Row]) -> list[Row]:
        """Vapi would tell the model the real date, and "tomorrow" would then be another day than the scenario's."""
        if not (note := self._brief.date_note):
            return messages
        if dig(messages, 0, "role") != "system":
            return [{"role": "system", "content": note}, *messages]
        system, *others = messages
        return [system | {"content": f"{system.get('content') or ''}\n\n{note}"}, *others]
