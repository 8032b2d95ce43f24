"""The agent file: what is under test, and how to reach it."""

import json
from typing import Any

from pydantic import ConfigDict, GetJsonSchemaHandler, TypeAdapter, field_validator, model_validator
from pydantic_core import CoreSchema

from evaluations.connectors.catalogue import CONNECTORS, find_connector, require_connector
from evaluations.connectors.settings import KEY, ConnectorSettings
from scenarios_app.spec.base import (
    PROBLEMS_SOUGHT,
    BadInput,
    Label,
    Name,
    Problem,
    Row,
    Spec,
    faults,
    parse,
    suggestion,
)

# A version's digest depends on the order of its keys, so this never changes. Other keys follow by the alphabet.
KEY_ORDER = (
    *("name", "connector", "url", "model", "prompt", "backend", "stream", "max_tokens", "timeout_seconds", "voice"),
    *("tool_model", "turn_detection", "thinking_level", "tool_behavior", "usd_per_minute", "greeting_seconds"),
    "parameters",
)


class AgentSpec(Spec):
    """Beside these three keys stand the settings of the agent's connector."""

    model_config = ConfigDict(extra="allow")

    name: Label
    connector: str = ""  # none for an agent whose production calls are graded, but which is not played
    backend: Name | None = None

    @classmethod
    def from_stored(cls, document: str) -> "AgentSpec":
        """It was checked when it was saved, and must open even if its plug-in has since changed or gone."""
        return cls.model_construct(**json.loads(document))

    def document(self) -> Row:
        document = super().document()
        first = {key: document.pop(key) for key in KEY_ORDER if key in document}
        return first | dict(sorted(document.items()))

    @property
    def written(self) -> Row:
        """The settings as the document has them, which leaves out defaults."""
        return self.model_extra or {}

    @property
    def settings(self) -> ConnectorSettings:
        """As the connector's own model, without secrets."""
        model = require_connector(self.connector).settings_class
        return parse(model, {key: value for key, value in self.written.items() if key in model.model_fields})

    def require_playable(self) -> None:
        """Raise `BadInput` if there is no connector, its plug-in is missing, or that refuses these settings."""
        _ = self.settings

    @property
    def url(self) -> str | None:
        return self.written.get("url")

    @property
    def model(self) -> str | None:
        return self.written.get("model")

    @property
    def prompt(self) -> str:
        return str(self.written.get("prompt", ""))

    @property
    def has_voice(self) -> bool:
        connector = find_connector(self.connector)
        return bool(connector and connector.has_voice)

    @property
    def played_prompt(self) -> str:
        """Empty for a connector that sends none, even if the file keeps one for another."""
        connector = find_connector(self.connector)
        return self.prompt if connector and "prompt" in connector.settings_class.model_fields else ""

    @property
    def has_own_tools(self) -> bool:
        """Could it use a tool with no backend of ours?"""
        connector = find_connector(self.connector)
        return not connector or connector.own_tools != "none"

    @property
    def address(self) -> str:
        try:
            return self.settings.address
        except BadInput:
            return self.url or ""

    @property
    def audience(self) -> str:
        """Who may be sent this agent's key."""
        return self._audience_of(KEY)

    def secret_audiences(self) -> dict[str, str]:
        """What each of the connector's secrets is stored under, by its name."""
        connector = find_connector(self.connector)
        names = connector.settings_class.secret_names() if connector else []
        return {name: self.audience if name == KEY else f"{self._audience_of(name)} {name}" for name in names}

    def _audience_of(self, secret: str) -> str:
        try:
            return self.settings.audience_of(secret) or self.connector
        except BadInput:
            return self.connector

    def admin_only_settings(self) -> Row:
        """Where the plug-in is missing, any of them could be one."""
        connector = find_connector(self.connector)
        if self.connector and not connector:
            return self.written
        names = connector.settings_class.admin_only_names() if connector else []
        return {key: value for key, value in self.written.items() if key == "url" or key in names}

    @field_validator("connector")
    @classmethod
    def _known(cls, connector: str) -> str:
        if connector and connector not in CONNECTORS:
            raise ValueError(f'"{connector}" is not a connector. {suggestion(connector, CONNECTORS)}')
        return connector

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, data: Any) -> Any:
        """This takes the place of the base's check, since the connector decides which keys are known."""
        if not isinstance(data, dict):
            return data
        common = {key: value for key, value in data.items() if key in cls.model_fields}
        given = {key: value for key, value in data.items() if key not in cls.model_fields}
        connector = data.get("connector", "")
        if not isinstance(connector, str) or (connector and connector not in CONNECTORS):
            return common  # the field's own check says what is wrong
        try:
            model = CONNECTORS[connector].settings_class if connector else ConnectorSettings
            return common | _checked_settings(model, given)
        except BadInput as error:
            raise faults(*error.problems) from None

    @classmethod
    def __get_pydantic_json_schema__(cls, core_schema: CoreSchema, handler: GetJsonSchemaHandler) -> Row:
        """With the keys of every connector, so that an editor can complete them."""
        reference = handler(core_schema)
        schema = handler.resolve_ref_schema(reference)
        schema["properties"]["connector"]["enum"] = ["", *CONNECTORS]
        choices: dict[str, list[Row]] = {}
        for connector in CONNECTORS.values():
            model = connector.settings_class
            own = handler.resolve_ref_schema(handler(TypeAdapter(model).core_schema))
            for key, described in own["properties"].items():
                if key not in model.secret_names() and described not in choices.setdefault(key, []):
                    choices[key].append(described)
        schema["properties"] |= {key: each[0] if len(each) == 1 else {"anyOf": each} for key, each in choices.items()}
        schema["additionalProperties"] = False
        return reference


def _checked_settings(model: type[ConnectorSettings], given: Row) -> Row:
    """`given` in its shortest form, or `BadInput` with all that is wrong in it."""
    checked: Row = {}
    problems: list[Problem] = []
    for key in [key for key in given if key not in model.model_fields][:PROBLEMS_SOUGHT]:
        try:
            checked |= _unused_setting(model, key, given[key])
        except BadInput as error:
            problems += error.problems
    for name in model.secret_names():
        if name in given:
            problems.append(Problem((name,), "A secret is never written among an agent's settings."))
    required = [name for name, field in model.model_fields.items() if field.is_required()]
    missing = [(name,) for name in required if given.get(name) is None]
    problems += [Problem(path, "This kind of agent needs this.") for path in missing]
    try:
        checked |= parse(model, {key: value for key, value in given.items() if key in model.model_fields}).document()
    except BadInput as error:
        problems += [problem for problem in error.problems if problem.path not in missing]
    if problems:
        raise BadInput(problems)
    return checked


def _unused_setting(model: type[ConnectorSettings], key: str, value: Any) -> Row:
    """A setting of another of our connectors is checked and kept, so that one file can be tried with several."""
    ours = [CONNECTORS[name].settings_class for name in CONNECTORS.ours]
    owners = [each for each in ours if key in each.model_fields and key not in each.secret_names()]
    if not owners:
        known = {*AgentSpec.model_fields, *model.model_fields} - set(model.secret_names())
        raise BadInput([Problem((key,), f"Unknown key. {suggestion(str(key), known)}")])
    refusals = []
    for owner in owners:
        try:
            return owner.checked_alone(key, value)
        except BadInput as error:
            refusals.append(error)
    raise refusals[0]
