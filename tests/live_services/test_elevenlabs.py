"""ElevenLabs Agents. ELEVENLABS_AGENT_ID names an agent that allows the overrides of its tools and of text only.

Give it a webhook, so that twins are tried too. No tool of its is run. LIVE_ELEVENLABS_URL chooses another region.
"""

import asyncio
from datetime import timedelta

import pytest

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.elevenlabs.client import ElevenLabsClient
from evaluations.connectors.elevenlabs.connector import ElevenLabsSettings
from evaluations.converting.agents.convert import convert_agent
from evaluations.sources.shared.own_calls import is_a_test_call
from scenarios_app.spec.base import BadInput
from tests.support.calls import scenario
from tests.support.playing import RESTAURANT, trial
from tests.support.telephone import HARMLESS, happenings

HELLO = scenario(HARMLESS, input={"turns": ["Hello, what can you help me with?"]})


class Account:
    def __init__(self, given):
        self.key, self.agent_id = given("ELEVENLABS_API_KEY"), given("ELEVENLABS_AGENT_ID")
        self.url = given("LIVE_ELEVENLABS_URL", ElevenLabsSettings.usual_address)

    def ask(self, question):
        async def asking():
            async with ElevenLabsClient(self.url, self.key) as client:
                return await question(client)

        return asyncio.run(asking())

    def call(self, connector="elevenlabs_text", backend=RESTAURANT):
        agent = AgentSpec(name="Contract", connector=connector, url=self.url, agent_id=self.agent_id)
        return trial(agent, HELLO, backend, key=self.key)


@pytest.fixture
def account(given):
    return Account(given)


@pytest.mark.parametrize("connector", ["elevenlabs_text", "elevenlabs"])
def test_a_call_is_answered_billed_listed_and_marked_and_leaves_no_tools(account, connector):
    assert account.agent_id in [agent.id for agent in account.ask(lambda client: client.agents())]
    backend = convert_agent(account.ask(lambda client: client.agent(account.agent_id))).backend
    tools_before = {tool.id for tool in account.ask(lambda client: client.client_tools())}
    attempt = account.call(connector, backend or RESTAURANT)
    assert attempt.grade.verdict == "passed", [check.reason for check in attempt.grade.deciding]
    assert happenings(attempt.call)[-1].startswith("agent: ")
    assert attempt.grade.cost_complete
    assert {tool.id for tool in account.ask(lambda client: client.client_tools())} <= tools_before

    call_id, since = attempt.call.metadata["platform_call_id"], attempt.call.started_at - timedelta(minutes=5)
    assert call_id in [call.id for call in account.ask(lambda client: client.calls(account.agent_id, since)).calls]

    async def read_back(client):
        return client.read(await client.call(call_id))

    assert is_a_test_call(account.ask(read_back))


def test_a_wrong_key_is_refused(account):
    account.key = "not-a-real-key"
    with pytest.raises(BadInput, match="Check the key"):
        account.call()


def test_a_wrong_agent_is_refused(account):
    account.agent_id = "agent_that_does_not_exist"
    with pytest.raises(BadInput, match="Check the id"):
        account.call()
