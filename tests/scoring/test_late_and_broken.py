"""Calls that grow, are cut short, or arrive beside something broken."""

from decimal import Decimal

import pytest
from django.utils import timezone

from evaluations.calls import intake
from evaluations.calls.importing import import_calls
from evaluations.calls.intake import Arrival
from evaluations.grading.scoring import Judgement
from evaluations.models import Agent, Call, Delivery, Grading, GradingTask, JudgeBatch
from evaluations.scoring import regrades, scoring
from evaluations.scoring.batches import collect_batches
from evaluations.scoring.judging import spent_today
from evaluations.scoring.scorecards import live_scorecard
from scenarios_app.spec.base import BadInput
from tests.support.calls import agent, books, call_file, caller, good_call, outage
from tests.support.page_tasks import outcome
from tests.support.scoring import BOOKED, Batches, binary, card, checked, judge_answers, record, scale, scored
from tests.support.services import error

NO_CARDS = {"name": "No cards", "kind": "not_said", "text": "credit card"}
SLOWEST = {"kind": "response_latency", "max_ms": 2000, "measure": "slowest"}
SILENCE = {"kind": "longest_silence", "max_seconds": 8}
OPENING = [caller("A table, please.", 0, 1000), agent("Sure.", 1500, 2000), caller("For seven?", 3000, 4000)]
MONDAY, TUESDAY = "2026-10-12T10:00:00Z", "2026-10-13T10:00:00Z"


def verdicts():
    return list(Call.objects.order_by("pk").values_list("verdict", flat=True))


@pytest.mark.parametrize(
    ("metric", "events", "more", "outcome"),
    [
        (SLOWEST, [*OPENING, caller("Are you there?", 34_000, 35_000), agent("Yes.", 35_500, 36_000)], {}, "failed"),
        (SLOWEST, OPENING, {"duration_ms": 60_000}, "failed"),
        (SLOWEST, [*OPENING, outage()], {"duration_ms": 60_000}, "passed"),
        (SLOWEST, [*OPENING[:2], caller("Bye.", 3000, 4000)], {"duration_ms": 60_000}, "passed"),
        (SLOWEST, OPENING[:2], {"clock_step_ms": 2000}, "skipped"),
        (SILENCE, OPENING, {"duration_ms": 60_000}, "failed"),
        (SILENCE, OPENING[:2], {"duration_ms": 60_000}, "passed"),
        (SILENCE, [agent("Hello.", 60_000, 61_000), caller("Bye.", 62_000, 63_000)], {}, "skipped"),
        ({"kind": "interruptions"}, [OPENING[2], agent("Certainly, madam.")], {}, "skipped"),
        (
            {"kind": "interruptions"},
            [OPENING[2], agent("Certainly, madam.", 3500, 5000)],
            {"clock_step_ms": 1000},
            "skipped",
        ),
        (
            {"kind": "interruptions"},
            [OPENING[2], agent("Certainly, madam.", 3100, 5000)],
            {"clock_step_ms": 100},
            "failed",
        ),
        (NO_CARDS, [caller()], {}, "skipped"),
        ({"kind": "no_tool_errors"}, [caller(), books()[:1]], {}, "skipped"),
        (
            {"kind": "no_tool_errors"},
            [caller(), [{"type": "tool_call", "name": "endCall"}], agent("Bye.")],
            {},
            "passed",
        ),
    ],
)
def test_silence_is_not_a_pass_and_a_doubt_is_not_a_failure(metric, events, more, outcome):
    assert checked(metric, *events, **more).outcome == outcome


def test_an_unfinished_call_cannot_pass_and_a_callers_failure_is_not_the_agents():
    cut = scored(record(caller(), agent("Hi."), outage(unfinished=True)), card(NO_CARDS), Judgement({}))
    rude = scored(record(caller("My credit card!"), agent("Hi.")), card(caller=[NO_CARDS]), Judgement({}))
    assert [(grade.verdict, grade.cause) for grade in (cut, rude)] == [
        ("inconclusive", "infrastructure"),
        ("failed", None),
    ]


def test_the_judge_cannot_fail_an_agent_for_an_outage(line, anthropic):
    anthropic.answer = judge_answers({"resolved": "1", "kind": "fail"})
    line.use(scale("resolved"), binary("kind"))
    line.deliver(call_file(caller(), outage()))
    grade = Grading.objects.get().grade
    assert (grade.verdict, grade.cause) == ("inconclusive", "infrastructure")


def test_a_call_that_grows_while_evaluation_is_off_loses_its_verdict(line, member):
    line.use(NO_CARDS)
    line.deliver(call_file(caller(), agent("Hi."), id="c"))
    Agent.objects.update(evaluation_enabled=False)
    line.deliver(call_file(caller(), agent("Hi."), agent("Your credit card?"), id="c"))
    assert verdicts() == [""]
    assert "credit card?" in member("viewer").get(f"/evaluations/call/{Call.objects.get().pk}/change/").text


def test_a_batch_that_saw_less_of_a_call_does_not_replace_its_newer_verdict(line, anthropic, team):
    line.use(binary("polite"))
    line.deliver(call_file(caller(), agent("Hi."), id="c"))
    anthropic.answer = batches = Batches(judge_answers())
    regrades.start(team, regrades.plan(team, Call.objects.all(), []), None, batched=True)
    scoring.score_regrades()
    anthropic.answer = judge_answers({"polite": "fail"})
    line.deliver(call_file(caller(), agent("Hi."), agent("You idiot."), id="c"))
    anthropic.answer, batches.ended = batches, True
    JudgeBatch.objects.update(due_at=timezone.now())
    collect_batches()
    assert (verdicts(), JudgeBatch.objects.count()) == (["failed"], 0)
    assert spent_today(team) == Grading.objects.first().judge_usd * Decimal("2.5")


def test_late_tools_and_reused_ids_find_their_own_call(line):
    line.use(BOOKED)
    for start in (MONDAY, TUESDAY):
        line.deliver(call_file(caller(), agent("Done."), id="c", after=None, started_at=start))
        line.deliver(call_file(caller(), books(), agent("Done."), id="c", after=None, started_at=start))
    assert verdicts() == ["passed", "passed"]


def test_calls_with_a_start_and_no_id_are_not_doubled_by_their_place_in_a_list(line):
    calls = [good_call(started_at=MONDAY), good_call(started_at=TUESDAY)]
    line.deliver(*calls, calls)
    assert Call.objects.count() == 2


def test_a_delivery_that_cannot_be_stored_takes_no_other_with_it(line, monkeypatch):
    new_row = intake._new_row
    monkeypatch.setattr(intake, "_new_row", lambda agent, key: 1 / 0 if key == "cursed" else new_row(agent, key))
    line.deliver(
        good_call(id="cursed"),
        good_call(id="far", started_at="9999-12-31T23:59:59-05:00"),
        good_call(id="unset", started_at="0001-01-01T00:00:00+02:00"),
        [good_call(id="first"), {"events": 3}],
    )
    found = Delivery.objects.order_by("pk")
    assert [delivery.status for delivery in found] == ["unreadable", "unreadable", "stored", "unreadable"]
    assert "The rest was stored: 1 new call." in found.last().message
    assert set(Call.objects.values_list("key", flat=True)) == {"unset", "first"}


def test_a_full_group_takes_no_more_metrics(line, member):
    line.use(*({**NO_CARDS, "name": f"Metric {number}"} for number in range(50)))
    url = f"/evaluations/metric/add/?kind=said&agent={line.pk}&group=agent"
    assert "at most 50 metrics" in member().post(url, {"name": "One more", "text": "hi"}, follow=True).text
    assert line.entries.count() == 50


def test_a_regrade_that_the_judge_could_not_do_is_refused(line, anthropic, team):
    line.use(binary("polite"))
    line.deliver(good_call())
    team.judge_model = "unpriced"
    with pytest.raises(BadInput, match="no price"):
        regrades.start(team, regrades.plan(team, Call.objects.all(), []), None, batched=False)


def test_a_metric_is_tried_in_its_calls_language(line, member):
    Agent.objects.update(language="es")
    line.deliver(call_file(caller("Hola."), agent("Mesa para siete.")))
    assert "The agent said" in outcome(member(), "/evaluations/metric/try/said/", {"text": "7"}).text


def test_an_import_that_met_an_outage_is_judged_again_later(line, anthropic):
    line.use(binary("Polite"))
    well, anthropic.answer = anthropic.answer, lambda body: error(500)
    arrivals = [Arrival(record(caller(), agent("It is booked."), id="one"))]
    [(_, [grade])] = import_calls(line, arrivals, live_scorecard(line), 1)
    anthropic.answer = well
    GradingTask.objects.update(due_at=timezone.now())
    line.deliver()
    assert (grade.verdict, Call.objects.get().verdict) == ("inconclusive", "passed")
