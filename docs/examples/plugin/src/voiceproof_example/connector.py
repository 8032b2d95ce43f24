"""Talks to an agent on Acme, which takes one line of the caller's at a time and runs no tools of ours."""

from collections.abc import Callable

from pydantic import Field

from voiceproof.plugins import (
    AgentReply,
    Brief,
    ConnectorSettings,
    HttpAddress,
    Outage,
    Secret,
    TextConnector,
    TextSession,
    ToolAnswer,
    TrialLink,
)


class AcmeSettings(ConnectorSettings):
    url: HttpAddress = Field(title="Address")
    key: Secret = None
    flow: str = Field("main", title="Acme flow", description="The flow that takes the call.")


class AcmeConnector(TextConnector):
    label = "An agent on Acme"
    settings_class = AcmeSettings
    settings: AcmeSettings

    def open(self, brief: Brief, link: TrialLink) -> TextSession:
        return AcmeSession(self, link.id)

    def may_repeat(self, error: Outage) -> bool:
        """Acme remembers the conversation, so a line that it may have heard is not sent twice."""
        return False


class AcmeSession(TextSession):
    def __init__(self, connector: AcmeConnector, conversation: str) -> None:
        self.connector = connector
        self.conversation = conversation
        self.heard = ""

    def hear(self, text: str) -> None:
        self.heard = text

    def learn(self, answers: list[ToolAnswer]) -> None:
        """No reply asks for a tool, so there is nothing to learn."""

    async def reply(self, on_text: Callable[[str], None]) -> AgentReply:
        settings = self.connector.settings
        request = {"conversation": self.conversation, "flow": settings.flow, "words": self.heard}
        answer = await self.connector.http.json(settings.url, request, settings.key, settings.timeout_seconds)
        if not isinstance(answer, dict) or not isinstance(answer.get("words"), str):
            raise Outage('Acme\'s answer has no "words".', "lost")
        return AgentReply(answer["words"])
