"""The settings of an agent that a platform hosts."""

from typing import Annotated, ClassVar

from pydantic import Field

from evaluations.connectors.settings import ADMIN_ONLY, ConnectorSettings, HttpAddress, Secret
from scenarios_app.spec.base import Label

PERMISSION = "allow_production_tools"


class HostedSettings(ConnectorSettings):
    """A voice connector's settings derive from `VoiceSettings` as well."""

    usual_address: ClassVar[str]

    agent_id: Label = Field(title="Id on the platform")
    key: Secret = Field(None, description="Empty means the key of the connected platform.")
    url: HttpAddress | None = Field(None, title="Address", description="Of the platform's API, for another region.")
    allow_production_tools: Annotated[bool, ADMIN_ONLY] = Field(
        False,
        title="Let tests use the agent's production tools",
        description="Tests can then change real data. This lapses if the agent's id or platform changes.",
    )
    fingerprint: Label | None = Field(
        None, description="Filled in for a connected agent. It changes whenever that does."
    )

    @property
    def address(self) -> str:
        return self.url or self.usual_address
