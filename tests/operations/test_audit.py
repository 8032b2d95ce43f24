import pytest

from evaluations.models import Call
from scenarios_app.models import AuditEntry, Scenario, Team
from tests.support.calls import scenario_file
from tests.support.playing import agent_spec, planned, played
from tests.support.services import http_agent
from tests.support.tokens import client_of

pytestmark = pytest.mark.django_db(transaction=True)


def trail():
    return list(AuditEntry.objects.exclude(kind="sign_in").order_by("pk").values_list("kind", "action", "detail"))


def test_changes_and_exports_are_told_in_words_and_nothing_else_is(team, member, serve):
    run, admin = played(planned(team, agent_spec(serve(http_agent()).url), repeats=1)), member("admin")
    admin.get("/")
    admin.post(f"/scenarios_app/team/{team.pk}/change/", {"name": ""})
    admin.post(f"/scenarios_app/team/{team.pk}/switch/")
    assert trail() == []

    kept = {"name": team.name, "masks": "on", "judge_daily_cap_usd": "25"}
    admin.post(f"/scenarios_app/team/{team.pk}/change/", {**kept, "days_of_calls": 30})
    ticked = {"_selected_action": Scenario.objects.get().pk}
    admin.post("/scenarios_app/scenario/", {"action": "export_these", **ticked})
    admin.post("/scenarios_app/scenario/", {"action": "archive", **ticked})
    admin.get("/evaluations/call/export/?metadata=caller_number%3D4155550132")
    admin.get(f"/evaluations/call/{Call.objects.get().pk}/download/")
    admin.post(f"/evaluations/run/{run.pk}/remove/")
    assert trail() == [
        ("change", "Team: change", "team “Front of house”; Days to keep production calls: 30"),
        ("export", "Scenario: export", "1 ticked"),
        ("change", "Scenario: archive", "1 ticked"),
        ("export", "Call: export", "metadata=…"),
        ("export", "Call: download", "call “booking, trial 1”"),
        ("change", "Run: delete", f"run “Run {run.pk}”"),
    ]
    assert "Run: delete" in admin.get("/scenarios_app/auditentry/").text
    outsider = member("admin", of=Team.objects.create(name="Rivals"))
    assert admin.user.username not in outsider.get("/scenarios_app/auditentry/").text


def test_a_token_is_named_and_its_reads_of_calls_are_told_once(team):
    api = client_of(team)
    api.get("/api/v1/runs"), api.get("/api/v1/calls"), api.get("/api/v1/calls?limit=5")
    api.post("/api/v1/scenarios", {"id": "broken"}, content_type="application/json")
    api.post("/api/v1/scenarios", scenario_file(), content_type="application/json")
    assert [entry[:2] for entry in trail()] == [("export", "GET /api/v1/calls"), ("change", "POST /api/v1/scenarios")]
    assert set(AuditEntry.objects.values_list("who", flat=True)) == {"Token “CI”"}
