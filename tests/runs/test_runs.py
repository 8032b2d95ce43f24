import asyncio
from datetime import timedelta
from decimal import Decimal

import pytest
from django.utils import timezone

from evaluations.models import Call, Lease, Price, Run
from evaluations.runs import runs
from evaluations.runs.figures import summary_of
from evaluations.runs.leases import LeaseLost, RunLease
from evaluations.runs.playing import play
from evaluations.upkeep.tick import tick
from scenarios_app.spec.base import BadInput
from tests.support.calls import EXPECTED, scenario
from tests.support.playing import agent_spec, planned, played, trial
from tests.support.services import BOOKS_PROPERLY, chat_agent, error, http_agent, slowly


def tally(run):
    return run.status, run.passed, run.failed, run.inconclusive


def test_every_repeat_is_a_new_call_on_fresh_state(team, serve):
    service = serve(http_agent(cost_usd=0.01))
    run = played(planned(team, agent_spec(service.url), repeats=12))
    assert tally(run) == ("finished", 12, 0, 0)
    assert len({body["conversation_id"] for body in service.bodies}) == 12
    assert summary_of(run).cost.per_success_usd == Decimal("0.03")


def test_no_more_trials_run_at_once_than_were_asked_for(team, serve):
    service = serve(slowly(http_agent(), 0.02))
    played(planned(team, agent_spec(service.url), repeats=12, concurrency=3))
    assert service.most_at_once == 3


def test_concurrency_falls_to_what_the_provider_allows(team, serve):
    answer, refused = chat_agent(), []

    async def five_at_once(body):
        if service.running > 5:
            refused.append(body)
            return error(429)
        await asyncio.sleep(0.02)
        return answer(body)

    service = serve(five_at_once)
    run = played(planned(team, agent_spec(service.url, "openai_chat"), repeats=100))
    assert tally(run) == ("finished", 100, 0, 0)
    assert 0 < len(refused) < 120


def test_a_wrong_key_stops_the_run_at_once_and_it_resumes_when_mended(team, serve):
    service = serve(lambda _: error(401))
    run = played(planned(team, agent_spec(service.url), repeats=200))
    assert tally(run) == ("stopped", 0, 0, 0)
    assert "Check the key" in run.message
    assert len(service.bodies) <= 25
    service.answer = http_agent()
    runs.resume(run, None)
    assert tally(played(run)) == ("finished", 200, 0, 0)


def test_a_lasting_outage_stops_the_run_instead_of_using_it_up(team, serve):
    run = played(planned(team, agent_spec(serve(lambda _: error(500)).url), repeats=500))
    assert (run.status, run.failed) == ("stopped", 0)
    assert run.inconclusive < 100


@pytest.mark.parametrize(("minutes", "ending"), [(10, ("finished", 100)), (0, ("stopped", 33))])
def test_a_run_that_has_worked_waits_for_an_outage_to_pass(team, serve, monkeypatch, minutes, ending):
    monkeypatch.setattr("evaluations.runs.leases.PROBE_SECONDS", 0)
    monkeypatch.setattr("evaluations.runs.leases.LONGEST_OUTAGE", timedelta(minutes=minutes))
    service = serve(lambda body: error(500) if 9 < len(service.bodies) < 200 else http_agent()(body))
    run = played(planned(team, agent_spec(service.url), repeats=100, concurrency=1))
    assert (run.status, run.done, run.failed, run.inconclusive) == (*ending, 0, 30)


def test_cancelling_keeps_what_was_spent_and_resuming_finishes(team, serve):
    answer = http_agent(cost_usd=1)

    async def hangs_after_the_look_up(body):
        await asyncio.sleep(60 if len(body["messages"]) > 1 else 0)
        return answer(body)

    service = serve(hangs_after_the_look_up)
    run = planned(team, agent_spec(service.url), repeats=3)
    play(run.pk, watch=lambda _: len(service.bodies) == 6 and runs.cancel(run))
    run.refresh_from_db()
    assert (*tally(run), run.agent_usd) == ("cancelled", 0, 0, 0, 3)
    service.answer = answer
    runs.resume(run, None)
    assert (*tally(played(run)), run.agent_usd) == ("finished", 3, 0, 0, 12)


def test_a_retry_plays_the_inconclusive_trials_only(team, serve):
    fates, answer = {}, http_agent()
    early = http_agent([("You're all set.", [])])

    def by_turns(body):
        fate = fates.setdefault(body["conversation_id"], len(fates) % 3)
        return [answer, early, lambda _: error(500)][fate](body)

    service = serve(by_turns)
    run = played(planned(team, agent_spec(service.url), repeats=9))
    assert tally(run) == ("finished", 3, 3, 3)
    service.answer = answer
    runs.retry_inconclusive(run)
    assert tally(played(run)) == ("finished", 6, 3, 0)
    assert (run.calls.count(), summary_of(run).pass_rate.n) == (12, 9)
    with pytest.raises(BadInput):
        runs.retry_inconclusive(run)


def test_the_spending_cap_is_kept_and_can_be_raised(team, serve):
    run = played(planned(team, agent_spec(serve(http_agent(cost_usd=0.1)).url), repeats=50, cap_usd=Decimal(4)))
    assert (run.status, run.passed, run.agent_usd) == ("stopped", 13, Decimal("3.9"))
    runs.resume(run, Decimal(15))
    assert tally(played(run)) == ("finished", 50, 0, 0)


def test_a_cap_that_cannot_be_kept_stops_the_run_until_the_model_has_a_price(team, serve):
    agent = agent_spec(serve(chat_agent()).url, "openai_chat", model="home-made")
    run = played(planned(team, agent, repeats=5, cap_usd=Decimal(4)))
    assert (run.status, run.passed) == ("stopped", 1)
    assert "home-made" in run.message
    Price.objects.create(team=team, model="home-made", input=1, output=1)
    runs.resume(run, run.cap_usd)
    assert (played(run).status, run.cost.complete) == ("finished", False)


def test_a_job_that_is_delivered_twice_does_its_work_once(team, serve):
    run = played(played(planned(team, agent_spec(serve(http_agent()).url), repeats=4)))
    assert (run.passed, Call.objects.count()) == (4, 4)


def test_a_worker_whose_lease_ran_out_cannot_overwrite_its_replacement(team, serve):
    agent = agent_spec(serve(http_agent()).url)
    run = planned(team, agent, repeats=2)
    stale = RunLease.begin(run.pk)
    claim, _ = stale.exchange([], 0, 10)
    Lease.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    tick()
    assert tally(played(run)) == ("finished", 2, 0, 0)
    with pytest.raises(LeaseLost):
        stale.exchange([trial(agent)._replace(trial_id=claim.trial_id)], 0, 10)
    assert Call.objects.count() == 2


def test_workers_share_the_runs_concurrency(team):
    run = planned(team, agent_spec("http://127.0.0.1:1"), repeats=30, concurrency=10)
    leases = [RunLease.begin(run.pk), RunLease.begin(run.pk)]
    first, second = ({claim.trial_id for claim in lease.exchange([], 0, 99)} for lease in leases)
    assert (len(first), len(second), first & second) == (5, 5, set())


def test_spares_take_the_place_of_quick_trials_but_never_add_to_those_at_once(team, serve, monkeypatch):
    monkeypatch.setattr("evaluations.runs.leases.ENDED_BEFORE_SPARES", 1)
    held, exchange = [], RunLease.exchange

    def watched(lease, *arguments):
        claims = exchange(lease, *arguments)
        held.append(lease.lease.trials.count())
        return claims

    monkeypatch.setattr(RunLease, "exchange", watched)
    service = serve(slowly(http_agent(), 0.02))
    run = played(planned(team, agent_spec(service.url), repeats=40, concurrency=4))
    assert tally(run) == ("finished", 40, 0, 0)
    assert (service.most_at_once, Call.objects.count(), run.lost_attempts) == (4, 40, 0)
    assert max(held) > 4


def test_spares_of_a_cancelled_run_are_neither_played_nor_lost(team, serve, monkeypatch):
    monkeypatch.setattr("evaluations.runs.leases.ENDED_BEFORE_SPARES", 1)
    run = planned(team, agent_spec(serve(slowly(http_agent(), 0.02)).url), repeats=200, concurrency=4)
    play(run.pk, watch=lambda now: runs.cancel(now) if now.trials.exclude(lease=None).count() > 4 else None)
    run.refresh_from_db()
    assert (run.status, run.lost_attempts) == ("cancelled", 0)
    assert Call.objects.filter(superseded=True).count() <= 4


def test_editing_a_scenario_does_not_rewrite_an_earlier_run(team, serve):
    agent = agent_spec(serve(http_agent()).url)
    first = planned(team, agent, repeats=1)
    second = planned(team, agent, scenario({**EXPECTED, "final_state": {"reservations": []}}), repeats=1)
    assert (played(first).passed, played(second).failed) == (1, 1)
    with pytest.raises(TypeError):
        first.items.get().scenario_version.save()


def test_a_scenario_that_names_a_tool_the_backend_lacks_is_refused_before_anything_is_spent(team):
    with pytest.raises(BadInput, match='Did you mean "create_reservation"'):
        planned(team, agent_spec("http://127.0.0.1:1"), scenario({"forbidden": [{"tool": "create_reservaton"}]}))
    assert not Run.objects.exists()


def test_an_agents_odd_characters_are_stored_whole(team, serve):
    odd = "You're all set \0 <b>😀"
    run = played(planned(team, agent_spec(serve(http_agent([(odd, []), *BOOKS_PROPERLY])).url), repeats=1))
    assert run.calls.get().evidence.record.events[1].text == odd
