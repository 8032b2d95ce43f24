"""Retell. RETELL_AGENT_ID names an agent whose tools can all be redirected.

No tool of the agent's is run. Its functions are pointed at an address that does not exist.
"""

from datetime import UTC, datetime, timedelta

import pytest

from evaluations.converting.agents.convert import convert_agent
from tests.live_services.account import account_on
from tests.support.playing import RESTAURANT
from tests.support.telephone import happenings


@pytest.fixture
def account(given):
    return account_on("retell", given)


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
