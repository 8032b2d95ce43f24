"""The messages of an ElevenLabs conversation that we act on."""

from typing import Any, Literal

from pydantic import AliasChoices, Field

from evaluations.connectors.base import ToolRequest
from evaluations.connectors.elevenlabs.agent import DEFAULT_FORMAT, HANG_UP_TOOLS, TRANSFER
from evaluations.sources.shared.payloads import Payload


class Began(Payload):
    conversation_id: str
    user_input_audio_format: str = DEFAULT_FORMAT
    agent_output_audio_format: str = DEFAULT_FORMAT


class Numbered(Payload):
    """All that the agent does in one turn has the same number."""

    event_id: int = 0


class Audio(Numbered):
    audio_base_64: str = ""


class Words(Numbered):
    agent_response: str = ""


class Part(Payload):
    text: str = ""


class ToolCall(Payload):
    tool_call_id: str
    tool_name: str
    parameters: Any = {}
    expects_response: bool = True

    @property
    def request(self) -> ToolRequest:
        return ToolRequest(self.tool_call_id, self.tool_name, self.parameters)


class OwnTool(Payload):
    """One that ElevenLabs runs."""

    tool_call_id: str = ""
    tool_name: str = ""
    tool_type: str = ""
    is_error: bool = False
    is_called: bool = True
    full_tool_result: str = ""


class Event(Payload):
    type: str
    began: Began | None = Field(None, validation_alias="conversation_initiation_metadata_event")
    ping: Numbered | None = Field(None, validation_alias="ping_event")
    audio: Audio | None = Field(None, validation_alias="audio_event")
    interruption: Numbered | None = Field(None, validation_alias="interruption_event")
    words: Words | None = Field(None, validation_alias="agent_response_event")
    part: Part | None = Field(None, validation_alias="text_response_part")
    tool_call: ToolCall | None = Field(None, validation_alias="client_tool_call")
    tool_began: OwnTool | None = Field(None, validation_alias="agent_tool_request")
    tool_ended: OwnTool | None = Field(
        None, validation_alias=AliasChoices("agent_tool_response", "agent_tool_response_full_payload")
    )

    @property
    def ending(self) -> Literal["hang_up", "transfer"] | None:
        tool = self.tool_ended
        if not tool or tool.is_error or not tool.is_called or tool.tool_type != "system":
            return None
        if tool.tool_name == TRANSFER:
            return "transfer"
        return "hang_up" if tool.tool_name in HANG_UP_TOOLS else None

    @property
    def lacks_its_content(self) -> bool:
        """It should hold words or a tool call, and we cannot find them."""
        content = {"audio": self.audio, "agent_response": self.words, "client_tool_call": self.tool_call}
        return self.type in content and content[self.type] is None
