"""What Retell's two connectors share: the checks before a run, and before each of its trials."""

from collections.abc import Collection
from functools import partial
from typing import ClassVar, NamedTuple

from pydantic import Field

from evaluations.connectors.base import Brief, TrialLink
from evaluations.connectors.hosted.redirecting import RedirectingConnector
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.connectors.retell.client import RetellClient
from evaluations.connectors.retell.envelope import RetellEnvelope
from evaluations.connectors.retell.tools import AgentTools, Function
from evaluations.connectors.variables import as_written
from scenarios_app.spec.base import Label, Row

MEND = (
    "On Retell, a function is redirected if it uses POST and has an address like {{tools_url}}/book_table. "
    "Give tools_url your real address under the agent's default dynamic variables."
)


class RetellSettings(HostedSettings):
    usual_address = "https://api.retellai.com"
    key_variables = {"https://api.retellai.com:443": "RETELL_API_KEY"}

    agent_version: Label | None = Field(
        None,
        title="Version on Retell",
        description='A number, a tag, or "latest" for the draft. Empty means the newest published version.',
        coerce_numbers_to_str=True,
    )


class TrialAgent(NamedTuple):
    """The agent as one trial finds it, with the variables that send its functions to `envelope`."""

    document: Row
    tools: AgentTools
    envelope: RetellEnvelope
    addresses: dict[str, str]
    variables: dict[str, str]


class RetellConnector(RedirectingConnector):
    client_class = RetellClient
    settings_class: ClassVar[type[RetellSettings]] = RetellSettings

    client: RetellClient
    settings: RetellSettings

    async def read_agent(self) -> Row:
        return await self.client.agent(self.settings.agent_id, self.settings.agent_version)

    def production_tools(self) -> list[str]:
        return self._tools_of(self.document).beyond_redirection()

    def advice(self) -> str:
        return MEND

    def redirected_tools(self, in_backend: Collection[str]) -> list[str]:
        return [function.name for function in self._redirected(self._tools_of(self.document), in_backend)]

    async def agent_for(self, brief: Brief, link: TrialLink) -> TrialAgent:
        """It is read again, because a draft or a shared component can gain a tool while a run plays."""
        document = await self.client.agent(self.settings.agent_id, self.document["version"])
        tools = self._tools_of(document)
        self.refuse_production_tools(tools.beyond_redirection())
        in_backend = [tool["name"] for tool in brief.tools]
        functions = self._redirected(tools, in_backend)
        envelope = RetellEnvelope(functions, partial(self.require_among, in_backend))
        self.require_fit(in_backend, envelope.redirected)
        url = self.tools_url(link, envelope) if functions else ""
        addresses = {function.variable: function.variable_for(url) for function in functions}
        # A scenario must not choose where a function is sent, since its owner's secret headers go with it.
        context = {
            name: as_written(value)
            for name, value in self.variables(brief, link).items()
            if value is not None and name not in tools.address_variables
        }
        return TrialAgent(document, tools, envelope, addresses, context | addresses)

    def _tools_of(self, document: Row) -> AgentTools:
        return AgentTools(document, can_mock=not self.has_voice)

    def _redirected(self, tools: AgentTools, in_backend: Collection[str]) -> list[Function]:
        return tools.redirectable(in_backend if self.settings.allow_production_tools else None)
