import pytest

from evaluations.converting.agents.convert import convert_agent
from evaluations.models import Run
from evaluations.platforms import following, reading
from evaluations.runs import runs
from scenarios_app import publishing
from scenarios_app.admin.base import url_of
from scenarios_app.spec.backend import Backend
from tests.support.connecting import STAND_INS, connected, followed, visited
from tests.support.forms import main_form


def with_tools(**descriptions):
    tools = [{"type": "function", "function": {"name": n, "description": d}} for n, d in descriptions.items()]
    model = {"provider": "openai", "messages": [{"role": "system", "content": "Help."}], "tools": tools}
    return convert_agent({"name": "Bistro", "model": model})


@pytest.mark.parametrize("vendor", STAND_INS)
def test_a_change_is_one_new_version_that_keeps_the_teams_settings(team, admin, platform):
    agent = followed(team, platform).agent
    admin.post(url_of(agent), main_form(admin.get(url_of(agent))) | {"name": "Ours", "timeout_seconds": 7})
    saved = visited().agent.current
    assert (saved.number, saved.spec.settings.fingerprint) == (2, agent.current.spec.settings.fingerprint)
    platform.set_prompt("Be brief.")
    visited()
    current = visited().agent.current
    assert (current.number, current.spec.name, current.spec.settings.timeout_seconds) == (3, "Ours", 7)
    assert ("Be brief." in current.spec.prompt, Run.objects.count()) == (True, 0)


def test_changes_run_the_suite_if_asked_and_never_twice_at_once(admin, platform):
    connected(admin, platform, runs_on_change="on")
    assert not Run.objects.exists()
    for prompt in ("One.", "Two.", "Three."):
        platform.set_prompt(prompt)
        visited()
    runs.cancel(Run.objects.get())
    visited(), visited()
    assert [run.agent_version.number for run in Run.objects.order_by("pk")] == [2, 4]


def test_a_run_that_cannot_start_is_explained(admin, platform):
    connection = connected(admin, platform, runs_on_change="on")
    connection.suite.scenarios.clear()
    platform.set_prompt("Be brief.")
    assert visited().trouble == ""
    assert "There are no scenarios to run" in admin.get(url_of(connection)).text


def test_the_platforms_tools_join_the_teams_edits_and_never_replace_them(team, admin, platform):
    connection = followed(team, platform)
    following.follow(connection, with_tools(edited="Old", plain="Old", dropped="Old", mended="Old"), "one")
    document = connection.backend.current.spec.document()
    tools = {tool["name"]: tool for tool in document["tools"]}
    tools["edited"]["description"] = "Ours"
    tools["mended"]["steps"] = [{"do": "reply", "result": {"ours": True}}]
    publishing.publish(connection.backend, Backend.model_validate(document), admin.user)

    following.follow(connection, with_tools(added="New", edited="New", plain="New", mended="New"), "two")
    now = connection.backend.current.spec.tool
    descriptions = {name: tool.description for name, tool in now.items()}
    assert descriptions == {"added": "New", "edited": "Ours", "plain": "New", "mended": "New"}
    assert (now["mended"].steps[0].result, following.EDITS_KEPT in connection.reading_notes) == ({"ours": True}, True)


def test_an_agent_that_was_pointed_elsewhere_is_not_overwritten(team, admin, platform):
    agent = followed(team, platform).agent
    admin.post(url_of(agent), main_form(admin.get(url_of(agent))) | {"agent_id": "another"})
    platform.set_prompt("Be brief.")
    connection = visited()
    assert ("now name another agent" in connection.trouble, connection.agent.current.number) == (True, 2)


def test_bookkeeping_is_no_change():
    def agent(calls, voice):
        return {"voice": voice, "updatedAt": calls, "tools": [{"usage_stats": {"total_calls": calls}}]}

    assert reading.fingerprint_of(agent(1, "a")) == reading.fingerprint_of(agent(2, "a"))
    assert reading.fingerprint_of(agent(1, "a")) != reading.fingerprint_of(agent(1, "b"))
