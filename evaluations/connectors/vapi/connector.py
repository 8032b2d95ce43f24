"""What Vapi's two connectors share."""

from typing import TYPE_CHECKING, ClassVar

from evaluations.connectors.hosted.connector import HostedConnector
from evaluations.connectors.hosted.leftovers import Leftovers
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.vapi.client import VapiClient
from evaluations.connectors.vapi.tools import beyond_redirection, tools_of

if TYPE_CHECKING:
    from evaluations.net.outbound import Http


class VapiSettings(HostedSettings):
    usual_address = "https://api.vapi.ai"
    key_variables = {"https://api.vapi.ai:443": "VAPI_API_KEY", "https://api.eu.vapi.ai:443": "VAPI_API_KEY"}


class VapiConnector(HostedConnector):
    client_class = VapiClient
    settings_class: ClassVar[type[VapiSettings]] = VapiSettings
    calls_tools_itself = True

    def production_tools(self) -> list[str]:
        return beyond_redirection(self.document)

    def check_tools_url(self, address: str) -> None:
        """Where production tools are allowed, only a trial's backend shows whether the address is needed."""
        if not self.settings.allow_production_tools and any(tool.can_be_redirected for tool in tools_of(self.document)):
            self.require_reachable(address)

    async def start(self, http: "Http") -> None:
        await super().start(http)
        self.leftovers = Leftovers(self.client)
        self.removals.push_async_callback(self.leftovers.remove_all)
