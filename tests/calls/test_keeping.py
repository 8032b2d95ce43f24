"""What is stored of a production call, and for how long."""

import json

from django.core.files.storage import default_storage

from evaluations.calls import receiving, retention
from evaluations.models import Call, Delivery
from evaluations.storage import audio_files
from scenarios_app.models import Team
from tests.support.kept_calls import CARD, call, on_disk, recorded
from tests.support.scoring import binary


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


def test_retention_deletes_only_what_is_past_it(line, team):
    line.deliver(call("new"), call("older", days_ago=10), call("oldest", days_ago=40))
    files = [recorded(row) for row in Call.objects.order_by("pk")]
    assert not retention.teams_due()
    Team.objects.update(days_of_calls=30, days_of_recordings=7)
    retention.apply_retention()
    audio_files.remove_discarded()
    assert [row.external_id for row in Call.objects.order_by("pk")] == ["call-id-new", "call-id-older"]
    assert (list(map(default_storage.exists, files)), Delivery.objects.count()) == ([True, False, False], 2)
    assert not retention.teams_due()
