import hmac
import json

import pytest
from django.test import Client

from evaluations.calls import receiving
from evaluations.models import Agent, Delivery, Inbox
from evaluations.sources.vendors.elevenlabs import AUDIO_EVENTS
from scenarios_app import vault


def post(inbox, **headers):
    return Client().post(f"/api/v1/inbound/{inbox.token}/", "{}", content_type="application/json", headers=headers)


@pytest.fixture
def agent(line):
    return Agent.objects.get(pk=line.pk)


def test_settings_are_checked_saved_and_used_and_leave_the_secret_alone(agent, member):
    admin, page = member("admin"), f"/evaluations/agent/{agent.pk}/incoming/"
    admin.post(f"{page}set-up/", {"vendor": "vapi"})
    inbox = Inbox.objects.get()
    secret = vault.reveal(agent, [inbox.audience])[inbox.audience]
    signature = hmac.digest(secret.encode(), b"{}", "sha256").hex()

    def save(header):
        typed = {"vendor": "vapi", "settings": "", "setting-signature_header": header, "setting-timestamp_header": ""}
        return admin.post(f"{page}set-up/", typed, follow=True).text

    assert "Use only letters, digits" in save("my proof")
    assert post(inbox, proof=signature).status_code == 401
    assert 'value="Proof"' in save(" Proof ")
    assert post(inbox, proof=signature).status_code == 200
    save("")
    assert Inbox.objects.get().settings == {}


def test_an_inbox_whose_plug_in_is_missing_opens_asks_for_a_retry_and_can_be_removed(agent, member):
    inbox = Inbox.objects.create(team=agent.team, agent=agent, vendor="uninstalled", settings={"region": "eu"})
    vault.store(agent, inbox.audience, "kept")
    admin, page = member("admin"), f"/evaluations/agent/{agent.pk}/incoming/"
    assert (post(inbox, authorization="Bearer kept").status_code, Delivery.objects.count()) == (503, 0)
    assert "Its plug-in is not installed" in member("viewer").get(page).text
    assert (
        "is not installed" in admin.post(f"{page}set-up/", {"vendor": "uninstalled", "secret": "x"}, follow=True).text
    )
    assert vault.reveal(agent, [inbox.audience]) == {inbox.audience: "kept"}
    admin.post(f"{page}set-up/", {"vendor": "uninstalled", "close": ""})
    assert not Inbox.objects.exists()


@pytest.mark.parametrize("kind", [*AUDIO_EVENTS, "post_call_transcription"])
def test_a_message_with_a_recording_waits_apart(agent, kind):
    body = json.dumps({"data": {"full_audio": "A" * 1000}, "type": kind}).encode()
    assert receiving.receive(agent, "ElevenLabs", body).is_recording == (kind in AUDIO_EVENTS)
