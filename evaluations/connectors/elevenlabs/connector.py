"""What ElevenLabs' text and voice connectors share: the checks before a run, and how a conversation begins."""

import json
from functools import cached_property
from typing import TYPE_CHECKING, ClassVar

from evaluations.connectors.base import Brief, TrialLink
from evaluations.connectors.elevenlabs import safety
from evaluations.connectors.elevenlabs.agent import Agent
from evaluations.connectors.elevenlabs.client import LABEL, ElevenLabsClient
from evaluations.connectors.elevenlabs.twins import Twins
from evaluations.connectors.hosted.connector import HostedConnector
from evaluations.connectors.hosted.replies import understood
from evaluations.connectors.hosted.settings import HostedSettings
from evaluations.net.outage import Outage
from scenarios_app.spec.base import Row
from scenarios_app.spec.wording import listed

if TYPE_CHECKING:
    from evaluations.net.outbound import Http

RESERVED = "system__"


class ElevenLabsSettings(HostedSettings):
    usual_address = "https://api.elevenlabs.io"
    key_variables = {"https://api.elevenlabs.io:443": "ELEVENLABS_API_KEY"}
    usual_trials_at_once = 2  # its small plans have fewer lines than other platforms' do


class ElevenLabsConnector(HostedConnector):
    client_class = ElevenLabsClient
    needed_events: ClassVar[tuple[str, ...]]

    client: ElevenLabsClient

    async def start(self, http: "Http") -> None:
        await super().start(http)
        if faults := self._line_faults():
            raise Outage(" ".join(faults), "setup")
        self._twins = Twins(self.client)
        if safety.redirectable(self.agent):
            self.removals.push_async_callback(self._twins.remove)

    @cached_property
    def agent(self) -> Agent:
        return understood(LABEL, Agent, self.document)

    def production_tools(self) -> list[str]:
        return safety.production_tools(self.agent)

    def advice(self) -> str:
        """It names the line's faults too, so that they are not found one run at a time."""
        return " ".join([safety.mend(self.agent), *self._line_faults()])

    async def opening(self, brief: Brief, link: TrialLink) -> Row:
        """The first message of a conversation."""
        overrides: Row = {}
        if self._changes_medium:
            overrides["conversation"] = {"text_only": not self.has_voice}
        if tools := await self._tool_override(brief):
            overrides["agent"] = {"prompt": tools}
        variables = self.agent.default_variables | self.variables(brief, link)
        return {
            "type": "conversation_initiation_client_data",
            "conversation_config_override": overrides,
            "dynamic_variables": {
                name: json.dumps(value, ensure_ascii=False) if isinstance(value, dict | list) else value
                for name, value in variables.items()
                if value is not None and not name.startswith(RESERVED)
            },
        }

    async def _tool_override(self, brief: Brief) -> Row:
        """It is sent even with no twin in it, to keep out a webhook that is added while the run plays."""
        if not self.agent.allows(*safety.TOOL_LIST):
            return {}
        webhooks = safety.redirectable(self.agent)
        if self.settings.allow_production_tools:  # the backend still answers those that it has
            in_backend = [tool["name"] for tool in brief.tools]
            webhooks = [tool for tool in webhooks if tool.name in in_backend]
        twins = {tool.id: await self._twins.id_for(tool) for tool in webhooks}
        return {
            "tool_ids": [twins.get(each, each) for each in self.agent.main.prompt.tool_ids],
            # It bars all other tools, and so would take a workflow's own from it.
            "tool_ids_strict": not self.agent.fixed_tool_ids,
        }

    @property
    def _changes_medium(self) -> bool:
        return self.agent.line.text_only == self.has_voice

    def _line_faults(self) -> list[str]:
        faults = []
        if self._changes_medium and not self.agent.allows("conversation", "text_only"):
            medium = "by voice" if self.has_voice else "in text"
            faults.append(
                f"This agent cannot be tested {medium} until it allows the override "
                '"Text only" in its security settings on ElevenLabs.'
            )
        if missing := [event for event in self.needed_events if not self.agent.sends(event)]:
            faults.append(
                f"A test could not follow this agent. Add {listed(missing, 'and')} to the client events "
                "in its advanced settings on ElevenLabs."
            )
        return faults
