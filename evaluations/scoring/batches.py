"""Regrades through Message Batches: sending one, and the job that collects it."""

from collections.abc import Callable
from contextlib import closing
from datetime import timedelta
from typing import TYPE_CHECKING

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.core.call import CallRecord
from evaluations.jobs.claiming import await_database, claimed
from evaluations.judge.questions import BATCH_SHARE
from evaluations.models import GradingTask, JudgeBatch, JudgeReservation
from evaluations.net.outage import Outage
from evaluations.net.throttle import LASTING
from evaluations.scoring import reservations
from evaluations.scoring.current_results import score_all, store_scores
from evaluations.scoring.grading_tasks import (
    RECHECK_CAP,
    mark_cost_incomplete,
    put_off,
    records_of,
    stop,
    wait_for_a_share,
    wait_for_the_cap,
)
from evaluations.scoring.judging import TeamJudge
from evaluations.scoring.team_readings import TeamReadings

if TYPE_CHECKING:
    from evaluations.judge.judge import Judge

POLL = timedelta(minutes=1)
GIVE_UP_ON_A_BATCH = timedelta(hours=48)
RESULTS_ARE_KEPT = timedelta(days=29)


def submit(
    tasks: list[GradingTask],
    records: list[CallRecord],
    ours: QuerySet[GradingTask],
    judge: TeamJudge,
    score: Callable[[list[GradingTask]], None],
) -> bool:
    """False if these tasks need no batch after all. `score` takes a part of them that is to be tried by itself."""
    if not judge.judge.can_batch(tasks[0].scorecard.spec):
        return False
    if not any(estimates := judge.estimates(records, tasks[0].scorecard.spec) or []):
        return False
    with reservations.reserved(judge.team, [estimate * BATCH_SHARE for estimate in estimates]) as share:
        wait = wait_for_a_share if share.is_held_up else wait_for_the_cap
        wait(tasks[share.calls :], ours)
        if not share.reservation:
            return True
        tasks = tasks[: share.calls]
        try:
            _send(tasks, records, ours, judge, share.reservation)
            return True
        except Outage as error:
            outage = error
        if outage.kind in ("lost", "unreadable"):  # it may have arrived, and then it is billed
            mark_cost_incomplete(tasks)
        else:
            reservations.settle(share.reservation, None)
    if outage.kind == "setup":
        stop(tasks, ours, outage.message, and_the_rest=True)
        return True
    if outage.kind != "rejected":
        put_off(tasks, ours, RECHECK_CAP, f"A batch could not be sent, and will be tried again. {outage.message}")
        return True
    if len(tasks) == 1:
        return False
    middle = len(tasks) // 2  # a batch over 256 MB or 100,000 requests is rejected
    score(tasks[:middle])
    score(tasks[middle:])
    return True


def _send(
    tasks: list[GradingTask],
    records: list[CallRecord],
    ours: QuerySet[GradingTask],
    judge: TeamJudge,
    reservation: JudgeReservation,
) -> None:
    """The batch takes the reservation over, since it is paid for whatever becomes of this worker."""
    version = tasks[0].scorecard
    provider_id = judge.judge.submit(
        {task.pk: record for task, record in zip(tasks, records, strict=False)}, version.spec
    )
    await_database()
    with transaction.atomic():
        reservations.settle(reservation, None)
        if not provider_id:
            wait_for_the_cap(tasks, ours)
            return
        batch = JudgeBatch.objects.create(
            team=judge.team,
            scorecard=version,
            due_at=timezone.now() + POLL,
            provider_id=provider_id,
            model=judge.model,
            reserved_usd=reservation.usd,
            reserved_on=reservation.day,
        )
        ours.filter(pk__in=[task.pk for task in tasks]).update(batch=batch, token=None, due_at=None)


def collect_batches() -> None:
    with claimed(JudgeBatch.objects.all(), 20) as ours:
        for batch in ours.select_related("team", "scorecard"):
            with closing(TeamJudge(batch.team)) as judge, judge.batch_reader(batch.model) as reader:
                _collect(batch, ours.filter(pk=batch.pk), judge, reader)


def _collect(batch: JudgeBatch, if_ours: QuerySet[JudgeBatch], judge: TeamJudge, reader: "Judge") -> None:
    patience = GIVE_UP_ON_A_BATCH
    try:
        replies = reader.batch_replies(batch.provider_id)
    except Outage as outage:
        replies = None
        if outage.kind not in LASTING:
            patience = RESULTS_ARE_KEPT
    if replies is None and timezone.now() - batch.created_at < patience:
        if_ours.update(token=None, attempts=0, due_at=timezone.now() + POLL)
        return
    tasks = list(batch.tasks.prefetch_related("regrade"))
    results = [
        (task, record, reader.read_batch(task.pk, record, batch.scorecard.spec, replies or {}))
        for task, record in zip(tasks, records_of(tasks), strict=True)
    ]
    scores = score_all(results, batch.scorecard, TeamReadings(judge.team, judge))
    with transaction.atomic():
        if if_ours.select_for_update().first():
            store_scores(scores, batch.scorecard, batch.tasks.all())
            if replies is None:
                reservations.add_unknown_spend(batch.team_id, batch.reserved_on, batch.reserved_usd)
                mark_cost_incomplete(tasks)
            else:
                spent = reader.batch_usd(batch.scorecard.spec, replies)
                reservations.add_spend(batch.team_id, batch.reserved_on, spent)
            batch.delete()
