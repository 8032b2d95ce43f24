"""The rule that a test never reaches a production tool unless an admin has allowed that for this agent."""

from typing import Annotated

from pydantic import Field

from evaluations.connectors.settings import ADMIN_ONLY, ConnectorSettings
from evaluations.net.outage import Outage

PERMISSION = "allow_production_tools"
STATEMENT = "routes_tools"
GRANTS = (STATEMENT, PERMISSION)  # what only an admin can give, and only for one agent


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


class RoutedToolsSettings(ProductionToolsSettings):
    """For an agent that starts as soon as it is called, and so could run a tool before it shows that it routes them."""

    routes_tools: Annotated[bool, ADMIN_ONLY] = Field(
        False,
        title="Its code sends a test's tool calls to Voiceproof",
        description="As route_tools does. No call is made unless one of these two boxes is ticked.",
    )

    def require_safe_to_call(self) -> None:
        if not (self.routes_tools or self.allow_production_tools):
            raise refusal(
                "No call was made, because the agent could run its real tools as soon as it answers.",
                f'Add route_tools to its code and have an admin say so on its page ("{STATEMENT}" in an agent file)',
            )


def refusal(danger: str, mend: str) -> Outage:
    """`danger` is a sentence, and `mend` begins one."""
    allow = f'have an admin allow production tools on the agent\'s page ("{PERMISSION}" in an agent file)'
    return Outage(f"{danger} {mend}, or {allow}.", "setup")
