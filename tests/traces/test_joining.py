"""A trace and its call: finding each other, being shown, and going together."""

import random
from datetime import timedelta

import pytest
from django.utils import timezone

from evaluations.calls import erasing, retention
from evaluations.models import Call, Trace
from evaluations.traces import joining
from evaluations.traces.breakdown import breakdown_of
from evaluations.upkeep import clock, tick
from scenarios_app.models import Team
from tests.support.phone_line import line as line
from tests.support.tokens import client_of
from tests.support.traces import NUMBER, START, call, send, span, stored_steps

SPANS = [
    span(1, "user_turn", 0, 2900, {"lk.end_of_turn_delay": 0.9, "lk.transcription_delay": 0.3}),
    span(2, "llm_node", 2900, 3500, {"lk.response.ttft": 0.4}),
    span(3, "function_tool", 3500, 4500, {"lk.function_tool.name": "look_up"}),
    span(4, "function_tool", 3600, 4700, {"lk.function_tool.name": "book", "lk.function_tool.is_error": True}),
    span(5, "llm_node", 4700, 5400, {"lk.response.ttft": 0.2}),
    span(6, "tts_node", 4900, 6000, {"lk.response.ttfb": 0.1}),
    span(7, "tts_node", 6000, 7000, {"lk.response.ttfb": 0.7}),
    span(8, "agent_session", 0, 9000, {"lk.job_id": "job-1"}),
]


@pytest.fixture
def later(monkeypatch):
    """Moves the clock on, and lets a worker look for calls."""

    def move(**span_of_time):
        then = timezone.now() + timedelta(**span_of_time)
        monkeypatch.setattr(timezone, "now", lambda: then)
        joining.join_waiting()

    return move


def test_any_order_of_batches_resends_and_the_call_gives_the_same_steps(line, later):
    client, chance = client_of(line.team), random.Random(19)
    for number in range(1, 9):
        spans = [{**each, "traceId": f"{number:032x}"} for each in SPANS[:-1]]
        spans.append(span(8, "agent_session", 0, 9000, {"lk.job_id": f"job-{number}"}, trace=number))
        spans += chance.sample(spans, 4)
        chance.shuffle(spans)
        batches = [spans[:3], spans[3:4], spans[4:9], spans[9:]]
        batches.insert(number % 5, None)
        for batch in batches:
            if batch:
                send(client, *batch)
            else:
                line.deliver(call(f"job-{number}"))
    later(seconds=3)
    found = [stored_steps(call=row) for row in Call.objects.all()]
    assert (len(found), len(found[0])) == (8, 8)
    assert all(steps == found[0] for steps in found)
    assert not Trace.objects.filter(due_at__isnull=False).exists()


def test_another_teams_spans_reach_neither_our_call_nor_our_trace(line, later):
    line.deliver(call())
    rivals = Team.objects.create(name="Rivals")
    send(client_of(line.team), SPANS[1], SPANS[-1])
    send(client_of(rivals), *SPANS)
    later(seconds=3)
    assert (len(stored_steps(call=Call.objects.get())), Trace.objects.get(team=rivals).call) == (1, None)


def test_an_id_that_is_used_again_goes_by_its_time(line, later):
    line.deliver(call(started=START - timedelta(hours=5), text="Are you open?"))
    send(client_of(line.team), *SPANS)
    assert Trace.objects.get().call is None
    line.deliver(call(started=START + timedelta(hours=1), text="Where are you?"), call())
    later(seconds=3)
    assert (Call.objects.count(), Trace.objects.get().call.started_at) == (3, START)


@pytest.mark.parametrize("order", [1, -1])
def test_an_id_that_was_given_for_us_counts_before_the_frameworks_own(team, order):
    for each in [span(9, "on_enter", 0, 1, {"voiceproof.call_id": "trial-1"}), SPANS[-1]][::order]:
        send(client_of(team), each)
    assert Trace.objects.get().external_id == "trial-1"


def test_a_trace_with_no_call_is_dropped_after_a_day(line, later):
    line.deliver(call())
    unknown = span(1, "turn", 0, 1, {"conversation.id": "unknown"}, trace=2)
    send(client_of(line.team), *SPANS, unknown, span(1, "function_tool", 0, 1, trace=3))
    later(hours=23)
    assert Trace.objects.count() == 3
    later(hours=2)
    assert Trace.objects.get().external_id == "job-1"


def test_the_tick_offers_a_trace_that_came_while_the_clock_was_ahead(team, monkeypatch):
    send(client_of(team), *SPANS)
    ahead = timezone.now() + timedelta(days=365)
    Trace.objects.update(due_at=ahead, received_at=ahead)
    clock.correct_stored_times(timezone.now())
    offered = []
    monkeypatch.setattr(tick, "enqueue", lambda job, **_: offered.append(job))
    tick.tick()
    assert joining.join_waiting in offered
    joining.join_waiting()
    assert Trace.objects.get().received_at <= timezone.now()


def test_erasure_and_retention_take_the_trace_with_its_call(line, later):
    line.deliver(call(), call("job-2"))
    send(client_of(line.team), *SPANS, span(1, "turn", 0, 1, {"conversation.id": "job-2"}, trace=2))
    erasing.erase(line.team, NUMBER, [Call.objects.get(external_id="job-1").pk], [])
    assert Trace.objects.get().external_id == "job-2"
    Team.objects.update(days_of_calls=1)
    later(days=2)
    retention.apply_retention()
    assert not Trace.objects.exists()


def page_of(row, member):
    return member("viewer").get(f"/evaluations/call/{row.pk}/change/").text


def test_the_page_shows_what_each_reply_waited_for(line, member):
    line.deliver(call())
    row = Call.objects.get()
    assert "Where the time went" not in page_of(row, member)
    send(client_of(line.team), *SPANS)
    shown = breakdown_of(row, row.evidence.record)
    waits = {place: [(wait.stage, wait.duration_ms) for wait in its] for place, its in shown.waits.items()}
    assert waits == {
        1: [("turn_detection", 900), ("recognition", 300), ("model", 600), ("tool", 1200), ("synthesis", 100)]
    }
    page = page_of(row, member)
    assert all(text in page for text in ("model 600 ms (2 steps)", "book at 0:03.6: 1.10 s, failed", "book, look_up"))


def test_a_slow_tool_goes_with_the_reply_that_follows_its_result(line):
    document = call()
    document["events"].insert(1, {"type": "speech", "speaker": "agent", "text": "One moment.", "start_ms": 2500})
    line.deliver(document)
    send(client_of(line.team), span(1, "function_tool", 2400, 4900), SPANS[-1])
    row = Call.objects.get()
    assert list(breakdown_of(row, row.evidence.record).waits) == [2]


def test_a_call_with_no_times_has_lanes_and_no_waits(line, member):
    messages = [{"role": "user", "content": "A table."}, {"role": "assistant", "content": "It is booked."}]
    line.deliver({"id": "job-1", "messages": messages})
    Call.objects.update(started_at=START + timedelta(minutes=5))  # it is dated by its arrival
    send(client_of(line.team), *SPANS)
    page = page_of(Call.objects.get(), member)
    assert ("Turn detection at 0:00.0: 900 ms" in page, "Before this:" in page) == (True, False)
