"""What is stored of a production call, and that deleting it leaves nothing."""

import json
from datetime import timedelta
from pathlib import Path

import pytest
from django.core.files.storage import default_storage
from django.db import connection
from django.utils import timezone

from evaluations.models import Call, Delivery, Discard, Origin, Recording, Take
from evaluations.services import audio, deleting, deliveries, receiving, retention
from evaluations.speech.audio import Audio
from scenarios_app import publishing
from scenarios_app.models import AuditEntry, Scenario, Team
from scenarios_app.spec.base import BadInput
from tests.support.calls import agent, call_file, caller, scenario
from tests.support.scoring import binary

CARD = "4111 1111 1111 1111"


def call(key, text="Hello.", number="+14155550132", days_ago=0):
    started = (timezone.now() - timedelta(days=days_ago)).replace(microsecond=0).isoformat()
    facts = {"id": f"call-id-{key}", "started_at": started, "metadata": {"caller_number": number}}
    return call_file(caller(text), agent("It is booked."), before=None, after=None, **facts)


def on_disk():
    file = Path(connection.settings_dict["NAME"])
    return b"".join(path.read_bytes() for path in file.parent.glob(f"{file.name}*")).decode(errors="replace")


def recorded(row):
    audio.attach_if_missing(row, Audio(b"sound", 1000, [[1], [1]]))
    return Recording.objects.get(call=row).file.name


def test_a_card_reaches_neither_the_disk_nor_the_judge_nor_a_page(line, anthropic, member):
    line.use(binary("Polite"))
    paying = call(1, "It is 5105 1051 0510 5100.")
    line.deliver(paying, paying, json.dumps(paying).encode()[:-5])
    assert "5105 1051" not in on_disk() + json.dumps(anthropic.bodies)
    assert (Call.objects.get().verdict, "∗∗∗∗ 5100" in str(anthropic.bodies)) == ("passed", True)
    broken, author = Delivery.objects.get(status="unreadable").pk, member("author")
    assert "5100" not in author.get(f"/evaluations/delivery/{broken}/change/").text
    assert "hidden afterwards" in anthropic.bodies[0]["messages"][0]["content"]
    assert "5105 1051" in member("admin").get(f"/evaluations/delivery/{broken}/download/").text
    assert receiving.replay(Delivery.objects.filter(status="stored")) == 0


def test_a_team_adds_patterns_or_turns_masking_off(line, team, member):
    def save(**privacy):
        return member("admin").post(f"/scenarios_app/team/{team.pk}/change/", {"name": "Ours", **privacy})

    assert "cannot be used" in save(masks="on", mask_patterns="(").text
    save()
    line.deliver(first := call(1, f"POL-1234, {CARD}"))
    save(masks="on", mask_patterns=r"POL-\d+")
    line.deliver(first, call(2, "POL-1234"))
    stored = [row.evidence.record.events[0].text for row in Call.objects.order_by("pk")]
    assert stored == [f"POL-1234, {CARD}", "▫▫▫-∗∗∗∗"]


@pytest.mark.parametrize("typed", ["(415) 555-0132", "+1 415 555 0132", "0014155550132"])
def test_erasing_a_caller_reaches_recordings_and_raw_messages_and_nobody_else(line, team, member, typed):
    theirs, another = call(1), call(3, number="+14155550232")
    line.deliver(theirs, [call(2), another], another, json.dumps(call(4)).encode()[:-1], b"{not theirs")
    row = Call.objects.get(external_id="call-id-1")
    origin = Origin.objects.create(team=team, call=row, scenario=publishing.publish(Scenario(team=team), scenario()))
    files = [recorded(row), audio.save_file(team.pk, b"a piece", "flac")]
    Take.objects.create(team=team, scenario=origin.scenario, uploaded_as=origin.take_name, file=files[1], duration_ms=1)
    admin = member("admin")
    assert admin.post("/evaluations/call/erase/", {"caller": typed}).context["found"]["count"] == 2
    admin.post("/evaluations/call/erase/", {"caller": typed, "confirmed": ""})
    audio.remove_discarded()
    assert [each.external_id for each in Call.objects.all()] == ["call-id-3"]
    assert list(Delivery.objects.exclude(body=b"").values_list("status", flat=True)) == ["unreadable"]
    assert not any([*map(default_storage.exists, files), Take.objects.exists(), Discard.objects.exists()])
    assert AuditEntry.objects.filter(kind="change").get().detail == "2 calls"


@pytest.mark.parametrize(
    ("typed", "stored", "is_theirs"),
    [
        ("06 12 34 56 78", "+33612345678", True),
        ("+44 (0)20 7946 0132", "020 7946 0132", True),
        ("415-555-0199", "sip:+14155550199@example.com", True),
        ("+1 207 946 0132", "+442079460132", False),
        ("555 0132", "+14155550132", False),
    ],
)
def test_a_callers_number_is_known_in_any_spelling_and_behind_much_metadata(line, team, typed, stored, is_theirs):
    theirs = call(1, number=stored)
    line.deliver(theirs | {"metadata": dict.fromkeys(map(str, range(50)), "x") | theirs["metadata"]})
    assert deleting.calls_of_caller(team, typed).exists() == is_theirs


def test_deleting_waits_for_a_late_event_and_spares_a_longer_id(line, team):
    line.deliver(first := call(1), json.dumps(call(10, number="")).encode()[:-1])
    row = Call.objects.get()
    receiving.receive(row.agent, "Your own code", json.dumps(first).encode())
    with pytest.raises(BadInput, match="still waiting"):
        deleting.delete_call(row)
    deliveries.digest_deliveries()
    deleting.delete_call(row)
    assert (Call.objects.count(), Delivery.objects.get().status) == (0, "unreadable")


def test_retention_deletes_only_what_is_past_it(line, team):
    line.deliver(call("new"), call("older", days_ago=10), call("oldest", days_ago=40))
    files = [recorded(row) for row in Call.objects.order_by("pk")]
    assert not retention.teams_due()
    Team.objects.update(days_of_calls=30, days_of_recordings=7)
    retention.apply_retention()
    audio.remove_discarded()
    assert [row.external_id for row in Call.objects.order_by("pk")] == ["call-id-new", "call-id-older"]
    assert (list(map(default_storage.exists, files)), Delivery.objects.count()) == ([True, False, False], 2)
    assert not retention.teams_due()
