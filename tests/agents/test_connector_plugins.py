import json
import os

import pytest

from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.catalogue import CONNECTORS
from evaluations.models import Agent
from evaluations.runs import runs
from portal.cli.agent_file import read_agent
from scenarios_app import publishing
from scenarios_app.models import Scenario
from scenarios_app.spec.base import BadInput
from tests.support.calls import scenario, scenario_file
from tests.support.forms import main_form
from tests.support.installation import ROOT
from tests.support.page_tasks import awaited
from tests.support.playing import planned, played

PAGES = "/evaluations/agent"
DESK = {"name": "Desk", "connector": "desk", "opening": "Welcome."}


@pytest.fixture
def uninstall(tmp_path, monkeypatch):
    """Installs the plug-in, and gives the means to remove it."""
    package = tmp_path / "desk-1.dist-info"
    package.mkdir()
    (package / "METADATA").write_text("Name: desk\nVersion: 1\n")
    points = package / "entry_points.txt"
    points.write_text("[voiceproof.connectors]\ndesk = tests.support.desk_connector:DeskConnector\n")
    monkeypatch.syspath_prepend(tmp_path)

    def restart():
        monkeypatch.setattr(CONNECTORS, "__dict__", vars(type(CONNECTORS)(CONNECTORS.group, CONNECTORS.ours)))

    def remove():
        points.unlink()
        restart()

    restart()
    return remove


@pytest.fixture
def admin(member, uninstall):
    client = member("admin")
    typed = {**DESK, "region": "us", "key": "first", "pin": "second", "desk-voice": "3", "topics": "a\r\nb"}
    client.post(f"{PAGES}/add/", {**main_form(client.get(f"{PAGES}/add/")), **typed, "max_tokens": "unseen"})
    return client


def edit(client, to=None, **changes):
    page = f"{PAGES}/{Agent.objects.get().pk}/change/"
    return client.post(to or page, {**main_form(client.get(page)), **changes})


def hello(client, **changes):
    return awaited(client, edit(client, f"{PAGES}/test/?agent={Agent.objects.get().pk}", **changes)).text


def test_a_plugins_form_document_and_history_come_from_its_settings(admin):
    agent = Agent.objects.get()
    assert json.loads(agent.current.document) == {**DESK, "voice": 3, "region": "us", "topics": ["a", "b"]}
    assert "Opening words: Welcome." in admin.get(f"{PAGES}/{agent.pk}/history/").text
    assert "The front desk" in admin.get(f"{PAGES}/").text
    assert edit(admin).status_code == 302
    assert agent.versions.count() == 1
    assert edit(admin, opening="").context["form"].errors == {"opening": ["This kind of agent needs this."]}


def test_each_secret_reaches_the_connector_until_it_is_removed_or_the_address_changes(admin):
    assert "I hold first and second" in hello(admin)
    assert "I hold first and None" in hello(admin, remove_pin="on")
    assert "I hold None and None" in hello(admin, region="eu")
    assert "second" not in admin.get(f"{PAGES}/{Agent.objects.get().pk}/change/").text.replace("seconds", "")


def test_only_an_admin_changes_what_the_connector_marks_so(admin, member):
    author = member("author")
    edit(author, opening="Hi.", region="eu", pin="mine")
    assert "Hi. I hold first and second" in hello(author)
    edit(admin, region="eu")
    assert "Only an admin" in author.post(f"{PAGES}/{Agent.objects.get().pk}/restore/1/", follow=True).text


def test_an_agent_whose_plugin_is_missing_opens_and_says_so_when_run(team, admin, uninstall):
    waiting = planned(team, AgentSpec(**DESK, backend="restaurant"))
    uninstall()
    agent = Agent.objects.get()
    assert publishing.digest_of(agent.current.spec) == agent.current.digest
    for page in (f"{PAGES}/", f"{PAGES}/{agent.pk}/history/", "/evaluations/run/add/"):
        assert admin.get(page).status_code == 200
    assert "plug-in is not installed" in admin.get(f"{PAGES}/{agent.pk}/change/").text
    assert "plug-in is not installed" in edit(admin, name="Other").text
    with pytest.raises(BadInput, match="plug-in is not installed"):
        runs.plan_run(agent.current, [publishing.freeze(Scenario, team, scenario())], runs.RunOptions())
    assert "plug-in is not installed" in played(waiting).message
    edit(admin, connector="")
    assert Agent.objects.get().current.spec.document() == {"name": "Desk"}


def test_the_command_gives_the_connector_every_secret(local, tmp_path, uninstall):
    local.env |= {"PYTHONPATH": f"{tmp_path}{os.pathsep}{ROOT}", "DESK_KEY": "sesame", "DESK_PIN": "barley"}
    agent = {**DESK, "backend": "restaurant", "api_key_env": "DESK_KEY", "pin_env": "DESK_PIN"}
    holds_both = scenario_file({"checks": [{"kind": "said", "text": "I hold sesame and barley"}]})
    files = [local.file("scenario.json", holds_both), "--agent", local.file("agent.json", agent)]
    done = local.run("run", *files, "--repeats", 1, "--json")
    assert done.returncode == 0, done.stdout + done.stderr
    assert json.loads(done.stdout)["passed"] == 1


def test_a_file_names_the_variable_of_each_secret(tmp_path, monkeypatch, uninstall):
    def read(**more):
        (tmp_path / "agent.json").write_text(json.dumps({**DESK, **more}))
        return read_agent(tmp_path / "agent.json")

    monkeypatch.setenv("DESK_PIN", "1234")
    assert read(pin_env="DESK_PIN").secrets == {"pin": "1234"}
    for more, message in [
        ({"pin": "1234"}, "pin_env"),
        ({"key": "1234"}, "never written"),
        ({"pin_env": "DESK_UNSET"}, "not set"),
        ({"openin": "Hi"}, 'Did you mean "opening"'),
    ]:
        with pytest.raises(BadInput, match=message):
            read(**more)
