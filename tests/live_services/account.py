"""An account on a hosted platform, and one agent in it."""

import asyncio
from dataclasses import dataclass, field

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import connector_class
from tests.support.calls import scenario
from tests.support.playing import RESTAURANT, trial
from tests.support.telephone import HARMLESS

HELLO = scenario(HARMLESS, input={"turns": ["Hello, what can you help me with?"]})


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
