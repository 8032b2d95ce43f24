"""No part of a call that a test made is ever a production call."""

import json
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluations.calls import deliveries
from evaluations.calls.receiving import receive
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Delivery, Recording, Run
from evaluations.scoring import scoring
from evaluations.sources.shared.own_calls import TEST_MARK
from scenarios_app import publishing
from tests.support.connecting import ago, production_calls
from tests.support.playing import planned

RECORDING = {"type": "post_call_audio", "data": {"conversation_id": "one", "audio_url": "https://example.com/a.mp3"}}
DIALLED, OURS = "+12025550143", "+12025550100"


@pytest.fixture
def agent(team, monkeypatch):
    monkeypatch.setattr(scoring, "offer_new_calls", lambda: None)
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


def telephone(team, **settings):
    spec = AgentSpec(name="By telephone", connector="sip", url=DIALLED, proxy="127.0.0.1:9", **settings)
    publishing.publish(publishing.named(Agent, team, spec.name), spec)


def ring(agent, **callers):
    for name, number in callers.items():
        deliver(agent, transcript(name, {"system__caller_id": number}, ago(minutes=5)))


def test_a_call_from_a_sip_agents_caller_id_is_a_test_even_if_no_run_here_made_it(agent, team):
    telephone(team, caller_id="+12025550199")
    telephone(team, caller_id=OURS)
    ring(agent, ours=OURS, national="(202) 555-0100", by_sip=f"sip:{OURS}@trunk.example", former="+12025550199")
    assert production_calls() == ["former"]


def test_a_team_can_list_a_number_that_only_an_agent_file_has(agent, team, admin):
    url, form = f"/scenarios_app/team/{team.pk}/change/", {"name": team.name}
    assert "is not a telephone number" in admin.post(url, form | {"numbers_of_tests": "CI"}).text
    admin.post(url, form | {"numbers_of_tests": "020 7946 0018\r\n202 555 0100"})
    ring(agent, ours=OURS, abroad="+442079460018", real="+12025550199", withheld="anonymous")
    assert production_calls() == ["real", "withheld"]


def test_a_caller_id_that_real_calls_share_marks_a_test_only_during_a_run(agent, team):
    team.numbers_to_dial = DIALLED
    team.save()
    line = {"url": DIALLED, "proxy": "127.0.0.1:9", "caller_id": "1 (202) 555-0100", "backend": "restaurant"}
    planned(team, AgentSpec(name="By telephone", connector="sip", shares_caller_id=True, **line))
    began = ago(hours=1)
    Run.objects.update(created_at=began, finished_at=began + timedelta(minutes=10))
    calls = {"before": (OURS, -5), "ours": (OURS, 5), "meanwhile": ("+12025550199", 5), "after": (OURS, 15)}
    for name, (number, minutes) in calls.items():
        deliver(agent, transcript(name, {"system__caller_id": number}, began + timedelta(minutes=minutes)))
    assert production_calls() == ["after", "before", "meanwhile"]
