"""A LiveKit server. LIVEKIT_AGENT_NAME names a running agent that has route_tools, and keeps any tools that it has.

VOICEPROOF_TEST_SECRET is that agent's.
"""

import asyncio

import pytest
from livekit import api

from evaluations.connectors.agent import AgentSpec
from evaluations.sources.vendors.livekit import TEST_ROOM
from scenarios_app.spec.base import BadInput
from tests.support.calls import scenario
from tests.support.playing import trial
from tests.support.telephone import HARMLESS, happenings

HELLO = scenario(HARMLESS, input={"turns": ["Hello, what can you help me with?"]})


class Project:
    def __init__(self, given):
        self.secret, self.key_id, self.url = given("LIVEKIT_API_SECRET"), given("LIVEKIT_API_KEY"), given("LIVEKIT_URL")
        self.agent_name, self.test_secret = given("LIVEKIT_AGENT_NAME"), given("VOICEPROOF_TEST_SECRET")

    def call(self, connector="livekit_room_text"):
        settings = {"url": self.url, "key_id": self.key_id, "dispatch_name": self.agent_name, "routes_tools": True}
        agent = AgentSpec(name="Contract", connector=connector, **settings)
        return trial(agent, HELLO, other_secrets={"api_secret": self.secret, "test_secret": self.test_secret})

    async def rooms_named(self, name):
        async with api.LiveKitAPI(self.url, self.key_id, self.secret) as client:
            return list((await client.room.list_rooms(api.ListRoomsRequest(names=[name]))).rooms)


@pytest.fixture
def project(given):
    return Project(given)


@pytest.mark.parametrize("connector", ["livekit_room_text", "livekit_room"])
def test_a_call_is_answered_and_leaves_no_room(project, connector):
    attempt = project.call(connector)
    assert attempt.grade.verdict == "passed", [check.reason for check in attempt.grade.deciding]
    assert happenings(attempt.call)[-1].startswith("agent: ")
    assert not asyncio.run(project.rooms_named(TEST_ROOM + attempt.call.id))


def test_a_wrong_secret_is_refused(project):
    project.secret = "not-a-real-secret-but-of-a-usual-length"
    with pytest.raises(BadInput, match="Check the key"):
        project.call()


def test_a_wrong_agent_stops_the_run(project):
    project.agent_name = "an-agent-that-does-not-exist"
    assert "Check its name" in project.call().setup_fault
