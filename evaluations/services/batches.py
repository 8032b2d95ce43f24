"""Regrades through Message Batches: sending one, and the job that collects it."""

from collections.abc import Callable
from contextlib import closing
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.core.call import Call as CallRecord
from evaluations.judge.questions import BATCH_SHARE
from evaluations.models import GradingTask, JudgeBatch
from evaluations.outage import Outage
from evaluations.services.claiming import claimed
from evaluations.services.grading_tasks import RECHECK_CAP, put_off, records_of, store_scores, wait_for_the_cap
from evaluations.services.judging import TeamJudge, spending_day
from evaluations.throttle import LASTING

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
    version, day = tasks[0].scorecard, spending_day()
    if not any(estimates := judge.estimates(records, version.spec) or []):
        return False
    allowed, reserved = judge.reserve([estimate * BATCH_SHARE for estimate in estimates], day)
    wait_for_the_cap(tasks[allowed:], ours)
    try:
        provider_id = judge.judge.submit(
            {task.pk: record for task, record in zip(tasks[:allowed], records, strict=False)}, version.spec
        )
    except Outage as outage:
        judge.settle(day, reserved, None)
        if outage.kind == "rejected":  # as a batch over 256 MB or 100,000 requests is
            for half in (slice(allowed // 2), slice(allowed // 2, allowed)) if allowed > 1 else ():
                score(tasks[half])
            return allowed > 1
        put_off(
            tasks[:allowed], ours, RECHECK_CAP, f"A batch could not be sent, and will be tried again. {outage.message}"
        )
        return True
    if not provider_id:
        wait_for_the_cap(tasks[:allowed], ours)
        return True
    with transaction.atomic():
        facts = {"provider_id": provider_id, "model": judge.model, "reserved_usd": reserved, "reserved_on": day}
        batch = JudgeBatch.objects.create(team=judge.team, scorecard=version, due_at=timezone.now() + POLL, **facts)
        ours.filter(pk__in=[task.pk for task in tasks[:allowed]]).update(batch=batch, token=None, due_at=None)
    return True


def collect_batches() -> None:
    with claimed(JudgeBatch.objects.all(), 20) as ours:
        for batch in ours.select_related("team", "scorecard"):
            with closing(TeamJudge(batch.team, model=batch.model)) as judge:
                _collect(batch, ours.filter(pk=batch.pk), judge)


def _collect(batch: JudgeBatch, if_ours: QuerySet[JudgeBatch], judge: TeamJudge) -> None:
    patience = GIVE_UP_ON_A_BATCH
    try:
        replies = judge.judge.batch_replies(batch.provider_id)
    except Outage as outage:
        replies, patience = None, patience if outage.kind in LASTING else RESULTS_ARE_KEPT
    if replies is None and timezone.now() - batch.created_at < patience:
        if_ours.update(token=None, attempts=0, due_at=timezone.now() + POLL)
        return
    tasks = list(batch.tasks.prefetch_related("regrade"))
    results = [
        (task, record, judge.judge.read_batch(task.pk, record, batch.scorecard.spec, replies or {}))
        for task, record in zip(tasks, records_of(tasks), strict=True)
    ]
    with transaction.atomic():
        if if_ours.select_for_update().first():
            store_scores(results, batch.scorecard, batch.tasks.all())
            judge.settle(
                batch.reserved_on, batch.reserved_usd, judge.judge.batch_usd(batch.scorecard.spec, replies or {})
            )
            batch.delete()
