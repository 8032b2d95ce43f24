"""The base for a platform that posts an agent's redirected tools to the trial's address."""

from abc import ABC, abstractmethod
from collections.abc import Collection, Iterable
from typing import TYPE_CHECKING
from urllib.parse import urlsplit

from evaluations.connectors.base import OwnTools, TextConnector, ToolEnvelope, TrialLink
from evaluations.connectors.hosted.connector import HostedConnector
from evaluations.connectors.hosted.leftovers import Leftovers
from evaluations.connectors.production_tools import refusal
from evaluations.net.outage import NOT_TAKEN, Outage
from scenarios_app.spec.addresses import is_on_this_host
from scenarios_app.spec.wording import listed

if TYPE_CHECKING:
    from evaluations.net.outbound import Http


class RedirectingConnector(HostedConnector, ABC):
    calls_tools_itself = True

    @abstractmethod
    def redirected_tools(self, in_backend: Collection[str]) -> list[str]:
        """The names of the tools in `document` that would be posted to a trial whose backend has those tools."""

    async def start(self, http: "Http") -> None:
        await super().start(http)
        self.leftovers = Leftovers(self.client)
        self.removals.push_async_callback(self.leftovers.remove_all)

    def check_tools(self, in_backend: Collection[str], tools_url: str) -> None:
        if redirected := self.redirected_tools(in_backend):
            self._require_reachable(tools_url)
        self.require_fit(in_backend, redirected)

    def require_fit(self, in_backend: Collection[str], redirected: Iterable[str]) -> None:
        """With no backend, as in a test of the connection, it is enough that no tool is asked for."""
        if in_backend:
            self.require_among(in_backend, redirected)

    def require_among(self, in_backend: Collection[str], names: Iterable[str]) -> None:
        if lacking := sorted({name for name in names if name not in in_backend}):
            tools = listed(lacking, "and")
            danger = f"The agent has {tools}, which the backend lacks and a test may not run for real."
            raise refusal(danger, "Give the backend what it lacks")

    def tools_url(self, link: TrialLink, envelope: ToolEnvelope) -> str:
        address = link.tools_url(envelope)
        self._require_reachable(address)
        return address

    def _require_reachable(self, tools_url: str) -> None:
        """If the platform could not reach the trial's tools, the agent would get the blame."""
        is_private = is_on_this_host(tools_url) or urlsplit(tools_url).scheme != "https"
        if is_private and not is_on_this_host(self.address):
            raise Outage(
                f"{self.client_class.label} must reach this test's tools from the internet. "
                "Set VOICEPROOF_URL to the portal's public https address.",
                "setup",
            )


class RedirectingTextConnector(RedirectingConnector, TextConnector, ABC):
    """The platform runs a turn's tools before it replies, and lists them in the reply."""

    own_tools: OwnTools = "reported"

    def may_repeat(self, error: Outage) -> bool:
        """A line that the platform may have heard could have run a tool."""
        return error.kind in NOT_TAKEN
