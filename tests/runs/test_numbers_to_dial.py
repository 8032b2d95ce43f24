"""A telephone number is dialled only from the list, whichever way the call is asked for."""

import pytest

import voiceproof
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.dialling import VARIABLE
from evaluations.models import Run
from evaluations.runs import connection_test, plans
from evaluations.simulation.trial_runner import TrialRunner
from scenarios_app.spec.base import BadInput
from tests.support.calls import scenario_file
from tests.support.playing import planned, played
from tests.support.services import in_service_loop
from tests.support.voice_agents.sip import SipServer

NUMBER = "+1 202 555 0143"
REFUSED = "12025550143 is not among the numbers"


@pytest.fixture
def agent(monkeypatch):
    """Its trunk is a stand-in, which no test here should reach."""
    monkeypatch.delenv(VARIABLE, raising=False)
    trunk = SipServer(lambda call: None)
    address = in_service_loop(trunk.start())
    yield AgentSpec(name="Desk", connector="sip", url=NUMBER, proxy=address, backend="restaurant")
    assert not trunk.requests


def listing(team, numbers):
    team.numbers_to_dial = numbers
    team.save()
    return team


def test_a_run_and_a_connection_test_are_refused_for_a_number_that_is_not_listed(team, agent):
    listing(team, "+1 202 555 014\n+1 202 555 01431")
    with pytest.raises(BadInput, match=REFUSED):
        planned(team, agent)
    with pytest.raises(BadInput, match=REFUSED):
        connection_test.test_connection(team, agent, {})
    assert not Run.objects.exists()


def test_a_listed_number_can_be_played_with_two_calls_at_once(team, agent):
    run = planned(listing(team, "+1 (202) 555-0143\r\n\r\n+44 20 7946 0018"), agent, concurrency=100)
    assert TrialRunner(plans.run_plan(run)).throttle.most == run.concurrency == 2


def test_a_run_that_was_waiting_stops_if_its_number_has_left_the_list(team, agent):
    run = planned(listing(team, NUMBER), agent)
    listing(team, "")
    assert REFUSED in played(run).message


def test_with_no_portal_only_the_environment_can_list_a_number(team, agent, monkeypatch):
    with pytest.raises(BadInput, match=REFUSED):
        voiceproof.run(scenario_file(), agent=agent.document())
    monkeypatch.setenv(VARIABLE, f"+44 20 7946 0018, {NUMBER}")
    assert planned(team, agent).concurrency == 2
    monkeypatch.setenv(VARIABLE, "any")
    with pytest.raises(BadInput, match=VARIABLE):
        planned(team, agent)


def test_only_an_admin_changes_the_list_and_a_slip_in_it_is_named(team, member):
    url, form = f"/scenarios_app/team/{team.pk}/change/", {"name": team.name, "numbers_to_dial": NUMBER}
    assert member("author").post(url, form).status_code == 403
    admin = member("admin")
    assert "is not a telephone number" in admin.post(url, {**form, "numbers_to_dial": "the desk"}).text
    admin.post(url, form)
    team.refresh_from_db()
    assert team.listed_numbers == {"+12025550143"}
