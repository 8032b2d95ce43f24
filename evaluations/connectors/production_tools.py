"""The rule that a test never reaches a production tool unless an admin has allowed that for this agent."""

from typing import Annotated

from pydantic import Field

from evaluations.connectors.settings import ADMIN_ONLY, ConnectorSettings
from evaluations.net.outage import Outage

PERMISSION = "allow_production_tools"


class ProductionToolsSettings(ConnectorSettings):
    """For an agent that has real tools of its own."""

    allow_production_tools: Annotated[bool, ADMIN_ONLY] = Field(
        False,
        title="Let tests use the agent's production tools",
        description="Tests can then change real data. This lapses if these settings come to name another agent.",
    )

    @property
    def identity(self) -> tuple[str | None, ...]:
        """Which agent this is, whether it is tested in text or aloud. The permission lapses when this changes."""
        return (self.address,)


def refusal(danger: str, mend: str) -> Outage:
    """`danger` is a sentence, and `mend` begins one."""
    allow = f'have an admin allow production tools on the agent\'s page ("{PERMISSION}" in an agent file)'
    return Outage(f"{danger} {mend}, or {allow}.", "setup")
