"""What an assistant can act through, and which of those things a test can redirect."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from evaluations.sources.shared.payloads import dig
from scenarios_app.spec.base import Row

# These touch nothing but the call itself and files that Vapi holds.
HARMLESS = ("endCall", "voicemail", "dtmf", "query", "knowledgeBase")
HARMLESS_ACTIONS = ("say", "message.add")
# To the model each of these is one function, so a function of ours can take its place. Any other kind is unsafe.
DESCRIBED = ("function", "apiRequest", "code")
BUILT_IN = (
    "transferCall",
    "sms",
    "slack.message.send",
    "google.calendar.event.create",
    "google.calendar.availability.check",
    "google.sheets.row.append",
    "gohighlevel.calendar.event.create",
    "gohighlevel.calendar.availability.check",
    "gohighlevel.contact.create",
    "gohighlevel.contact.get",
)
# Not the fixed `parameters`, which can hold a key, and are no arguments of the backend's tool.
KEPT_BY_A_TWIN = ("messages", "async", "variableExtractionPlan", "rejectionPlan")
# Where a tool can be named outside the model's own list, as in a skill or a plan for consent.
_NAMES_TOOLS = re.compile(r"(tool|.*Tool)(s|Ids?|Refs)?")
_SCHEMAS_AND_DATA = ("metadata", "schema", "variableValues")


@dataclass(frozen=True)
class VapiTool:
    document: Row

    @property
    def kind(self) -> str:
        return str(self.document.get("type") or "function")

    @property
    def name(self) -> str:
        """As the model calls it. An API request's `function` is only a placeholder."""
        names = [dig(self.document, "function", "name"), self.document.get("name")]
        if self.kind == "apiRequest":
            names.reverse()
        return re.sub(r"[^A-Za-z0-9_-]", "_", str(names[0] or names[1] or self.kind))

    @property
    def is_harmless(self) -> bool:
        return self.kind in HARMLESS and not dig(self.document, "server", "url")

    @property
    def can_be_redirected(self) -> bool:
        return self.kind in (*DESCRIBED, *BUILT_IN) and all(
            dig(each, "type") in ("number", "sip") for each in self._destinations
        )

    def twin(self, url: str, in_backend: Row) -> Row:
        """A function that is the same to the model, but is posted to `url` with none of the team's credentials."""
        twin = {key: self.document[key] for key in KEPT_BY_A_TWIN if key in self.document}
        server: Row = {"url": url}
        if seconds := dig(self.document, "server", "timeoutSeconds") or self.document.get("timeoutSeconds"):
            server["timeoutSeconds"] = seconds
        return twin | {"type": "function", "function": self._function(in_backend), "server": server}

    def _function(self, in_backend: Row) -> Row:
        """Vapi does not publish how it describes its built-in tools, so there the backend's description is used."""
        function = self.document.get("function") or {}
        if self.kind == "apiRequest":
            schema = _arguments(self.document.get("body"))
            function = {"description": self.document.get("description") or "", "parameters": schema}
        elif self.kind in BUILT_IN:
            function = in_backend | {"parameters": _arguments(in_backend.get("parameters"))} | function
        return function | {"name": self.name}

    @property
    def _destinations(self) -> list[Any]:
        return self.document.get("destinations") or []


def tools_of(assistant: Row) -> list[VapiTool]:
    model = assistant.get("model") or {}
    return [VapiTool(tool) for tool in [*(model.get("tools") or ()), *map(_as_a_tool, model.get("functions") or ())]]


def beyond_redirection(assistant: Row) -> list[str]:
    """All that could act for real in a copy of this assistant, in words that its owner would know."""
    model = assistant.get("model") or {}
    found = [tool.name for tool in tools_of(assistant) if not (tool.is_harmless or tool.can_be_redirected)]
    found += [f'version {pin["version"]} of the tool "{pin["toolId"]}"' for pin in model.get("toolRefs") or ()]
    for hook in assistant.get("hooks") or ():
        found += [f"{name} (in the hook on {hook.get('on')})" for name in _actions_of(hook)]
    if model.get("provider") in ("custom-llm", "vapi"):
        found.append("the custom model or workflow, with any tools of its own,")
    if dig(model, "knowledgeBase", "server"):
        found.append("the custom knowledge base")
    if assistant.get("forwardingPhoneNumber") or assistant.get("forwardingPhoneNumbers"):
        found.append("the transfer to the forwarding number")
    rest = without(assistant, "hooks") | {"model": without(model, "tools", "functions", "toolRefs")}
    return [*found, *_tools_elsewhere(rest, "assistant")]


def without(document: Row, *keys: str) -> Row:
    return {key: value for key, value in document.items() if key not in keys}


def _arguments(schema: Row | None) -> Row:
    """With only the keys that Vapi takes for a function."""
    given = {key: value for key, value in (schema or {}).items() if key in ("properties", "required")}
    return {"type": "object", "properties": {}} | given


def _as_a_tool(legacy: Row) -> Row:
    tool = {
        "type": "function",
        "function": {k: legacy[k] for k in ("name", "description", "parameters") if k in legacy},
    }
    if legacy.get("serverUrl"):
        secret = {"secret": legacy["serverUrlSecret"]} if legacy.get("serverUrlSecret") else {}
        tool["server"] = {"url": legacy["serverUrl"], **secret}
    return tool | {key: legacy[key] for key in ("async", "server") if key in legacy}


def _actions_of(hook: Row) -> Iterator[str]:
    for action in hook.get("do") or ():
        if action.get("toolId"):
            yield f'the tool "{action["toolId"]}"'
        elif action.get("type") not in HARMLESS_ACTIONS:
            tool = VapiTool(action.get("tool") or action)
            if not tool.is_harmless:
                yield tool.name


def _tools_elsewhere(part: Any, place: str) -> Iterator[str]:
    if isinstance(part, list):
        for each in part:
            yield from _tools_elsewhere(each, place)
    elif isinstance(part, dict):
        for key, value in without(part, *_SCHEMAS_AND_DATA).items():
            if not _NAMES_TOOLS.fullmatch(key):
                yield from _tools_elsewhere(value, f"{place}.{key}")
            elif value and not (isinstance(value, dict) and VapiTool(value).is_harmless):
                yield f"what is in {place}.{key}"
