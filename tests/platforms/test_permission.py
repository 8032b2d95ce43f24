"""Only an admin lets a test reach production tools, and only for one agent."""

import asyncio

import pytest

from evaluations.authoring.authoring import Author
from evaluations.authoring.starters import install_starter
from evaluations.connectors.agent import AgentSpec
from evaluations.connectors.permission import as_allowed_by, as_edit_of, has_permission
from evaluations.connectors.production_tools import GRANTS, PERMISSION, STATEMENT
from evaluations.models import Agent, PlatformAccount
from evaluations.platforms import accounts
from evaluations.runs import plans, run_requests
from evaluations.runs.request import RunRequest
from evaluations.simulation.plan import Plan
from evaluations.simulation.trial_runner import TrialRunner
from scenarios_app import publishing
from scenarios_app.admin.base import url_of
from scenarios_app.models import Role, Team
from scenarios_app.spec.base import BadInput
from tests.support.forms import main_form
from tests.support.playing import planned

HOSTED = {"name": "Bistro", "connector": "elevenlabs_text", "agent_id": "one", "url": "http://127.0.0.1:9"}
ALLOWED = HOSTED | {PERMISSION: True}


def stored(team, settings):
    return publishing.publish(publishing.named(Agent, team, "Bistro"), AgentSpec(**settings))


def opened(client):
    url = url_of(Agent.objects.get())
    form = main_form(client.get(url))
    return lambda **changes: client.post(url, form | changes, follow=True)


def is_allowed():
    return has_permission(Agent.objects.get().current.spec)


def test_on_the_form_only_an_admin_can_tick_it(team, member, admin):
    stored(team, HOSTED)
    opened(member("author"))(**{PERMISSION: "on"})
    assert not is_allowed()
    opened(admin)(**{PERMISSION: "on"})
    opened(member("author"))(timeout_seconds=5)
    assert (is_allowed(), Agent.objects.get().current.number) == (True, 3)


@pytest.mark.parametrize(
    ("role", "change"),
    [
        ("author", {"agent_id": "two"}),
        ("admin", {"agent_id": "two"}),
        ("author", {"connector": "vapi_text"}),
        ("admin", {"url": "http://127.0.0.1:10"}),
    ],
)
def test_it_lapses_when_the_agent_becomes_another(team, member, role, change):
    stored(team, ALLOWED)
    assert "may no longer use production tools" in opened(member(role))(**change).text
    assert not is_allowed()


LOCAL = {"connector": "livekit_local", "program": "bistro"}
ROOM = {"connector": "livekit_room", "url": "wss://one.example", "key_id": "k"}
BOT = {"connector": "webrtc", "url": "https://one.example"}
PHONE_BOT = {"connector": "twilio", "url": "wss://one.example"}
SIP = {"connector": "sip", "url": "sip:bot@one.example"}


@pytest.mark.parametrize(
    ("agent", "change", "stands"),
    [
        (HOSTED, {"connector": "elevenlabs"}, True),
        (LOCAL, {"connector": "livekit_local_text"}, True),
        (LOCAL, {"program": "clinic"}, False),
        (LOCAL, ROOM, False),
        (ROOM, {"connector": "livekit_room_text", "key_id": "renewed"}, True),
        (ROOM, {"url": "wss://two.example"}, False),
        (ROOM, {"dispatch_name": "clinic"}, False),
        (BOT, {"greeting_seconds": 0}, True),
        (BOT, {"url": "https://two.example"}, False),
        (BOT | {"connector": "http"}, BOT, False),
        (PHONE_BOT, {"greeting_seconds": 0}, True),
        (PHONE_BOT, {"url": "wss://two.example"}, False),
        (SIP, {"url": "sip:desk@one.example"}, False),
        (SIP, {"proxy": "trunk.example"}, False),
    ],
)
@pytest.mark.parametrize("grant", GRANTS)
def test_with_every_connector_it_stands_only_for_the_same_agent(agent, change, stands, grant):
    earlier = agent | {"name": "Bistro", grant: True}
    assert has_permission(as_edit_of(AgentSpec(**earlier), AgentSpec(**earlier | change))) == stands


def start(agent):
    """No trial is played, so nothing is called."""

    async def enter():
        secrets = {"api_secret": "s" * 32, "test_secret": "t"}
        async with TrialRunner(Plan(AgentSpec(name="Bistro", **agent), other_secrets=secrets)):
            return True

    return asyncio.run(enter())


@pytest.mark.parametrize(
    "agent", [BOT, BOT | {"url": "http://127.0.0.1:9"}, PHONE_BOT, ROOM | {"url": "ws://127.0.0.1:9"}]
)
def test_an_agent_that_starts_when_it_is_called_is_not_called_without_an_admins_word(agent):
    with pytest.raises(BadInput, match=f"No call was made.*{STATEMENT}.*{PERMISSION}"):
        start(agent)


@pytest.mark.parametrize("more", [{STATEMENT: True}, {PERMISSION: True}, {"url": "ws://localhost:9"}])
def test_a_phone_bot_needs_either_word_unless_it_is_on_this_host(more):
    assert start(PHONE_BOT | more)


def test_only_an_admin_can_say_that_tools_are_routed(team, member, admin):
    stored(team, PHONE_BOT | {"name": "Bistro"})
    opened(member("author"))(**{STATEMENT: "on"})
    assert not is_allowed()
    opened(admin)(**{STATEMENT: "on"})
    assert Agent.objects.get().current.spec.settings.routes_tools


def test_the_word_that_tools_are_routed_does_not_keep_an_old_versions_permission_alive():
    old = AgentSpec(name="Bistro", **BOT, routes_tools=True, allow_production_tools=True)
    played = as_allowed_by(AgentSpec(name="Bistro", **BOT, routes_tools=True), old).settings
    assert (played.routes_tools, played.allow_production_tools) == (True, False)


def test_a_tick_is_not_merged_onto_an_id_that_a_colleague_has_since_typed(team, member, admin):
    stored(team, HOSTED)
    save = opened(admin)
    opened(member("author"))(agent_id="two")
    save(**{PERMISSION: "on"})
    assert not is_allowed()


def test_an_author_cannot_restore_it_and_an_old_version_is_not_played_with_it(team, member):
    run = planned(team, AgentSpec(**ALLOWED, backend="restaurant"))
    assert plans.run_plan(run).agent.settings.allow_production_tools
    agent = stored(team, HOSTED)
    member("author").post(f"/evaluations/agent/{agent.pk}/restore/1/")
    run = type(run).objects.get()
    assert (is_allowed(), plans.run_plan(run).agent.settings.allow_production_tools) == (False, False)


@pytest.mark.parametrize(("before", "sent"), [(HOSTED, ALLOWED), (ALLOWED, ALLOWED | {"agent_id": "two"})])
def test_an_authors_file_cannot_set_it_or_move_it(team, before, sent):
    stored(team, before)
    asked = RunRequest(agent=AgentSpec(**sent, backend="restaurant"), suite=install_starter(team, "restaurant").name)
    with pytest.raises(BadInput, match="Only an admin"):
        run_requests.plan(Author(team, None, Role.AUTHOR), asked)


def test_a_platforms_key_goes_only_to_its_own_teams_agents_at_its_own_address(team):
    accounts.save(PlatformAccount(team=team, platform="elevenlabs", address=HOSTED["url"]), "shared")
    agent = AgentSpec(**HOSTED)
    assert plans.agent_plan(team, agent).key == "shared"
    assert plans.agent_plan(team, agent, {"key": "its own"}).key == "its own"
    assert plans.agent_plan(team, AgentSpec(**HOSTED | {"url": "http://127.0.0.1:10"})).key is None
    assert plans.agent_plan(Team.objects.create(name="Rivals"), agent).key is None
