"""A secret that is masked in a call cannot be heard in its recording, by whichever way that came."""

import base64
import errno
import io
import json
from datetime import timedelta
from pathlib import Path

import numpy as np
import pytest
from aiohttp import web
from django.core.files.base import ContentFile
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse
from django.utils import timezone
from text_to_num import alpha2digit

from evaluations.audio import files, recognition, sound
from evaluations.audio.stretches import text_of
from evaluations.calls import deliveries, fetching, receiving, silencing
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Call, Origin, Recording, Take
from evaluations.storage import audio_files
from evaluations.upkeep import rekeying
from scenarios_app import publishing
from scenarios_app.models import Team
from tests.stored.steps import run_step
from tests.support.calls import agent, call_file, caller
from tests.support.page_tasks import do_page_tasks
from tests.support.sounds import CALLER_VOICE, audio_file, keyed, spoken, track

CARD = "It is 4111 1111 1111 1111."
HELLO, PAYS, THANKS = caller("Hello there.", 0, 2000), caller(CARD, 4000, 8000), agent("Thank you.", 10_000, 12_000)
HUM = (np.sin(np.arange(12 * sound.RATE) * 2 * np.pi * 300 / sound.RATE) / 4).astype(np.float32)


@pytest.fixture
def line(transactional_db, team, settings, tmp_path):
    settings.MEDIA_ROOT = tmp_path / "audio"
    return publishing.freeze(Agent, team, AgentSpec(name="Line")).owner


@pytest.fixture
def send(line, serve):
    """Delivers a call whose recording is a hum on both channels, unless another is given."""

    def send(*parts, sides=(HUM, HUM), **facts):
        vendor.answer = lambda _: web.Response(body=audio_file(*sides))
        deliver(line, call_file(*parts, before=None, after=None, id="c", recording_url=vendor.url, **facts))

    vendor = serve(lambda _: {})
    return send


def deliver(line, document):
    receiving.receive(line, "Vendor", json.dumps(document).encode())
    deliveries.digest_deliveries()
    deliveries.digest_recordings()


def work():
    fetching.fetch_recordings()
    silencing.mask_recordings()
    audio_files.remove_discarded()


def stored(settings):
    return [path for path in Path(settings.MEDIA_ROOT).rglob("*") if path.is_file()]


def silent_seconds(settings):
    """In the one file that is stored."""
    (path,) = stored(settings)
    channels = files.decode(io.BytesIO(path.read_bytes()))
    seconds = range(len(channels) // sound.RATE)
    return [n for n in seconds if np.abs(channels[n * sound.RATE : (n + 1) * sound.RATE]).max() < 30]


def seen_by(client):
    """The call's page, and whether its recording is served."""
    path = f"/evaluations/call/{Call.objects.get().pk}"
    return client.get(f"{path}/change/").text, client.get(f"{path}/recording/").status_code == 200


def heard(samples):
    return alpha2digit(text_of(recognition.transcribe(samples, "en")), "en", 0).lower()


def test_a_spoken_card_cannot_be_heard_in_what_is_stored(line, member, settings):
    digits = "five one zero five, one zero five one, zero five one zero, five one zero zero"
    said = spoken(f"My card number is {digits}.", CALLER_VOICE)
    speaker = track(18, (500, spoken("I would like a table for tomorrow.", CALLER_VOICE)), (5000, said))
    other = track(18, (15_000, spoken("We have a table.")))
    assert "510510510510" in "".join(filter(str.isdigit, heard(speaker)))
    upload = {"files": SimpleUploadedFile("call.wav", audio_file(speaker, other + speaker / 10))}
    (client := member()).post(f"/evaluations/agent/{line.pk}/incoming/upload/", upload)
    deliveries.digest_recordings()
    (path,) = stored(settings)
    first, second = (heard(sound.from_pcm(side.copy())) for side in files.decode(io.BytesIO(path.read_bytes())).T)
    assert not any(map(str.isdigit, first + second))
    assert ("table for tomorrow" in first, "have a table" in second) == (True, True)
    page, is_served = seen_by(client)
    assert ("Silenced from 0:0" in page, is_served) == (True, True)
    client.post(f"/evaluations/call/{Call.objects.get().pk}/scenario/")
    do_page_tasks()
    assert not any(character.isdigit() for take in Take.objects.all() for character in take.heard)


def test_a_fetched_recording_is_silenced_on_both_channels_and_in_its_waveform(send, settings):
    send(HELLO, PAYS, THANKS)
    fetching.fetch_recordings()
    assert silent_seconds(settings) == [4, 5, 6, 7]
    assert [(max(side[400:800]), min(side[:300]) > 0) for side in Recording.objects.get().peaks] == [(0, True)] * 2


def test_a_team_that_does_not_mask_keeps_all_of_it(send, settings):
    Team.objects.update(masks=False)
    send(HELLO, PAYS, THANKS, sides=[HUM / 100 + track(12, (4000, keyed("1234")))])
    work()
    assert (silent_seconds(settings), Recording.objects.get().silenced) == ([], None)


def test_keypad_tones_go_though_the_transcript_shows_none(send, settings):
    send(HELLO, THANKS, sides=[track(12, (0, HUM[: 3 * sound.RATE]), (4000, keyed("4111111111111111")))])
    work()
    assert silent_seconds(settings)[:7] == list(range(4, 11))


def test_with_no_times_no_recording_is_kept_and_the_page_says_why(send, settings, member):
    send(caller("Hello there."), caller(CARD))
    work()
    page, is_served = seen_by(member())
    assert (stored(settings), bytes(Recording.objects.get().sealed), is_served) == ([], b"", False)
    assert ("No recording was kept" in page, "has no times" in page) == (True, True)


def test_a_recording_is_masked_anew_when_its_transcript_grows(send, settings, member):
    send(HELLO)
    work()
    send(HELLO, metadata={"mood": "calm"})
    assert (silent_seconds(settings), seen_by(member())[1]) == ([], True)
    send(HELLO, PAYS, THANKS)
    page, is_served = seen_by(member())
    assert ("once it has been masked" in page, is_served) == (True, False)
    work()
    assert (silent_seconds(settings), seen_by(member())[1]) == ([4, 5, 6, 7], True)


def test_a_transcript_that_grows_during_the_fetch_is_not_missed(send, settings, monkeypatch):
    def keep_meanwhile(*arguments):
        monkeypatch.undo()
        send(HELLO, PAYS, THANKS)
        return audio_files.keep(*arguments)

    send(HELLO)
    monkeypatch.setattr(silencing, "keep", keep_meanwhile)
    fetching.fetch_recordings()
    assert not Recording.objects.get().is_playable
    work()
    assert silent_seconds(settings) == [4, 5, 6, 7]


def elevenlabs(kind, **data):
    return {"type": f"post_call_{kind}", "data": {"conversation_id": "c", **data}}


def elevenlabs_audio():
    return elevenlabs("audio", full_audio=base64.b64encode(audio_file(HUM, kind="mp3")).decode())


@pytest.mark.parametrize("audio_first", [True, False])
def test_elevenlabs_audio_is_never_stored_in_clear(line, settings, member, audio_first):
    turns = [("agent", "How can I help?", 0), ("user", CARD, 4), ("agent", "Thank you.", 8)]
    transcript = [{"role": role, "message": text, "time_in_call_secs": at} for role, text, at in turns]
    messages = [elevenlabs_audio(), elevenlabs("transcription", transcript=transcript)][:: 1 if audio_first else -1]
    deliver(line, messages[0])
    work()
    page, is_served = seen_by(member())
    assert (stored(settings), is_served, "waiting for the call" in page) == ([], False, audio_first)
    assert not any(b"OggS" in bytes(row.sealed)[:4] for row in Recording.objects.all())
    settings.SECRET_KEY, settings.SECRET_KEY_FALLBACKS = "another key", [settings.SECRET_KEY]
    rekeying.rotate(forget_unreadable=False)
    settings.SECRET_KEY_FALLBACKS = []
    deliver(line, messages[1])
    work()
    assert (silent_seconds(settings), bytes(Recording.objects.get().sealed)) == ([4, 5, 6, 7, 8], b"")


def test_audio_does_not_wait_for_ever_for_its_transcript(line, settings, member):
    deliver(line, elevenlabs_audio())
    work()
    wait = Recording.objects.get().due_at - timezone.now()
    assert wait < timedelta(days=1)
    Recording.objects.update(sealed_at=timezone.now() - wait - timedelta(minutes=1), due_at=timezone.now())
    work()
    assert (stored(settings), bytes(Recording.objects.get().sealed)) == ([], b"")
    assert "No transcript came" in seen_by(member())[0]


def stored_in_clear(send):
    """As an upgrade finds it."""
    Team.objects.update(masks=False)
    send(HELLO, agent("Go on, please.", 2500, 3500), PAYS, THANKS)
    work()
    Team.objects.update(masks=True)
    run_step("evaluations", "queue_stored")


def test_what_was_stored_before_is_masked_once_and_its_takes_follow(send, settings, member, team):
    stored_in_clear(send)
    page = (client := member()).post(f"/evaluations/call/{Call.objects.get().pk}/scenario/", follow=True)
    assert "waiting to be masked" in page.text
    origin = Origin.objects.get()
    for words, name in [("Hello there.", origin.take_name), (CARD, origin.take_name), (CARD, "an actor.wav")]:
        its_own = {"line": words, "uploaded_as": name, "file": audio_files.save_file(team.pk, b"a take", "flac")}
        Take.objects.create(team=team, scenario=origin.scenario, duration_ms=1, **its_own)
    view = "admin:scenarios_app_scenario_play_take"
    paths = [reverse(view, args=[origin.scenario_id, take.pk]) for take in Take.objects.all()]
    assert [client.get(path).status_code for path in paths] == [404, 404, 200]
    work()
    assert [client.get(path).status_code for path in paths] == [200, 404, 200]
    assert {(take.line, take.uploaded_as) for take in Take.objects.all()} == {
        ("Hello there.", origin.take_name),
        (CARD, "an actor.wav"),
    }
    assert len(stored(settings)) == 3
    for take in Take.objects.all():
        take.file.delete()
    assert (silent_seconds(settings), silencing.waiting().exists()) == ([4, 5, 6, 7], False)


def test_a_full_disk_leaves_no_part_of_a_file_and_costs_no_recording(send, settings, member, monkeypatch):
    def until_full(*_):
        yield b"OggS"
        raise OSError(errno.ENOSPC, "No space left on device")

    stored_in_clear(send)
    before = stored(settings)
    with monkeypatch.context() as patch:
        patch.setattr(ContentFile, "chunks", until_full)
        work()
    page, is_served = seen_by(member())
    assert (stored(settings), "will be tried again" in page, is_served) == (before, True, False)
    Recording.objects.update(due_at=timezone.now())
    work()
    assert silent_seconds(settings) == [4, 5, 6, 7]
