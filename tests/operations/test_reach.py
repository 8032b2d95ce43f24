"""The rule is tested as a function. Where a client is tested, loopback is barred in the place of link-local."""

import pytest

from evaluations.net import messengers, reach
from tests.support.playing import agent_spec, trial
from tests.support.services import http_agent

LINK_LOCAL = ["169.254.0.1", "fe80::1%eth0", "::ffff:169.254.0.1", "64:ff9b::a9fe:1", "2002:a9fe:1::", "fd00:ec2::254"]
PRIVATE = ["127.0.0.1", "10.0.0.1", "192.168.1.1", "100.64.0.1", "::1", "fd12::1", "::ffff:10.0.0.1", "0.0.0.0"]


@pytest.mark.parametrize("address", LINK_LOCAL)
def test_nobody_reaches_a_link_local_address(address):
    assert reach.is_barred(address)
    assert not reach.may_reach("named", address, ["named", "public"])


@pytest.mark.parametrize("address", PRIVATE)
def test_a_private_address_is_for_admins_and_for_named_hosts(address):
    assert not reach.is_barred(address)
    assert [reach.may_reach(host, address, ["named", "public"]) for host in ("named", "other")] == [True, False]


@pytest.fixture
def barred(serve, monkeypatch):
    monkeypatch.setattr(reach, "is_barred", lambda address: True)
    service = serve(http_agent())
    yield service
    assert service.bodies == []


@pytest.mark.parametrize("connector", ["http", "openai_chat", "claude"])
@pytest.mark.parametrize("host", ["127.0.0.1", "localhost"])
def test_an_agent_at_a_barred_address_is_never_connected_to(barred, connector, host):
    attempt = trial(agent_spec(barred.url.replace("127.0.0.1", host), connector))
    assert (attempt.grade.verdict, "could not be reached" in attempt.setup_fault) == ("inconclusive", True)


def test_an_alert_is_not_sent_to_one(barred):
    assert reach.REFUSED in messengers.send(barred.url, "Title", "Body", is_good=True)
