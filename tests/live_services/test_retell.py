"""Retell. RETELL_AGENT_ID names an agent whose tools can all be redirected.

No tool of the agent's is run. Its functions are pointed at an address that does not exist.
"""

from datetime import UTC, datetime, timedelta

import pytest

from evaluations.connectors.retell.connector import RetellSettings
from evaluations.converting.agents.convert import convert_agent
from scenarios_app.spec.base import BadInput
from tests.live_services.account import Account
from tests.support.playing import RESTAURANT
from tests.support.telephone import happenings


@pytest.fixture
def account(given):
    key, agent_id = given("RETELL_API_KEY"), given("RETELL_AGENT_ID")
    return Account("retell", key, agent_id, given("LIVE_RETELL_URL", RetellSettings.usual_address))


@pytest.mark.parametrize("connector", ["retell_text", "retell"])
def test_a_call_is_answered_and_removed_and_one_aloud_is_billed(account, connector):
    assert account.agent_id in [agent.id for agent in account.ask(lambda client: client.agents())]
    backend = convert_agent(account.ask(lambda client: client.agent(account.agent_id))).backend
    attempt = account.call(connector, backend or RESTAURANT)
    assert attempt.grade.verdict == "passed", [check.reason for check in attempt.grade.deciding]
    assert happenings(attempt.call)[-1].startswith("agent: ")
    assert attempt.grade.cost_complete == (connector == "retell")

    page = account.ask(lambda client: client.calls(account.agent_id, datetime.now(UTC) - timedelta(minutes=5)))
    assert attempt.call.metadata.get("platform_call_id") not in [call.id for call in page.calls]


def test_a_wrong_key_is_refused(account):
    account.key = "key_0000000000000000000000000000"
    with pytest.raises(BadInput, match="Check the key"):
        account.call()


def test_a_wrong_agent_is_refused(account):
    account.agent_id = "agent_00000000000000000000000000"
    with pytest.raises(BadInput, match="Check the id"):
        account.call()
