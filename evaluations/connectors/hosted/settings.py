"""The settings of an agent that a platform hosts."""

from typing import ClassVar

from pydantic import Field

from evaluations.connectors.production_tools import ProductionToolsSettings
from evaluations.connectors.settings import FEW_CALLS, HttpAddress, Secret
from scenarios_app.spec.base import Label


class HostedSettings(ProductionToolsSettings):
    """A voice connector's settings derive from `VoiceSettings` as well."""

    usual_address: ClassVar[str]
    usual_trials_at_once = FEW_CALLS

    agent_id: Label = Field(title="Id on the platform")
    key: Secret = Field(None, description="Empty means the key of the connected platform.")
    url: HttpAddress | None = Field(None, title="Address", description="Of the platform's API, for another region.")
    fingerprint: Label | None = Field(
        None, description="Filled in for a connected agent. It changes whenever that does."
    )

    @property
    def address(self) -> str:
        return self.url or self.usual_address

    @property
    def identity(self) -> tuple[str | None, ...]:
        return self.usual_address, self.address.rstrip("/"), self.agent_id
