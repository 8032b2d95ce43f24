"""Findings from stored calls, on the page, in the API, in messages and after an erasure."""

import re
from datetime import UTC, datetime, timedelta

import pytest
from django.utils import timezone

from evaluations.alerts import alerting, digests, notifying
from evaluations.authoring.starters import install_starter
from evaluations.calls import deleting, intake
from evaluations.calls.arrivals import Arrival
from evaluations.insights import loading, refreshing, stored
from evaluations.models import Call, CallTraits, Channel, FindingCalls, Insight, Notice
from evaluations.scoring import scorecards, scoring
from evaluations.storage import storing, tallying
from scenarios_app.models import Scenario, Team
from tests.support.calls import agent, caller, uses
from tests.support.playing import agent_spec, planned, played
from tests.support.scoring import record
from tests.support.services import http_agent
from tests.support.tokens import client_of

PAGE = "/evaluations/insight/"
SENTENCE = "Clinic “Denver” goes with a time-out of “calendar” and with failure: 100% of these calls fail"


def call_at(clinic, number, ago=0):
    works = clinic != "Denver"
    parts = [caller("Please move my visit."), uses("calendar", ok=works, result="Done" if works else "Timed out")]
    started = timezone.now() - timedelta(days=ago, seconds=number)
    return record(*parts, agent("Goodbye."), id=f"{clinic}-{number}", metadata={"clinic": clinic}, started_at=started)


def take_in(line, calls):
    intake.take_in(line, [Arrival(call) for call in calls], scorecards.live_scorecard(line))
    scoring.score_new_calls()


@pytest.fixture(autouse=True)
def _no_embedding_model(monkeypatch):
    monkeypatch.setenv("VOICEPROOF_TOPIC_MODEL", "off")


@pytest.fixture
def clinics(line):
    line.use({"name": "Tools work", "kind": "no_tool_errors"})
    take_in(line, [call_at(clinic, number) for number in range(12) for clinic in ("Denver", "Boise", "Reno")])
    return line


def found(line, days=stored.ALL_DAYS):
    return refreshing.worked_out_now(stored.View(line, Call.Kind.PRODUCTION, days))


def test_a_manager_goes_from_a_finding_to_its_calls_and_to_draft_scenarios(clinics, member):
    author = member()
    assert "being searched" in author.get(PAGE).text
    refreshing.refresh_insights()
    page = author.get(PAGE).text
    assert SENTENCE in page
    assert "Newer calls" not in page
    assert "Topics are turned off" in page

    link = re.search(r'href="([^"]+)">See the 12 calls', page)[1].replace("&amp;", "&")
    refreshing.catch_up(clinics)
    assert {call.external_id for call in author.get(link).context["calls"]} == {f"Denver-{n}" for n in range(12)}
    assert not member("admin", of=Team.objects.create(name="Rivals")).get(link).context["calls"]

    examples = {"call": re.findall(r'name="call" value="(\d+)"', page)}
    for _ in range(2):
        author.post(f"{PAGE}{Insight.objects.get().pk}/draft-scenarios/", examples)
    assert Scenario.objects.filter(is_draft=True).count() == 3
    assert SENTENCE in author.get("/evaluations/call/trends/report/?kind=production").text
    assert SENTENCE in author.get(PAGE, {"agent": "x", "days": "-1", "kind": "\0"}).text


def test_the_api_says_when_its_findings_are_complete(clinics, team):
    api, path = client_of(team), f"/api/v1/agents/{clinics.pk}/insights"
    assert api.get(path).json()["complete"] is False
    refreshing.refresh_insights()
    answer = api.get(path, {"days": 7}).json()
    assert (answer["complete"], answer["findings"][0]["segment"]) == (True, {"clinic": "Denver"})
    assert api.get(path, {"days": 8}).status_code == 400


def test_trials_are_searched_by_what_their_scenarios_have_in_common(team, serve):
    install_starter(team, "restaurant")
    run = played(planned(team, agent_spec(serve(http_agent()).url), repeats=40))
    run.calls.update(verdict="passed", stage="text")
    run.calls.filter(pk__in=list(run.calls.values_list("pk", flat=True)[:15])).update(verdict="failed", stage="voice")
    view = stored.View(run.agent_version.owner, Call.Kind.TEST, stored.WEEK)
    assert [each.segment for each in refreshing.worked_out_now(view).findings] == [{"stage": "voice"}]


def test_only_calls_with_a_verdict_count_and_a_reviewer_has_the_last_word(clinics):
    reno = Call.objects.filter(external_id__startswith="Reno")
    reno.update(verdict="inconclusive")
    assert (found(clinics).calls, [each.segment for each in found(clinics).findings]) == (24, [{"clinic": "Denver"}])
    Call.objects.filter(verdict="failed").update(overrule="passed")
    assert found(clinics).findings == []


def test_findings_do_not_wait_for_topics_that_take_long(clinics, monkeypatch):
    monkeypatch.setattr(refreshing.steps, "advance", lambda agent, seconds: False)
    refreshing.latest(clinics)
    refreshing.refresh_insights()
    insight = Insight.objects.get()
    assert SENTENCE in stored.top_findings([clinics.pk], Call.Kind.PRODUCTION, stored.WEEK)[0][1].summary
    assert not refreshing.is_current(insight)
    assert insight.due_at <= timezone.now()


def test_a_period_holds_only_its_own_calls_however_they_are_paged(clinics, monkeypatch):
    monkeypatch.setattr(loading, "AT_ONCE", 5)
    take_in(clinics, [call_at("Tulsa", number, ago=10) for number in range(6)])
    assert [found(clinics, days).calls for days in (7, 9, 12, stored.ALL_DAYS)] == [36, 36, 42, 42]


def test_new_calls_and_new_evidence_make_the_findings_stale(clinics):
    assert refreshing.is_current(refreshing.catch_up(clinics))
    row = Call.objects.get(external_id="Reno-1")
    storing.replace_evidence([(row, call_at("Boise", 1))])
    assert not CallTraits.objects.filter(pk=row.pk).exists()
    tallying.tally_stale_blocks()
    insight = Insight.objects.get()
    assert insight.is_stale
    assert insight.due_at <= timezone.now() + insight.rest


def test_an_erasure_takes_the_findings_with_it_even_from_a_worker_that_is_under_way(clinics, monkeypatch):
    refreshing.catch_up(clinics)
    search = refreshing._work_on

    def search_then_erase(insight):
        results = search(insight)
        deleting.delete_call(Call.objects.get(external_id="Denver-0"))
        return results

    Insight.objects.update(due_at=timezone.now())
    with monkeypatch.context() as patch:
        patch.setattr(refreshing, "_work_on", search_then_erase)
        refreshing.refresh_insights()
    assert (Insight.objects.get().document, FindingCalls.objects.count(), CallTraits.objects.count()) == ("", 0, 35)
    assert found(clinics).findings[0].calls == 11


def test_an_alert_and_one_digest_a_week_carry_the_top_findings(clinics, team, member, serve):
    refreshing.catch_up(clinics)
    hook = serve(lambda _: {})
    channel = Channel(team=team, name="Managers", wants_digest=True)
    notifying.save_channel(channel, hook.url.replace("http", "json"), [])
    alerting.raise_alert(clinics, "watch 1", timezone.now(), "The pass rate is low", "It is 67%.", link="/")
    notifying.send_notices()
    assert SENTENCE in member().get("/evaluations/alert/").text

    monday = datetime(2024, 5, 6, 8, tzinfo=UTC)
    for moment, sent in [(monday, 2), (monday + timedelta(days=6, hours=23), 2), (monday + timedelta(days=7), 3)]:
        digests.queue_due(moment)
        notifying.send_notices()
        assert len(hook.bodies) == sent
    assert all(SENTENCE in body["message"] for body in hook.bodies)
    assert "Phone line: 66.7% of 36 calls passed." in hook.bodies[-1]["message"]
    assert not Notice.objects.filter(sent_at=None).exists()
