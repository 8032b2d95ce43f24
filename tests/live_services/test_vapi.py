"""Vapi. VAPI_ASSISTANT_ID names an assistant whose tools can all be redirected. LIVE_VAPI_URL chooses the EU's address.

No tool of the assistant's is run. Their copies point at an address that does not exist.
"""

from datetime import UTC, datetime, timedelta

import pytest

from evaluations.converting.agents.convert import convert_agent
from tests.live_services.account import account_on
from tests.support.playing import RESTAURANT
from tests.support.telephone import happenings


@pytest.fixture
def account(given):
    return account_on("vapi", given)


@pytest.mark.parametrize("connector", ["vapi_text", "vapi"])
def test_a_call_is_answered_and_billed_and_is_not_among_the_assistants_own(account, connector):
    assert account.agent_id in [agent.id for agent in account.ask(lambda client: client.agents())]
    backend = convert_agent(account.ask(lambda client: client.agent(account.agent_id))).backend
    attempt = account.call(connector, backend or RESTAURANT)
    assert attempt.grade.verdict == "passed", [check.reason for check in attempt.grade.deciding]
    assert happenings(attempt.call)[-1].startswith("agent: ")
    assert attempt.grade.cost_complete

    page = account.ask(lambda client: client.calls(account.agent_id, datetime.now(UTC) - timedelta(minutes=5)))
    assert attempt.call.metadata.get("platform_call_id") not in [call.id for call in page.calls]
