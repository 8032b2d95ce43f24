"""The job that plays a run's trials. Any number of these may work on one run, and none repeats another's work."""

import hashlib
import logging
import sys
import time
from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from functools import partial
from typing import TYPE_CHECKING

from django.db import InterfaceError, OperationalError
from django.utils import timezone

from evaluations.audio import extra
from evaluations.core.stages import setting_of
from evaluations.grading.trial_card import require_judge
from evaluations.jobs.claiming import await_database, renewed
from evaluations.jobs.dispatch import stopping
from evaluations.models import Delivery, GradingTask, Lease, PageTask, Run
from evaluations.runs import plans
from evaluations.runs.leases import ClaimedTrial, LeaseLost, RunLease
from evaluations.scoring.judging import TeamJudge
from evaluations.scoring.team_readings import TeamReadings
from evaluations.simulation.plan import Attempt, Task
from evaluations.simulation.waiting_grades import WaitingGrades
from scenarios_app.spec.addresses import origin
from scenarios_app.spec.backend import DATABASE
from scenarios_app.spec.base import BadInput

if TYPE_CHECKING:
    from evaluations.simulation.trial_loop import TrialLoop, TrialToPlay

logger = logging.getLogger(__name__)
QUIET_SECONDS = 0.5
GATHER_SECONDS_A_TRIAL = 0.0006
LONGEST_GATHER_SECONDS = 0.15
FAIR_TURN_SECONDS = 15
LONGEST_TURN_SECONDS = 300
RESTARTS_RIDDEN_OUT = 3


def play_run(run_id: int) -> None:
    """On a shared worker, a long run stands back for waiting work and is offered again by the tick."""
    began = time.monotonic()

    def should_stand_back() -> bool:
        worked, since = time.monotonic() - began, timezone.now() - timedelta(seconds=2)
        waiting = Run.objects.filter(status__in=Run.ACTIVE, leases=None, created_at__lt=since)
        others = [waiting, *(model.objects.filter(due_at__lt=since) for model in (Delivery, GradingTask, PageTask))]
        return worked > LONGEST_TURN_SECONDS or (worked > FAIR_TURN_SECONDS and any(rows.exists() for rows in others))

    play(run_id, should_stand_back)


def play(
    run_id: int, should_stand_back: Callable[[], bool] = lambda: False, watch: Callable[[Run], None] = lambda _: None
) -> None:
    if stopping.is_set() or not (lease := RunLease.begin(run_id)):
        return
    # Each database call gives up the interpreter lock, and by default would wait 5 ms to get it back from the trials.
    sys.setswitchinterval(0.002)
    try:
        with closing(TeamJudge(lease.run.team)) as judge:
            _work(lease, judge, should_stand_back, watch)
    except LeaseLost:
        logger.warning("The lease on run %s ran out, so its trials were left to another worker", run_id)
    except BadInput as error:
        lease.stop(str(error))
    except (InterfaceError, OperationalError):
        raise
    except Exception as error:
        lease.stop(f"Voiceproof itself broke ({type(error).__name__}). The worker's log has the details.")
        raise
    finally:
        lease.end()


def _work(
    lease: RunLease, judge: TeamJudge, should_stand_back: Callable[[], bool], watch: Callable[[Run], None]
) -> None:
    from evaluations.simulation.trial_loop import (
        TrialLoop,  # loads the network clients, which the web process never needs
    )

    if lease.run.stages:
        extra.require()
    tasks = plans.run_tasks(lease.run)
    for card in (task.card for task in tasks.values() if task.card and task.card.needs_judge):
        require_judge(judge.judge.why_unusable(card))  # a worker may lack the key that the portal has
    lease.places = {item: places_of(task) for item, task in tasks.items() if task.backend.shares_state}
    attempts: list[Attempt] = []
    leaving = False
    plan = plans.run_plan(lease.run)
    readings = TeamReadings(judge.team, judge)
    waiting = plan.waiting_grades = WaitingGrades() if lease.cards or readings.can_answer() else None
    with TrialLoop(plan, tasks.values()) as trial_loop:
        while True:
            claims = _exchange(lease, attempts, trial_loop, 0 if leaving else trial_loop.limit)
            exchanged = time.monotonic()
            if not lease.may_hold_spares:
                lease.give_back(trial_loop.take_back_spares())
            trial_loop.start([_trial(lease.run, claim, tasks[claim.item_id]) for claim in claims], lease.at_once)
            watch(lease.run)
            ended = stopping.is_set() or not lease.run.active
            leaving = leaving or ended or should_stand_back()
            if ended:
                trial_loop.interrupt()
                lease.give_back(trial_loop.take_back_spares())
            if not trial_loop.held and (leaving or not lease.more_to_claim):
                return
            if waiting and not waiting.is_empty:
                with renewed(Lease.objects.filter(pk=lease.lease.pk), "expires_at"):  # the judge can outlast a lease
                    waiting.settle(judge, readings)
            attempts = trial_loop.collect(QUIET_SECONDS)
            if trial_loop.held:  # a few large writes cost far less than many small ones
                gather = min(trial_loop.held * GATHER_SECONDS_A_TRIAL, LONGEST_GATHER_SECONDS)
                time.sleep(max(0, exchanged + gather - time.monotonic()))
                attempts += trial_loop.collect(0)


def _trial(run: Run, claim: ClaimedTrial, task: Task) -> "TrialToPlay":
    seed = f"{task.scenario.id}/{claim.number}"
    return claim.trial_id, task, seed, setting_of(claim.number, run.stages, run.conditions)


def _exchange(lease: RunLease, attempts: list[Attempt], trial_loop: "TrialLoop", limit: int) -> list[ClaimedTrial]:
    lease.keep_audio(attempts)
    exchange = partial(lease.exchange, attempts, trial_loop.held, limit, trial_loop.spares)
    for _ in range(RESTARTS_RIDDEN_OUT):
        try:
            return exchange()
        except (InterfaceError, OperationalError):
            await_database()
    return exchange()


def places_of(task: Task) -> list[str]:
    """The outside systems that a task touches. A database is named by a digest, since its address is a secret."""
    database = task.keys.get(DATABASE)
    places = {origin(url) for url in task.backend.addresses}
    return sorted(places | ({hashlib.sha256(database.encode()).hexdigest()} if database else set()))
