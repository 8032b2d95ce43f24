"""The settings of a LiveKit agent."""

from typing import Annotated

from pydantic import Field

from evaluations.connectors.production_tools import ProductionToolsSettings, RoutedToolsSettings
from evaluations.connectors.settings import ADMIN_ONLY, FEW_CALLS, GreetingSeconds, Secret, SocketAddress, VoiceSettings
from evaluations.connectors.signing import TestSecret
from scenarios_app.spec.base import Label, Name


class ConsoleSettings(ProductionToolsSettings):
    usual_trials_at_once = 4  # each is a process of its own

    program: Annotated[Name, ADMIN_ONLY] = Field(
        description="The agent's name in VOICEPROOF_LIVEKIT_AGENTS, which is set where the workers run."
    )

    @property
    def identity(self) -> tuple[str | None, ...]:
        return (self.program,)


class RoomSettings(RoutedToolsSettings):
    usual_trials_at_once = FEW_CALLS

    url: SocketAddress = Field(description="Of the LiveKit server, like wss://example.livekit.cloud")
    key_id: Annotated[Label, ADMIN_ONLY] = Field(title="API key", description="It goes with the API secret.")
    api_secret: Secret = Field(None, title="API secret")
    dispatch_name: Annotated[Label | None, ADMIN_ONLY] = Field(
        None, description="The agent_name that it registers with. Empty means the agent that joins every room."
    )
    test_secret: TestSecret = None

    @property
    def identity(self) -> tuple[str | None, ...]:
        return self.url, self.dispatch_name


class SpokenSettings(VoiceSettings, ProductionToolsSettings):
    greeting_seconds: GreetingSeconds = 4


class ConsoleVoiceSettings(SpokenSettings, ConsoleSettings):
    pass


class RoomVoiceSettings(SpokenSettings, RoomSettings):
    pass
