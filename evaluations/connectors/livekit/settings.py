"""The settings of a LiveKit agent. Only admins choose the agent, so a permission cannot be moved to another one."""

from typing import Annotated

from pydantic import Field

from evaluations.connectors.settings import (
    ADMIN_ONLY,
    ConnectorSettings,
    GreetingSeconds,
    Secret,
    SocketAddress,
    VoiceSettings,
)
from evaluations.connectors.signing import TestSecret
from scenarios_app.spec.base import Label, Name


class LiveKitSettings(ConnectorSettings):
    allow_production_tools: Annotated[bool, ADMIN_ONLY] = Field(
        False,
        title="Let tests use the agent's production tools",
        description="Any tool that the agent does not route to the test then runs for real, and can change real data.",
    )


class ConsoleSettings(LiveKitSettings):
    program: Annotated[Name, ADMIN_ONLY] = Field(
        description="The agent's name in VOICEPROOF_LIVEKIT_AGENTS, which is set where the workers run."
    )


class RoomSettings(LiveKitSettings):
    url: SocketAddress = Field(description="Of the LiveKit server, like wss://example.livekit.cloud")
    key_id: Annotated[Label, ADMIN_ONLY] = Field(title="API key", description="It goes with the API secret.")
    api_secret: Secret = Field(None, title="API secret")
    dispatch_name: Annotated[Label | None, ADMIN_ONLY] = Field(
        None, description="The agent_name that it registers with. Empty means the agent that joins every room."
    )
    test_secret: TestSecret = None


class SpokenSettings(VoiceSettings, LiveKitSettings):
    greeting_seconds: GreetingSeconds = 4


class ConsoleVoiceSettings(SpokenSettings, ConsoleSettings):
    pass


class RoomVoiceSettings(SpokenSettings, RoomSettings):
    pass
