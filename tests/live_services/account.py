"""An account on a hosted platform, and one agent in it."""

import asyncio
from dataclasses import dataclass, field

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import connector_class
from evaluations.connectors.hosted.catalogue import require_platform
from tests.support.calls import scenario
from tests.support.playing import RESTAURANT, trial
from tests.support.telephone import HARMLESS

HELLO = scenario(HARMLESS, input={"turns": ["Hello, what can you help me with?"]})
AGENT_VARIABLES = {"elevenlabs": "ELEVENLABS_AGENT_ID", "retell": "RETELL_AGENT_ID", "vapi": "VAPI_ASSISTANT_ID"}


@dataclass
class Account:
    platform: str
    key: str = field(repr=False)
    agent_id: str
    url: str

    def ask(self, question):
        async def asking():
            async with connector_class(self.platform).client_class(self.url, self.key) as client:
                return await question(client)

        return asyncio.run(asking())

    def call(self, connector=None, backend=RESTAURANT):
        """Tools that are posted to the portal are given an address that cannot exist."""
        connector = connector or f"{self.platform}_text"
        agent = AgentSpec(name="Contract", connector=connector, url=self.url, agent_id=self.agent_id)
        return trial(agent, HELLO, backend, key=self.key, publish_tools=lambda _: "https://tools.invalid")


def account_on(platform, given):
    key, agent_id = given(f"{platform.upper()}_API_KEY"), given(AGENT_VARIABLES[platform])
    usual_address = require_platform(platform).usual_address
    return Account(platform, key, agent_id, given(f"LIVE_{platform.upper()}_URL", usual_address))
