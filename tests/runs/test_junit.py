"""A run's JUnit file is the same from the page and from the API."""

from xml.etree import ElementTree

from evaluations.authoring.starters import install_starter
from evaluations.models import Run
from scenarios_app.models import Role
from tests.support.playing import agent_spec, planned, played
from tests.support.services import http_agent
from tests.support.tokens import client_of


def gate_in(response):
    return [outcome.tag for outcome in ElementTree.fromstring(response.content).find("testsuite/testcase")]


def test_junit_holds_every_trial_and_a_gate_that_only_an_ended_run_passes(team, serve, member):
    install_starter(team, "restaurant")
    run = played(planned(team, agent_spec(serve(http_agent()).url), repeats=3))
    api, route = client_of(team, Role.VIEWER), f"/api/v1/runs/{run.pk}/junit"
    answer = api.get(route)
    assert answer["Content-Type"] == "application/xml"
    assert answer.content == member("viewer").get(f"/evaluations/run/{run.pk}/junit/").content
    assert (ElementTree.fromstring(answer.content).get("tests"), gate_in(answer)) == ("4", [])

    run.calls.filter(trial__number=1).update(verdict="failed")
    assert gate_in(api.get(route)) == ["failure"]
    assert gate_in(api.get(route, {"min_pass_rate": 0.6})) == gate_in(api.get(route, {"baseline": run.pk})) == []
    assert api.get(route, {"min_pass_rate": 60}).status_code == 400
    assert api.get(route, {"baseline": run.pk + 1}).status_code == 404
    Run.objects.update(status="running")
    assert gate_in(api.get(route, {"min_pass_rate": 0})) == ["error"]
