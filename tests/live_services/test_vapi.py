"""Vapi. VAPI_ASSISTANT_ID names an assistant whose tools can all be redirected. LIVE_VAPI_URL chooses the EU's address.

No tool of the assistant's is run. Their copies point at an address that does not exist.
"""

from datetime import UTC, datetime, timedelta

import pytest

from evaluations.connectors.vapi.connector import VapiSettings
from evaluations.converting.agents.convert import convert_agent
from scenarios_app.spec.base import BadInput
from tests.live_services.account import Account
from tests.support.playing import RESTAURANT
from tests.support.telephone import happenings


@pytest.fixture
def account(given):
    key, agent_id = given("VAPI_API_KEY"), given("VAPI_ASSISTANT_ID")
    return Account("vapi", key, agent_id, given("LIVE_VAPI_URL", VapiSettings.usual_address))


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


def test_a_wrong_key_is_refused(account):
    account.key = "00000000-0000-4000-8000-000000000000"
    with pytest.raises(BadInput, match="Check the key"):
        account.call()


def test_a_wrong_assistant_is_refused(account):
    account.agent_id = "00000000-0000-4000-8000-000000000000"
    with pytest.raises(BadInput, match="Check the id"):
        account.call()
