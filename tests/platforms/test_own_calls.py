"""No part of a call that a test made is ever a production call."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluations.calls import deliveries
from evaluations.calls.receiving import receive
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Delivery, Recording, Run
from evaluations.sources.shared.own_calls import TEST_MARK
from scenarios_app import publishing
from tests.support.connecting import ago, production_calls
from tests.support.playing import planned

RECORDING = {"type": "post_call_audio", "data": {"conversation_id": "one", "audio_url": "https://example.com/a.mp3"}}
DIALLED, OURS = "+12025550143", "+12025550100"


@pytest.fixture
def agent(team, monkeypatch):
    monkeypatch.setattr(deliveries, "enqueue", lambda *_, **__: False)
    return publishing.freeze(Agent, team, AgentSpec(name="Bistro", connector="elevenlabs", agent_id="a")).owner


def deliver(agent, *documents):
    """Whatever was put off is read again too."""
    for document in documents:
        receive(agent, "A webhook", json.dumps(document).encode())
    Delivery.objects.exclude(due_at=None).update(due_at=timezone.now())
    deliveries.digest_deliveries()
    deliveries.digest_recordings()


def transcript(call_id, variables, started_at):
    data = {
        "conversation_id": call_id,
        "transcript": [{"role": "user", "message": "Hello.", "time_in_call_secs": 1}],
        "metadata": {"start_time_unix_secs": started_at.timestamp()},
        "conversation_initiation_client_data": {"dynamic_variables": variables},
    }
    return {"type": "post_call_transcription", "data": data}


@pytest.mark.parametrize(("mark", "stored"), [(TEST_MARK, []), ("X-Voiceproof-Trial", []), ("shop", ["one"])])
def test_a_recording_waits_until_its_transcript_shows_whose_call_it_was(agent, mark, stored):
    deliver(agent, RECORDING)
    assert production_calls() == []
    many = {f"variable_{number}": "x" for number in range(50)}
    deliver(agent, transcript("one", many | {mark: "abc"}, ago(minutes=1)))
    assert (production_calls(), Recording.objects.count()) == (stored, len(stored))
    assert not Delivery.objects.exclude(due_at=None)
    assert stored or not Delivery.objects.exclude(body=b"")


def test_a_recording_with_no_transcript_is_stored_in_the_end_and_goes_if_it_was_ours(agent):
    deliver(agent, RECORDING)
    Delivery.objects.update(received_at=ago(hours=2))
    deliver(agent)
    assert production_calls() == ["one"]
    deliver(agent, transcript("one", {TEST_MARK: "abc"}, ago(hours=2)))
    assert production_calls() == []


def test_a_telephone_call_is_known_by_the_number_that_a_run_was_dialling_from(agent, team):
    team.numbers_to_dial = DIALLED
    team.save()
    line = {"url": DIALLED, "proxy": "127.0.0.1:9", "caller_id": "1 (202) 555-0100", "backend": "restaurant"}
    planned(team, AgentSpec(name="By telephone", connector="sip", **line))
    began = ago(hours=1)
    Run.objects.update(created_at=began, finished_at=began + timedelta(minutes=10))
    calls = {"before": (OURS, -5), "ours": (OURS, 5), "meanwhile": ("+12025550199", 5), "after": (OURS, 15)}
    for name, (number, minutes) in calls.items():
        deliver(agent, transcript(name, {"system__caller_id": number}, began + timedelta(minutes=minutes)))
    assert production_calls() == ["after", "before", "meanwhile"]
