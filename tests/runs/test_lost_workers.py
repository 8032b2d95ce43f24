"""What a lost worker's trials had cost is unknown, and every sum of costs says so."""

from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from evaluations.connectors.http import ServiceSession
from evaluations.models import Call, Lease
from evaluations.net.outage import NoReply
from evaluations.runs.figures import summary_of
from evaluations.runs.leases import RunLease
from evaluations.upkeep.tick import tick
from tests.support.playing import agent_spec, planned, played
from tests.support.services import http_agent


@pytest.mark.parametrize("noticed_by", ["the tick", "another worker", "its own end"])
def test_trials_that_a_lease_still_held_make_the_cost_incomplete(team, serve, member, noticed_by):
    run = planned(team, agent_spec(serve(http_agent(cost_usd=0.01)).url), repeats=5, concurrency=2)
    lost = RunLease.begin(run.pk)
    assert len(lost.exchange([], 0, 10)) == 2
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    {"the tick": tick, "another worker": lambda: None, "its own end": lost.end}[noticed_by]()
    run = played(run)
    lost.end()
    run.refresh_from_db()
    cost = summary_of(run).cost
    assert (run.passed, cost.complete, cost.lost_attempts, cost.unpriced_calls) == (5, False, 2, 2)
    viewer, replayed = member("viewer"), Call.objects.filter(cost_complete=False)
    page = viewer.get(f"/evaluations/run/{run.pk}/change/").text
    assert ("2 attempts ended with a lost worker" in page, "reported no usage" in page) == (True, False)
    assert "whose worker was lost" in viewer.get(f"/evaluations/call/{replayed[0].pk}/change/").text
    assert "Incomplete: 2 calls" in viewer.get("/").text


def capped_run(team, serve):
    """Its cap has room for five trials, of three replies each."""
    return planned(team, agent_spec(serve(http_agent(cost_usd=0.01)).url), repeats=9, cap_usd=Decimal("0.15"))


def test_a_lost_trial_counts_against_the_cap_as_an_average_one(team, serve):
    run = capped_run(team, serve)
    lost = RunLease.begin(run.pk)
    lost.exchange([], 0, 10)
    lost.end()
    run = played(run)
    assert (run.status, run.done) == ("stopped", 4)
    assert "about $0.03 more may have been" in run.message


def test_a_trial_with_a_request_that_timed_out_counts_against_the_cap_twice(team, serve, monkeypatch):
    run, reply = capped_run(team, serve), ServiceSession.reply

    async def time_out_once(*_):
        monkeypatch.setattr(ServiceSession, "reply", reply)
        raise NoReply("It did not reply.", "lost")

    monkeypatch.setattr(ServiceSession, "reply", time_out_once)
    run = played(run)
    assert (run.status, run.timed_out_attempts, run.passed) == ("stopped", 1, 4)


def test_a_worker_that_held_nothing_leaves_the_cost_complete(team, serve):
    run = planned(team, agent_spec(serve(http_agent(cost_usd=0.01)).url), repeats=2)
    RunLease.begin(run.pk)
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    tick()
    assert played(run).cost.complete
