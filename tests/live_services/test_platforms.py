"""What every hosted platform refuses. The wrong values have the form of right ones."""

import pytest

from scenarios_app.spec.base import BadInput
from tests.live_services.account import account_on

NO_UUID = "00000000-0000-4000-8000-000000000000"
WRONG = {
    "elevenlabs": {"key": "not-a-real-key", "agent_id": "agent_that_does_not_exist"},
    "retell": {"key": "key_0000000000000000000000000000", "agent_id": "agent_00000000000000000000000000"},
    "vapi": {"key": NO_UUID, "agent_id": NO_UUID},
}


@pytest.mark.parametrize("platform", WRONG)
@pytest.mark.parametrize(("setting", "mend"), [("key", "Check the key"), ("agent_id", "Check the id")])
def test_a_wrong_key_or_agent_is_refused(given, platform, setting, mend):
    account = account_on(platform, given)
    setattr(account, setting, WRONG[platform][setting])
    with pytest.raises(BadInput, match=mend):
        account.call()
