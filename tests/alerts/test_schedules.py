"""Schedules fire once, and alerts come once for each change of state."""

import email
import json
import random
import socketserver
import threading
from collections import defaultdict
from datetime import timedelta
from zoneinfo import ZoneInfo

import pytest
from django.utils import timezone

from evaluations.alerts import notifying, regressions, scheduling, watching
from evaluations.calls import deleting
from evaluations.checks.catalogue import MetricFile
from evaluations.models import Agent, Alert, Call, Channel, Firing, Metric, Notice, Run, Schedule, ScorecardEntry, Watch
from evaluations.net import messengers
from scenarios_app import publishing
from scenarios_app.models import Scenario, Suite
from scenarios_app.spec.base import BadInput, parse
from tests.support.calls import REQUEST, scenario
from tests.support.playing import agent_spec, played
from tests.support.servers import wait_for
from tests.support.services import BOOKS_PROPERLY, error, http_agent

SILENT_ON_THE_WRITE = [("Sorry, I cannot.", [])]


@pytest.fixture
def nightly(transactional_db, team, serve):
    """Each call of it plays the next night against `answer`, and returns that night's outcome."""
    service, hook = serve(http_agent()), serve(lambda _: {})
    suite = Suite.objects.create(team=team, name="Suite")
    for name in ("one", "two"):
        caller = {"turns": [REQUEST], "context": {"today": "2026-10-13", "scenario": name}}
        suite.scenarios.add(publishing.publish(Scenario(team=team), scenario(id=name, input=caller)))
    agent = publishing.publish(Agent(team=team), agent_spec(service.url))
    schedule = Schedule(
        team=team,
        name="Nightly <!channel>",
        agent=agent,
        suite=suite,
        cron="0 2 * * *",
        time_zone="UTC",
        repeats=10,
        concurrency=20,
    )
    scheduling.save(schedule, timezone.now() - timedelta(days=40), active=True)
    notifying.save_channel(Channel(team=team, name="Hook"), f"{hook.url}/alerts?key=hush-hush", [])

    def night(answer=None, late=timedelta(seconds=1)):
        service.answer, now = answer or http_agent(), Schedule.objects.get().next_at + late
        for _ in range(2):
            scheduling.fire_due(now)
        if run := Firing.objects.first().run:
            played(run)
        for _ in range(2):
            regressions.review_finished(now)
            notifying.send_notices()
        return Firing.objects.first().outcome

    night.hook, night.schedule = hook, schedule
    night.told = lambda: [body["title"].replace("Nightly ‹!channel›: ", "") for body in hook.bodies]
    return night


def fails(every):
    """Every so many conversations of each scenario, so that the order in which they arrive changes no rate."""
    numbers = defaultdict(dict)

    def answer(body):
        seen = numbers[body["context"].get("scenario")]
        number = seen.setdefault(body["conversation_id"], len(seen))
        return http_agent(SILENT_ON_THE_WRITE if number % every == 0 else BOOKS_PROPERLY)(body)

    return answer


def test_a_regression_alerts_once_never_becomes_the_norm_and_recovers_once(nightly):
    outcomes = [
        nightly(answer) for answer in (None, None, *[fails(2) for _ in range(6)], lambda _: error(401), None, None)
    ]
    assert outcomes == ["first", "steady", *["regressed"] * 6, "undecided", "steady", "steady"]
    assert nightly.told() == ["regression", "no result", "Resolved: no result", "Resolved: regression"]
    first = nightly.hook.bodies[0]["message"]
    assert ("−50 points" in first, "/evaluations/run/compare/?baseline=" in first) == (True, True)
    assert nightly.hook.requests[0].query == {"key": "hush-hush"}


def test_a_must_pass_metric_of_the_agents_scorecard_reaches_the_alerts(nightly, team):
    Schedule.objects.update(scored=True)
    never_rude = parse(MetricFile, {"name": "Never rude", "kind": "not_said", "text": "idiot"}).root
    metric = publishing.publish(Metric(team=team), never_rude)
    ScorecardEntry.objects.create(team=team, agent=nightly.schedule.agent, group="agent", metric=metric, must_pass=True)

    def rude(body):
        reply = http_agent()(body)
        return {**reply, "say": f"You idiot. {reply.get('say') or ''}"}

    assert [nightly(), nightly(rude)] == ["first", "regressed"]
    assert "The task went from 100% to 100%. The conversation went from 100% to 0%." in Alert.objects.get().detail


def test_the_evidence_link_shows_the_same_comparison(nightly, member):
    [nightly(answer) for answer in (None, None, fails(2))]
    page = member("viewer").get(Alert.objects.get().link)
    assert Firing.objects.first().note == page.context["compared"][0][1].sentence
    assert [call.verdict for call, _ in page.context["trials"]] == ["passed", "failed"]


def test_a_fall_that_is_merely_not_seen_again_is_no_recovery_and_a_worse_one_alerts_again(nightly):
    outcomes = [nightly(answer) for answer in (None, fails(3), fails(5), fails(1))]
    assert outcomes == ["first", "regressed", "not_recovered", "regressed"]
    assert (nightly.told(), Alert.objects.filter(resolved_at=None).count()) == (["regression"] * 2, 1)


def test_accepting_a_change_makes_it_the_baseline(nightly, member):
    [nightly(answer) for answer in (None, fails(2))]
    member().post(f"/evaluations/schedule/{nightly.schedule.pk}/accept/")
    assert (nightly(fails(2)), nightly.told()) == ("steady", ["regression", "Resolved: regression"])


def test_a_pinned_baseline_stays_and_says_when_it_no_longer_fits(nightly, team):
    nightly()
    Schedule.objects.update(pinned=Run.objects.get())
    nightly()
    assert (nightly(), Firing.objects.first().baseline) == ("steady", [Run.objects.last().pk])
    for row in Scenario.objects.all():
        publishing.publish(row, scenario(id=row.name, description="Edited"))
    assert (nightly(), "Pin a newer run" in Alert.objects.get().detail) == ("undecided", True)


@pytest.mark.parametrize("what", ["one edited", "both edited", "baseline deleted"])
def test_what_can_no_longer_be_compared_has_not_recovered(nightly, team, what):
    [nightly(answer) for answer in (None, fails(1))]
    for row in Scenario.objects.all()[: {"one edited": 1, "both edited": 2}.get(what, 0)]:
        publishing.publish(row, scenario(id=row.name, description="Edited"))
    if what == "baseline deleted":
        deleting.delete_run(Run.objects.last())
    assert (nightly(), nightly.told()) == ("not_recovered", ["regression"])


def test_an_old_run_that_is_looked_at_again_leaves_todays_alert_alone(nightly):
    [nightly(answer) for answer in (None, None, fails(1))]
    Firing.objects.filter(outcome="steady").update(outcome="")
    regressions.review_finished()
    notifying.send_notices()
    assert (Firing.objects.filter(outcome="").count(), nightly.told()) == (0, ["regression"])


def test_a_fault_in_starting_one_schedule_is_an_alert_and_its_time_moves_on(nightly, monkeypatch):
    monkeypatch.setattr(scheduling.runs, "start_run", lambda *_: 1 / 0)
    assert ([nightly(), nightly()], Firing.objects.count(), nightly.told()) == (["not_run"] * 2, 2, ["no result"])


def test_after_an_outage_it_runs_once_and_says_that_it_was_missed(nightly):
    nightly(late=timedelta(days=3, hours=1))
    assert (Run.objects.count(), nightly.told()) == (1, ["a run was missed"])
    nightly()
    assert nightly.told()[1:] == ["Resolved: a run was missed"]


def test_a_stuck_run_is_an_alert_and_no_second_one_is_piled_on_it(nightly):
    scheduling.fire_due(due := Schedule.objects.get().next_at)
    for hours in (0.1, 1, 2):
        scheduling.notice_stuck(timezone.now() + timedelta(hours=hours))
        assert Alert.objects.count() == (hours >= 1)
    scheduling.fire_due(due + timedelta(days=1))
    regressions.review_finished()
    assert (Run.objects.count(), Alert.objects.get().resolved_at) == (1, None)
    played(Run.objects.get())
    regressions.review_finished()
    assert Alert.objects.get().resolved_at


def test_a_run_that_cannot_start_is_an_alert(nightly):
    Scenario.objects.update(archived=True)
    assert (nightly(), "no scenarios" in Alert.objects.get().detail) == ("not_run", True)


def test_a_failed_delivery_is_shown_and_tried_again_before_its_recovery(nightly, member):
    nightly.hook.answer = lambda _: error(500)
    [nightly(answer) for answer in (None, fails(2), None)]
    page = member("admin").get("/evaluations/alert/").text
    assert ("has not reached Hook in 1 attempt" in page, "hush-hush" in page, len(nightly.hook.bodies)) == (
        True,
        False,
        1,
    )
    nightly.hook.answer = lambda _: {}
    Notice.objects.update(due_at=timezone.now())
    notifying.send_notices()
    assert (nightly.told()[1:], Notice.objects.filter(sent_at=None).count()) == (
        ["regression", "Resolved: regression"],
        0,
    )


def test_a_channel_hears_only_of_its_own_agents(nightly, team):
    Channel.objects.get().agents.add(
        publishing.publish(Agent(team=team), agent_spec("http://127.0.0.1:1", name="Other"))
    )
    [nightly(answer) for answer in (None, fails(2))]
    assert (Alert.objects.count(), nightly.told()) == (1, [])


@pytest.mark.parametrize(
    ("address", "service"),
    [
        ("https://hooks.slack.com/services/T0000AAAA/B0000BBBB/abcdefghijklmnopqrstuvwx", "Slack"),
        (
            "https://prod-1.westus.logic.azure.com:443/workflows/0123abcd/triggers/manual/paths/invoke?api-version=2016-06-01&sig=abc",
            "Teams",
        ),
        ("mailtos://user:password@example.com?smtp=mail.example.com&to=qa@example.com", "Email"),
        ("https://example.com/hook", "Webhook"),
        ("syslog://", None),
        ("qa@example.com", None),
        ("slack://T0000AAAA/B0000BBBB/abcdefghijklmnopqrstuvwx?template=/no/such.json", None),
        ("workflow://127.0.0.1:1/abc/def?x=1;%20Template=/no/such.json", None),
    ],
)
def test_addresses_are_recognised_without_being_reached(address, service):
    if service:
        assert messengers.service_of(address) == service
    else:
        with pytest.raises(BadInput):
            messengers.service_of(address)


def test_email_arrives():
    received = []

    class Smtp(socketserver.StreamRequestHandler):
        def handle(self):
            self.wfile.write(b"220 here\r\n")
            for line in self.rfile:
                if line.upper().startswith(b"DATA"):
                    self.wfile.write(b"354 go on\r\n")
                    received.append(email.message_from_bytes(b"".join(iter(self.rfile.readline, b".\r\n"))))
                self.wfile.write(b"250 fine\r\n")

    with socketserver.TCPServer(("127.0.0.1", 0), Smtp) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        address = (
            f"mailto://example.com:{server.server_address[1]}?smtp=127.0.0.1&from=vp@example.com&to=qa@example.com"
        )
        assert messengers.send(address, "Regression\r\nBcc: x@example.com", "It fell.", is_good=False) is None
    assert (received[0]["To"], received[0]["Bcc"], received[0]["Subject"]) == (
        "qa@example.com",
        None,
        "Regression Bcc: x@example.com",
    )


@pytest.mark.parametrize(
    ("figure", "limit", "bad", "good"),
    [
        ("pass_rate", 80, {"verdict": "failed"}, {"verdict": "passed"}),
        ("agent_score", 4, {"agent_score": 2}, {"agent_score": 4.5}),
        ("cost_per_success", 1, {"verdict": "failed", "cost_usd": 3}, {"verdict": "passed", "cost_usd": 0.9}),
        ("cost_per_call", 1, {"cost_usd": 2}, {"cost_usd": 0.8}),
        ("latency", 1000, {"response_latency_ms": 3000}, {"response_latency_ms": 500}),
    ],
)
def test_a_production_limit_alerts_when_sure_and_recovers_when_back(team, member, figure, limit, bad, good):
    agent = publishing.publish(Agent(team=team), agent_spec("http://127.0.0.1:1"))
    watch, now = Watch.objects.create(team=team, agent=agent, figure=figure, limit=limit, calls=30), timezone.now()

    def open_after(*groups):
        for number, columns in groups:
            Call.objects.bulk_create(
                Call(team=team, agent=agent, kind="production", key=str(random.random()), started_at=now, **columns)
                for _ in range(number)
            )
        watching.check(watch, now)
        return Alert.objects.filter(resolved_at=None).count()

    assert [open_after((5, bad)), open_after((28, good), (2, bad)), open_after((20, bad)), open_after((5, bad))] == [
        0,
        0,
        1,
        1,
    ]
    assert member("viewer").get(Alert.objects.get().link).status_code == 200
    assert (open_after((30, good)), Alert.objects.count()) == (0, 1)
    assert open_after((30, {**good, "verdict": "inconclusive"})) == 0


def test_the_form_shows_the_next_times_and_refuses_a_schedule_that_cannot_start(nightly, member, team):
    client, schedule = member(), nightly.schedule
    assert (
        client.get("/evaluations/schedule/times/?when=daily+at+2am&time_zone=Asia/Tokyo").text.count("02:00 JST") == 4
    )
    sent = {
        "name": "New",
        "agent": schedule.agent_id,
        "when": "Mon at 9",
        "time_zone": "Europe/Berlin",
        "repeats": 5,
        "concurrency": 5,
        "active": "on",
    }
    empty = Suite.objects.create(team=team, name="Empty")
    assert "no scenarios" in client.post("/evaluations/schedule/add/", {**sent, "suite": empty.pk}).text
    client.post("/evaluations/schedule/add/", {**sent, "suite": schedule.suite_id})
    assert (
        f"{Schedule.objects.get(name='New').next_at.astimezone(ZoneInfo('Europe/Berlin')):%a %H}",
        Run.objects.count(),
    ) == ("Mon 09", 0)


SET_UP = """
from collections import defaultdict
from datetime import timedelta
from django.utils import timezone
from evaluations.alerts import notifying
run, now = Run.objects.get(), timezone.now()
suite = Suite.objects.create(team=run.team, name="Suite")
suite.scenarios.set(Scenario.objects.all())
notifying.save_channel(Channel(team=run.team, name="Hook"), HOOK, [])
for number in range(6):
    Schedule.objects.create(team=run.team, name=str(number), agent=Agent.objects.get(), suite=suite, cron="0 2 29 2 *",
        time_zone="UTC", repeats=10, concurrency=10, pinned=run, next_at=now + timedelta(seconds=6))
"""


def test_several_schedulers_fire_each_schedule_once_and_its_regression_is_told_once(either, serve):
    service, hook = serve(http_agent()), serve(lambda _: {})
    files = (
        either.file("s.json", scenario().document()),
        "--agent",
        either.file("a.json", agent_spec(service.url).document()),
    )
    either.run("run", *files, "--repeats", 10)
    service.answer = http_agent(SILENT_ON_THE_WRITE)
    for _ in range(3):
        either.spawn("worker")
    either.python(f"HOOK = {json.dumps(hook.url)}\n{SET_UP}")
    wait_for(lambda: len(hook.bodies) >= 6, 120)
    either.wait_until("not StaleBlock.objects.exists()")
    assert sorted(body["title"] for body in hook.bodies) == [f"{number}: regression" for number in range(6)]
    counts = "[Run.objects.count(), sum(json.loads(t.document)['failed'] for t in DayTally.objects.all())]"
    assert either.python(f"print({counts})") == [7, 60]


def test_a_schedule_runs_on_time_again_after_a_clock_that_was_ahead_is_corrected(nightly):
    assert nightly() == "first"
    tonight = Schedule.objects.get().next_at
    assert [nightly(late=timedelta(days=400)), nightly()] == ["steady", "steady"]
    scheduling.fire_due(tonight - timedelta(hours=5))
    assert (Schedule.objects.get().next_at, Run.objects.count()) == (tonight, 3)
    assert (nightly(http_agent(SILENT_ON_THE_WRITE)), Run.objects.count()) == ("regressed", 4)
    assert Alert.objects.filter(key__endswith="regression", resolved_at=None).exists()


def test_hosts_whose_clocks_disagree_still_fire_each_time_once(nightly):
    due = Schedule.objects.get().next_at
    for minutes in range(0, 130, 10):
        for behind in (0, 60):
            scheduling.fire_due(due + timedelta(minutes=minutes - behind))
            Run.objects.update(status=Run.Status.CANCELLED)
    assert (Firing.objects.count(), Schedule.objects.get().next_at) == (1, due + timedelta(days=1))


def test_a_schedule_stops_early_for_a_new_regression_and_plays_whole_while_it_is_open(nightly):
    Schedule.objects.update(stop_early=True)
    assert nightly() == "first"
    assert nightly(http_agent(SILENT_ON_THE_WRITE)) == "regressed"
    assert "That saved 14 of 20 trials" in Firing.objects.first().note
    with pytest.raises(BadInput, match="too few trials to be a baseline"):
        regressions.accept_latest(nightly.schedule, "someone", timezone.now())
    assert nightly(http_agent(SILENT_ON_THE_WRITE)) == "regressed"
    assert Run.objects.first().failed == 20
