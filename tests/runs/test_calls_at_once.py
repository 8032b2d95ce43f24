"""Each connector has its own number of trials at once, however a run is asked for."""

import pytest

from evaluations.authoring.authoring import Author
from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Run, Schedule
from evaluations.runs import run_requests, runs
from evaluations.runs.request import RunRequest
from scenarios_app import publishing
from scenarios_app.models import Role
from tests.support.calls import scenario_file
from tests.support.forms import main_form
from voiceproof.planning import plan_run

HOSTED = {"name": "Bistro", "agent_id": "one", "url": "http://127.0.0.1:9", "backend": "restaurant"}


@pytest.mark.parametrize(
    ("agent", "usual"),
    [
        ({"connector": "elevenlabs"}, 2),
        ({"connector": "retell_text"}, 4),
        ({"connector": "vapi"}, 4),
        ({"connector": "livekit_local", "program": "bistro"}, 4),
        ({"connector": "livekit_room", "url": "wss://one.example", "key_id": "k"}, 4),
        ({"connector": "sip", "url": "sip:bot@one.example"}, 4),
        ({"connector": "sip", "url": "sip:bot@127.0.0.1"}, 100),
        ({"connector": "http"}, 100),
    ],
)
def test_a_connectors_number_gives_way_to_one_that_is_asked_for(agent, usual):
    settings = AgentSpec(**HOSTED | agent).settings
    assert (settings.trials_at_once(), settings.trials_at_once(30)) == (usual, 30)


def test_the_form_a_schedule_the_api_and_python_all_use_it(team, member, monkeypatch):
    admin = member("admin")
    monkeypatch.setattr(runs, "dispatch", lambda run: None)
    spec, suite = AgentSpec(**HOSTED, connector="vapi_text"), install_starter(team, "restaurant")
    chosen = {"agent": publishing.freeze(Agent, team, spec).owner_id, "suite": suite.pk, "repeats": 1}
    for url in ("/evaluations/run/add/", "/evaluations/schedule/add/"):
        admin.post(url, main_form(admin.get(url)) | chosen | {"name": "Nightly"})
    run_requests.plan(Author(team, None, Role.ADMIN), RunRequest(agent="Bistro", suite=suite.name, repeats=1))
    assert [run.concurrency for run in Run.objects.all()] == [4, 4]
    assert Schedule.objects.get().concurrency is None
    assert plan_run(scenario_file(), spec.document(), None, None, None, None, None).plan.concurrency == 4
