"""ElevenLabs Agents. ELEVENLABS_AGENT_ID names an agent that allows the overrides of its tools and of text only.

Give it a webhook, so that twins are tried too. No tool of its is run. LIVE_ELEVENLABS_URL chooses another region.
"""

from datetime import timedelta

import pytest

from evaluations.converting.agents.convert import convert_agent
from evaluations.sources.shared.own_calls import is_a_test_call
from tests.live_services.account import account_on
from tests.support.playing import RESTAURANT
from tests.support.telephone import happenings


@pytest.fixture
def account(given):
    return account_on("elevenlabs", given)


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
