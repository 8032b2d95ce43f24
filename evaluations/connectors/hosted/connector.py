"""The base of a hosted platform's connectors."""

from abc import ABC, abstractmethod
from contextlib import AsyncExitStack
from typing import TYPE_CHECKING, ClassVar

from evaluations.connectors.base import Brief, Connector, OwnTools, TrialLink
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.production_tools import refusal
from evaluations.net.outage import Outage
from evaluations.sources.shared.own_calls import TEST_MARK
from scenarios_app.spec.base import Row
from scenarios_app.spec.wording import listed

if TYPE_CHECKING:
    from evaluations.connectors.hosted.client import PlatformClient
    from evaluations.net.outbound import Http


class HostedConnector(Connector, ABC):
    """A subclass also derives from `TextConnector` or `VoiceConnector`, which it lists after this."""

    client_class: ClassVar[type["PlatformClient"]]
    settings_class: ClassVar[type[HostedSettings]]
    slow_imports: ClassVar[tuple[str, ...]] = ("evaluations.connectors.hosted.transport",)
    own_tools: OwnTools = "recorded"

    settings: HostedSettings
    client: "PlatformClient"
    document: Row  # the agent, as the platform had it when the trials began

    def __init__(self, settings: HostedSettings) -> None:
        super().__init__(settings)
        # Whatever is created on the platform has its removal pushed here. The client is closed after all of them.
        self.removals = AsyncExitStack()

    @abstractmethod
    def production_tools(self) -> list[str]:
        """The names of the tools in `document` that would run for real, since a session cannot redirect them.

        A tool of an unknown kind is one of them, and so is a hand-over to a person or to another agent.
        """

    async def start(self, http: "Http") -> None:
        await super().start(http)
        if not self.key:
            raise Outage(f"This agent has no key for {self.client_class.label}. An admin can enter one.", "setup")
        self.client = await self.removals.enter_async_context(self.client_class(self.address, self.key))
        self.document = await self.read_agent()
        self.refuse_production_tools(self.production_tools())

    async def read_agent(self) -> Row:
        return await self.client.agent(self.settings.agent_id)

    async def close(self) -> None:
        await self.removals.aclose()

    def advice(self) -> str:
        """What the owner of an agent with production tools should know about this platform."""
        return ""

    def refuse_production_tools(self, names: list[str]) -> None:
        """Unless an admin has allowed them."""
        if names and not self.settings.allow_production_tools:
            tools = listed(sorted(set(names)), "and")
            danger = f"No call was made, because {self.client_class.label} would run {tools} for real. {self.advice()}"
            raise refusal(danger.strip(), f"Change the agent on {self.client_class.label}")

    def variables(self, brief: Brief, link: TrialLink) -> Row:
        """The call's variables on the platform: the scenario's context, and the mark of a test call."""
        return {**brief.context, TEST_MARK: link.id}
