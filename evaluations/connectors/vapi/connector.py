"""What Vapi's two connectors share."""

from collections.abc import Collection
from typing import ClassVar

from evaluations.connectors.hosted.redirecting import RedirectingConnector
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.vapi.client import VapiClient
from evaluations.connectors.vapi.tools import beyond_redirection, tools_of


class VapiSettings(HostedSettings):
    usual_address = "https://api.vapi.ai"
    key_variables = {"https://api.vapi.ai:443": "VAPI_API_KEY", "https://api.eu.vapi.ai:443": "VAPI_API_KEY"}


class VapiConnector(RedirectingConnector):
    client_class = VapiClient
    settings_class: ClassVar[type[VapiSettings]] = VapiSettings

    def production_tools(self) -> list[str]:
        return beyond_redirection(self.document)

    def redirected_tools(self, in_backend: Collection[str]) -> list[str]:
        names = [tool.name for tool in tools_of(self.document) if tool.can_be_redirected]
        return [name for name in names if name in in_backend] if self.settings.allow_production_tools else names
