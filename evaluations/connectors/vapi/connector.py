"""What Vapi's two connectors share."""

import asyncio
import logging
from typing import TYPE_CHECKING, ClassVar

from evaluations.connectors.hosted.client import NotFound, segment
from evaluations.connectors.hosted.connector import HostedConnector
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.vapi.client import VapiClient
from evaluations.connectors.vapi.tools import beyond_redirection, tools_of
from evaluations.net.outage import Outage

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

logger = logging.getLogger(__name__)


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
        self._created: list[str] = []
        self.removals.push_async_callback(self._remove_all)

    def remove_afterwards(self, kind: str, its_id: str) -> None:
        self._created.append(f"/{kind}/{segment(its_id)}")

    async def _remove_all(self) -> None:
        await asyncio.gather(*map(self._remove, self._created))

    async def _remove(self, path: str) -> None:
        try:
            await self.client.request("DELETE", path)
        except NotFound:
            pass
        except Outage as outage:
            logger.warning("A test's %s is still on Vapi. %s", path, outage.message)
