"""Probes, limits on requests, and the page for workers."""

from django.test import Client
from prometheus_client.parser import text_string_to_metric_families

from evaluations.calls.receiving import receive
from evaluations.jobs import presence
from evaluations.models import Agent
from portal.middleware import limits, machines
from tests.support.playing import agent_spec, planned
from tests.support.tokens import client_of


def test_pages_and_metrics_tell_of_waiting_work_and_of_no_worker(team, member, settings):
    planned(team, agent_spec("http://127.0.0.1:1"), repeats=7)
    receive(Agent.objects.get(), "test", b"{}")
    viewer, monitor = member("viewer"), Client(HTTP_HOST="any-address", headers={"Authorization": "Bearer watching"})
    page = viewer.get("/evaluations/process/")
    assert [(each.work.label, each.waiting) for each, _ in page.context["backlog"] if each.waiting] == [
        ("Trials to play", 7),
        ("Deliveries to read", 1),
    ]
    assert "No worker is running" in page.text
    presence.report("worker", ["play_run"])
    assert "No worker is running" not in viewer.get("/").text
    assert monitor.get("/readyz").json() == {"database": True, "worker": True, "queue": True}

    assert monitor.get("/metrics").status_code == 404
    settings.METRICS_TOKEN = "watching"
    assert viewer.get("/metrics").status_code == 401
    families = text_string_to_metric_families(monitor.get("/metrics").text)
    figures = {(each.name, *each.labels.values()): each.value for family in families for each in family.samples}
    assert (figures["voiceproof_waiting", "play_run"], figures["voiceproof_processes", "worker"]) == (7, 1)


def test_a_sender_over_its_rate_is_refused_and_others_are_not(team, member, monkeypatch):
    monkeypatch.setattr(limits, "A_MINUTE", 2)
    monkeypatch.setattr(machines, "A_MINUTE_FROM_A_SENDER", 2)
    monkeypatch.setattr(limits, "time", type("Stopped", (), {"time": lambda: 15}))
    api, person = client_of(team), member()
    for ask in (lambda: api.get("/api/v1/runs"), lambda: person.get("/"), lambda: api.post("/api/v1/inbound/x/")):
        assert [ask().get("Retry-After") for _ in range(3)] == [None, None, "45"]
    assert member().get("/").status_code == 200


def test_a_body_over_its_limit_is_refused_unread(team, member):
    for client, path, megabytes in [
        (Client(), "/login/", 1),
        (client_of(team), "/api/v1/runs", 20),
        (member(), "/", 512),
    ]:
        refused = client.post(path, CONTENT_LENGTH=str(megabytes * 2**20 + 1))
        assert (refused.status_code, f"{megabytes} MB" in refused.text) == (413, True)


def test_pages_run_only_the_portals_own_scripts(db):
    assert "script-src 'self' 'unsafe-eval';" in Client().get("/login/")["Content-Security-Policy"]


def test_a_webhooks_address_works_with_no_final_slash_and_a_longer_one_is_no_crash(db):
    assert "Copy it again" in Client().post("/api/v1/inbound/wrong").json()["error"]
    assert Client().post("/api/v1/inbound/wrong/more").status_code == 404
