"""Nothing waits for a time that was stored while the clock was ahead."""

import uuid
from datetime import timedelta

from django.utils import timezone

from evaluations.calls import deliveries, receiving
from evaluations.jobs import claiming, presence, retries
from evaluations.models import Call, Delivery, GradingTask, Lease, Process, Purge, Run, StaleBlock
from evaluations.runs.leases import RunLease
from evaluations.upkeep import clock
from scenarios_app.models import Team
from tests.support.calls import good_call
from tests.support.playing import agent_spec, planned
from tests.support.scoring import BOOKED


def test_work_that_was_stored_a_year_ahead_is_taken_up(line, team, monkeypatch):
    line.use(BOOKED)
    ahead = timezone.now() + timedelta(days=365)
    with monkeypatch.context() as patch:
        patch.setattr(timezone, "now", lambda: ahead)
        line.deliver(good_call(id="scored"))
        receiving.receive(line, "test", b"{}")
        RunLease.begin(planned(team, agent_spec("http://127.0.0.1:1")).pk)
        presence.report(Process.Role.WORKER, [])
        Team.objects.update(days_of_calls=30, swept_at=ahead)
    clock.correct_stored_times(now := timezone.now())
    deliveries.digest_deliveries()
    assert not Delivery.objects.filter(status="waiting").exists()
    assert (Lease.objects.get().expires_at, Run.objects.get().dispatch_at) == (now + claiming.LEASE, now)
    assert (Process.objects.get().seen_at, Team.objects.get().swept_at) == (now, now)
    assert not StaleBlock.objects.filter(marked_at__gt=timezone.now()).exists()


def test_a_claim_is_shortened_and_a_wait_that_is_right_is_left_alone(line):
    line.use(BOOKED)
    line.deliver(good_call())
    call, now = Call.objects.get(), timezone.now()
    shared = {"team": line.team, "call": call, "scorecard": call.gradings.get().scorecard}
    longest, year = retries.LONGEST_WAIT, timedelta(days=365)
    GradingTask.objects.create(retry=5, due_at=now + longest, **shared)
    GradingTask.objects.create(retry=5, due_at=now + year, **shared)
    GradingTask.objects.create(token=uuid.uuid4(), due_at=now + year, **shared)
    GradingTask.objects.create(due_at=now + timedelta(minutes=20), **shared)
    clock.correct_stored_times(now)
    waits = [task.due_at - now for task in GradingTask.objects.order_by("pk")]
    assert waits == [longest, timedelta(0), claiming.LEASE, timedelta(0)]


def test_work_that_is_never_put_off_is_due_at_once(team):
    now = timezone.now()
    Purge.objects.create(team=team, due_at=now + retries.LONGEST_WAIT)
    clock.correct_stored_times(now)
    assert Purge.objects.get().due_at == now
