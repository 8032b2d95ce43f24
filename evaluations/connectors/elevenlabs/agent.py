"""The parts of an ElevenLabs agent's document that decide how it can be tested."""

from typing import Any

from pydantic import AliasPath, Field

from evaluations.sources.shared.payloads import Payload, dig
from scenarios_app.spec.base import Row

DEFAULT_FORMAT = "pcm_16000"
CUSTOM_LLM = "custom-llm"
HANG_UP_TOOLS = ("end_call", "voicemail_detection")
TRANSFER, KEYPAD = "transfer_to_number", "play_keypad_touch_tone"


def _at(*path: str, default: Any) -> Any:
    return Field(default, validation_alias=AliasPath(*path))


class Tool(Payload):
    id: str
    tool_config: Row

    @property
    def name(self) -> str:
        return str(self.tool_config.get("name") or self.id)

    @property
    def kind(self) -> str:
        return str(self.tool_config.get("type"))


class Prompt(Payload):
    """The models and tools that go with a prompt. `tools` repeats those that are named by id, and the built-in ones."""

    llm: str | None = None
    backup_llms: list[str] | None = _at("backup_llm_config", "order", default=None)
    tool_ids: list[str] = []
    tools: list[Row] = []
    built_in_tools: dict[str, Row | None] = {}
    mcp_server_ids: list[str] = []
    native_mcp_server_ids: list[str] = []

    @property
    def inline_tools(self) -> list[Row]:
        built_in = [{"type": "system", "name": name, **tool} for name, tool in self.built_in_tools.items() if tool]
        return [*self.tools, *built_in]

    @property
    def uses_custom_llm(self) -> bool:
        """A `custom_llm` definition can stay in the document after another model is chosen, so it proves nothing."""
        return CUSTOM_LLM in (self.llm, *(self.backup_llms or ()))


class Behaviour(Payload):
    """The `agent` part of a configuration: the agent's own, a workflow node's or a language's."""

    first_message: str = ""
    prompt: Prompt = Field(default_factory=Prompt)
    subagent_config: Row = {}
    dynamic_variables: Row = {}


class ToolStep(Payload):
    tool_id: str


class Node(Payload):
    type: str = ""
    label: str = ""
    additional_tool_ids: list[str] = []
    tools: list[ToolStep] = []
    behaviour: Behaviour | None = _at("conversation_config", "agent", default=None)


class Language(Payload):
    behaviour: Behaviour | None = _at("overrides", "agent", default=None)


class Procedure(Payload):
    referenced_tool_ids: list[str] = []


class Line(Payload):
    """`client_events` are those that its socket sends. None means ElevenLabs' usual ones."""

    text_only: bool = False
    client_events: list[str] | None = None
    max_duration_seconds: float = 600


class Config(Payload):
    agent: Behaviour = Field(default_factory=Behaviour)
    conversation: Line = Field(default_factory=Line)
    language_presets: dict[str, Language] = {}
    hears: str | None = _at("asr", "user_input_audio_format", default=None)
    speaks: str | None = _at("tts", "agent_output_audio_format", default=None)
    silence_limit: float | None = _at("turn", "silence_end_call_timeout", default=None)


class Agent(Payload):
    """`tools` is ours: the documents of the tools that the rest names by id."""

    version_id: str | None = None
    conversation_config: Config
    platform_settings: Row = {}
    nodes: dict[str, Node] = _at("workflow", "nodes", default={})
    procedures: dict[str, Procedure] = {}
    tools: list[Tool] = []

    @property
    def main(self) -> Behaviour:
        return self.conversation_config.agent

    @property
    def line(self) -> Line:
        return self.conversation_config.conversation

    @property
    def behaviours(self) -> list[Behaviour]:
        """Its own comes first."""
        parts: list[Node | Language] = [*self.nodes.values(), *self.conversation_config.language_presets.values()]
        return [self.main, *(part.behaviour for part in parts if part.behaviour)]

    @property
    def inline_tools(self) -> list[Row]:
        return [tool for behaviour in self.behaviours for tool in behaviour.prompt.inline_tools]

    @property
    def fixed_tool_ids(self) -> list[str]:
        """Those that are named anywhere but in its own list, which is the only one that a session can replace."""
        ids = [each for behaviour in self.behaviours[1:] for each in behaviour.prompt.tool_ids]
        for node in self.nodes.values():
            ids += [*node.additional_tool_ids, *(step.tool_id for step in node.tools)]
        for procedure in self.procedures.values():
            ids += procedure.referenced_tool_ids
        return ids + [each for tool in self.inline_tools if (each := dig(tool, "params", "follow_up_tool_id"))]

    @property
    def tool_ids(self) -> list[str]:
        return list(dict.fromkeys([*self.main.prompt.tool_ids, *self.fixed_tool_ids]))

    @property
    def default_variables(self) -> Row:
        """ElevenLabs refuses a call that lacks a variable, even one that has a placeholder."""
        defaults: Row = {}
        for variables in (
            *(tool.tool_config.get("dynamic_variables") for tool in self.tools),
            self.main.dynamic_variables,
        ):
            defaults |= dig(variables, "dynamic_variable_placeholders") or {}
        return defaults

    @property
    def can_hang_up(self) -> bool:
        has_tool = any(kind_of(tool) in HANG_UP_TOOLS for tool in self.inline_tools)
        has_end = any(node.type == "end" for node in self.nodes.values())
        return has_tool or has_end or (self.conversation_config.silence_limit or 0) > 0

    def allows(self, *setting: str) -> bool:
        """May a session override this setting?"""
        return dig(self.platform_settings, "overrides", "conversation_config_override", *setting) is True

    def sends(self, event: str) -> bool:
        usual = ("audio", "interruption", "agent_response")
        return event in (usual if self.line.client_events is None else self.line.client_events)


def kind_of(tool: Row) -> str:
    """Its type, or for a built-in tool, which one it is."""
    if tool.get("type") == "system":
        return str(dig(tool, "params", "system_tool_type") or tool.get("name"))
    return str(tool.get("type"))
