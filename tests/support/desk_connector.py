"""A connector from another package, with a setting of each kind."""

from typing import Annotated, Literal

from pydantic import Field

from evaluations.connectors.base import AgentReply, TextConnector, TextSession
from evaluations.connectors.settings import ADMIN_ONLY, ConnectorSettings, Secret


class DeskSettings(ConnectorSettings):
    region: Annotated[Literal["eu", "us"], ADMIN_ONLY] = "eu"
    key: Secret = None
    pin: Secret = None
    opening: str = Field(title="Opening words", description="Said before anything else.")
    voice: int = 1  # another connector's setting of this name is text
    is_polite: bool = True
    topics: list[str] = []

    @property
    def address(self):
        return f"desk:{self.region}"


class DeskSession(TextSession):
    def __init__(self, settings):
        self.settings = settings

    def hear(self, text):
        pass

    def learn(self, answers):
        pass

    async def reply(self, on_text):
        return AgentReply(f"{self.settings.opening} I hold {self.settings.key} and {self.settings.pin}.")


class DeskConnector(TextConnector):
    label = "The front desk"
    settings_class = DeskSettings

    def open(self, brief, link):
        return DeskSession(self.settings)
