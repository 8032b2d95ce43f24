import json
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluations.alerts import pulls
from evaluations.calls import deleting, deliveries
from evaluations.calls.receiving import receive
from evaluations.connectors.agent import AgentSpec
from evaluations.models import Agent, Alert, Call, ConnectedAgent, Delivery, PlatformCall
from evaluations.platforms import pulling, syncing
from evaluations.scoring import scoring
from evaluations.sources.shared.own_calls import TEST_MARK
from scenarios_app import publishing
from scenarios_app.admin.base import url_of
from tests.support.connecting import STAND_INS, ago, connected, enter_key, followed, pick, production_calls, visited
from tests.support.services import error


@pytest.fixture(autouse=True)
def _no_worker(monkeypatch):
    monkeypatch.setattr(scoring, "offer_new_calls", lambda: None)


def by_webhook(agent, document):
    delivery = receive(agent, "A webhook", json.dumps(document).encode())
    deliveries.digest_deliveries()
    delivery.refresh_from_db()
    return delivery


def alerts_after(**span):
    pulls.notice_failing(timezone.now() + timedelta(**span))
    return list(Alert.objects.filter(resolved_at=None))


@pytest.mark.parametrize("vendor", STAND_INS)
def test_each_ended_call_is_stored_once_across_pages_limits_and_webhooks(team, platform):
    platform.page_size = 3
    connection = followed(team, platform)
    ended = [f"call_{number}" for number in range(7)]
    for number, name in enumerate(ended):
        platform.add_call(name, ago(minutes=number + 2))
    platform.add_call("long", began := ago(minutes=30), has_ended=False)
    platform.add_call("ours", ago(minutes=20), variables={TEST_MARK: "abc"})
    by_webhook(connection.agent, platform.calls["call_0"])
    platform.be_busy(2)
    assert (visited().trouble, production_calls()) == ("", ended)

    by_webhook(connection.agent, platform.calls["call_1"])
    platform.add_call("long", began)
    platform.log.clear()
    visited()
    assert production_calls() == [*ended, "long"]
    assert not [line for line in platform.log if "call_" in line]


def test_calls_that_were_missed_while_the_key_was_wrong_are_recovered(team, admin, platform):
    platform.add_call("before", ago(days=9))
    followed(team, platform)
    platform.key = "a-new-key"
    platform.add_call("during", ago(days=8))
    platform.add_call("later", ago(minutes=1))
    connection = visited()
    assert connection.due_at > timezone.now()
    for url in (url_of(connection), "/evaluations/platformaccount/"):
        assert "Check the key" in admin.get(url).text
    assert alerts_after(minutes=19) == []
    (alert,) = alerts_after(minutes=21)
    assert ("Check the key" in alert.detail, alert.link) == (True, url_of(connection))

    admin.post(url_of(connection.account), {"key": platform.key})
    syncing.sync_platforms()
    assert (ConnectedAgent.objects.get().trouble, production_calls()) == ("", ["before", "during", "later"])
    assert (alerts_after(minutes=22), Alert.objects.count()) == ([], 1)


def test_calls_that_are_listed_and_never_given_raise_an_alert_until_a_later_one_comes(team, platform):
    connection = followed(team, platform)
    facts = {"started_at": ago(minutes=30), "has_ended": True, "fetch_at": timezone.now(), "tries": pulls.TRIES - 1}
    PlatformCall.objects.create(team=connection.team, connection=connection, external_id="gone", **facts)
    visited()
    assert ["has nothing at" in alert.detail for alert in alerts_after(minutes=0)] == [True]
    platform.add_call("good", ago(minutes=5))
    visited()
    assert alerts_after(minutes=0) == []


def test_a_listing_that_breaks_off_loses_none_of_its_older_pages(team, platform, monkeypatch):
    platform.page_size = 1
    followed(team, platform)
    for days in (1, 2, 3):
        platform.add_call(f"call_{days}", ago(days=days))
    note = pulling._note

    def note_and_then_fail(*arguments):
        note(*arguments)
        platform.refusals += [error(500) for _ in range(4)]

    with monkeypatch.context() as patch:
        patch.setattr(pulling, "_note", note_and_then_fail)
        assert "answered 500" in visited().trouble
    visited()
    assert production_calls() == ["call_1", "call_2", "call_3"]


def test_a_call_that_outlasts_the_lists_is_still_fetched(team, platform):
    platform.add_call("long", began := ago(hours=5), has_ended=False)
    platform.add_call("short", ago(minutes=1))
    followed(team, platform)
    platform.add_call("long", began)
    PlatformCall.objects.exclude(fetch_at=None).update(fetch_at=timezone.now())
    visited(), visited()
    assert production_calls() == ["long", "short"]
    assert [row.external_id for row in PlatformCall.objects.all()] == ["short"]


def test_one_call_that_is_gone_or_damaged_holds_up_no_other(team, admin, platform):
    connection = followed(team, platform)
    for name in ("good", "damaged"):
        platform.add_call(name, ago(minutes=5))
    platform.calls["damaged"]["transcript"] = [{"role": "narrator", "message": "Once", "time_in_call_secs": 0}]
    facts = {"external_id": "gone", "started_at": ago(minutes=5), "has_ended": True, "fetch_at": timezone.now()}
    PlatformCall.objects.create(team=connection.team, connection=connection, **facts)
    assert (visited().trouble, production_calls()) == ("", ["good"])
    deliveries.digest_deliveries()
    assert Delivery.objects.get().status == "unreadable"
    assert "The call gone could not be fetched, and will be tried again" in admin.get(url_of(connection)).text


def test_the_first_pull_takes_only_the_newest_calls(team, platform, monkeypatch):
    monkeypatch.setattr(pulling, "MOST_RECENT_CALLS", 3)
    platform.page_size = 2
    for days in range(1, 6):
        platform.add_call(f"call_{days}", ago(days=days))
    followed(team, platform), visited()
    assert production_calls() == ["call_1", "call_2", "call_3"]


def test_no_call_comes_back_that_was_erased_or_is_past_retention(platform, team):
    team.days_of_calls = 2
    team.save()
    platform.add_call("old", ago(days=3))
    platform.add_call("erased", ago(minutes=5))
    followed(team, platform)
    deleting.delete_call(Call.objects.get())
    PlatformCall.objects.all().delete()
    visited()
    assert production_calls() == []


def test_an_agent_that_had_webhooks_keeps_its_calls_once(admin, platform, team):
    agent = publishing.publish(Agent(team=team), AgentSpec(name="Front desk"))
    platform.add_call("call_1", ago(hours=1))
    by_webhook(agent, platform.calls["call_1"])
    connection = connected(admin, platform, agent=agent.pk)
    assert (connection.agent.name, connection.agent.connector) == ("Front desk", "elevenlabs_text")
    assert production_calls() == ["call_1"]


def test_a_worker_whose_lease_ran_out_stores_nothing(admin, platform, monkeypatch):
    enter_key(admin, platform), pick(admin, platform)
    later = timezone.now() + timedelta(minutes=1)

    def taken_over(document):
        ConnectedAgent.objects.update(token="0" * 32, due_at=later)
        return "changed"

    monkeypatch.setattr("evaluations.platforms.reading.fingerprint_of", taken_over)
    syncing.sync_platforms()
    assert (Agent.objects.count(), ConnectedAgent.objects.get().due_at) == (0, later)


def test_an_archived_agent_is_not_pulled(team, platform):
    followed(team, platform)
    Agent.objects.update(archived=True)
    platform.log.clear()
    visited()
    assert platform.log == []
