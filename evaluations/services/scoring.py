"""The jobs that score stored calls: new ones first, and regrades on a queue of their own."""

import json
import time
from collections import Counter
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from datetime import timedelta
from itertools import groupby

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluations.core.call import Call as CallRecord
from evaluations.core.cost import total
from evaluations.core.scoring import Judgement, scored, unjudged
from evaluations.judge.questions import BATCH_SHARE
from evaluations.models import Call, Evidence, Grading, GradingTask, JudgeBatch, Regrade, ScorecardVersion
from evaluations.outage import Outage
from evaluations.queueing.dispatch import stopping
from evaluations.services.claiming import MOST_ATTEMPTS, claimed
from evaluations.services.judging import TeamJudge, spending_day
from evaluations.services.storing import Graded, add_gradings
from evaluations.throttle import LASTING

TASKS_AT_ONCE = 200
TASKS_A_BATCH = 2000
TURN_SECONDS = 15
RECHECK_CAP = timedelta(minutes=10)
RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (20, 60, 240, 900, 3600)]
POLL = timedelta(minutes=1)
GIVE_UP_ON_A_BATCH = timedelta(hours=48)
RESULTS_ARE_KEPT = timedelta(days=29)


def score_new_calls() -> None:
    work_through(GradingTask.objects.filter(regrade=None), TURN_SECONDS)


def score_regrades() -> None:
    work_through(GradingTask.objects.filter(regrade__batched=False), TURN_SECONDS)
    work_through(GradingTask.objects.filter(regrade__batched=True), TURN_SECONDS, TASKS_A_BATCH)


def work_through(
    tasks: QuerySet[GradingTask], seconds: float, at_once: int = TASKS_AT_ONCE, concurrency: int | None = None
) -> None:
    """Stops after about `seconds`, so that other queues get their turn. The tick offers what is left."""
    deadline = time.monotonic() + seconds
    judges: dict[int, TeamJudge] = {}
    with ExitStack() as stack:
        while time.monotonic() < deadline and not stopping.is_set():
            with claimed(tasks, at_once) as ours:
                if not (
                    chunk := list(
                        ours.order_by("scorecard", "regrade", "pk").prefetch_related("scorecard__team", "regrade")
                    )
                ):
                    return
                for _, alike in groupby(
                    chunk, key=lambda task: (task.scorecard_id, task.regrade_id, task.attempts > MOST_ATTEMPTS)
                ):
                    team = (group := list(alike))[0].scorecard.team
                    judges[team.pk] = judges.get(team.pk) or stack.enter_context(closing(TeamJudge(team, concurrency)))
                    _score(group, ours, judges[team.pk])


def see_through(tasks: QuerySet[GradingTask], concurrency: int | None = None) -> None:
    """For a command that reports the results. It also waits for tasks that a running portal's workers took."""
    tasks = tasks.filter(retry=0)
    while tasks.exists() and not stopping.is_set():
        work_through(tasks, TURN_SECONDS, max(TASKS_AT_ONCE, concurrency or 0), concurrency)
        time.sleep(0.05)


def _records(tasks: Sequence[GradingTask]) -> list[CallRecord]:
    evidence = Evidence.objects.in_bulk([task.call_id for task in tasks])
    return [evidence[task.call_id].record for task in tasks]


def _score(tasks: list[GradingTask], ours: QuerySet[GradingTask], judge: TeamJudge) -> None:
    version, regrade, records = tasks[0].scorecard, tasks[0].regrade, _records(tasks)
    card = version.spec
    if tasks[0].attempts > MOST_ATTEMPTS:
        judged = [unjudged(card, "error", f"Grading was interrupted {MOST_ATTEMPTS} times, and was given up.")] * len(
            tasks
        )
    elif not regrade:
        judged = judge.judgements(records, card)
    elif regrade.batched and card.rubrics and judge.judge.has_key and _submit(tasks, records, ours, judge):
        return
    else:
        judged = judge.within_cap(records, card)
        _wait_for_the_cap(tasks[len(judged) :], ours)
    _store(list(zip(tasks, records, judged, strict=False)), version, ours)


def _wait_for_the_cap(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask]) -> None:
    """A regrade waits, where a new call is skipped: skipping would put grey in the place of a good result."""
    _put_off(tasks, ours, RECHECK_CAP, "The judge's daily cap is reached. The rest will follow when there is room.")


def _put_off(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask], delay: timedelta, why: str) -> None:
    if tasks:
        ours.filter(pk__in=[task.pk for task in tasks]).update(token=None, attempts=0, due_at=timezone.now() + delay)
        Regrade.objects.filter(pk=tasks[0].regrade_id or 0).update(message=why.replace("\0", ""))


def _submit(tasks: list[GradingTask], records: list[CallRecord], ours: QuerySet[GradingTask], judge: TeamJudge) -> bool:
    """False if these tasks need no batch after all."""
    version, day = tasks[0].scorecard, spending_day()
    if not any(estimates := judge.estimates(records, version.spec) or []):
        return False
    allowed, reserved = judge.reserve([estimate * BATCH_SHARE for estimate in estimates], day)
    _wait_for_the_cap(tasks[allowed:], ours)
    try:
        provider_id = judge.judge.submit(
            {task.pk: record for task, record in zip(tasks[:allowed], records, strict=False)}, version.spec
        )
    except Outage as outage:
        judge.settle(day, reserved, None)
        if outage.kind == "rejected":  # as a batch over 256 MB or 100,000 requests is
            for half in (slice(allowed // 2), slice(allowed // 2, allowed)) if allowed > 1 else ():
                _score(tasks[half], ours, judge)
            return allowed > 1
        _put_off(
            tasks[:allowed], ours, RECHECK_CAP, f"A batch could not be sent, and will be tried again. {outage.message}"
        )
        return True
    if not provider_id:
        _wait_for_the_cap(tasks[:allowed], ours)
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
        for task, record in zip(tasks, _records(tasks), strict=True)
    ]
    with transaction.atomic():
        if if_ours.select_for_update().first():
            _store(results, batch.scorecard, batch.tasks.all())
            judge.settle(
                batch.reserved_on, batch.reserved_usd, judge.judge.batch_usd(batch.scorecard.spec, replies or {})
            )
            batch.delete()


def _store(
    results: list[tuple[GradingTask, CallRecord, Judgement]], version: ScorecardVersion, ours: QuerySet[GradingTask]
) -> None:
    ids = [task.call_id for task, _, _ in results]
    of_trials = Grading.objects.filter(call__in=ids, call__kind=Call.Kind.TEST, current=True)
    by_scenario = {grading.call_id: grading.grade for grading in of_trials}
    grades = [
        (task, scored(record, version.spec, judgement, by_scenario.get(task.call_id)))
        for task, record, judgement in results
    ]
    with transaction.atomic():
        # Calls first, as a late delivery locks them, so that the two cannot deadlock.
        rows = {row.pk: row for row in Call.objects.filter(pk__in=ids).order_by("pk").select_for_update(no_key=True)}
        kept = set(ours.filter(pk__in=[task.pk for task, _ in grades]).select_for_update().values_list("pk", flat=True))
        graded = [
            Graded(rows[task.call_id], grade, version.pk, task.regrade) for task, grade in grades if task.pk in kept
        ]
        add_gradings(graded)
        replaced = [each.row.pk for each in graded if not each.aside]
        GradingTask.objects.filter(Q(pk__in=kept) | Q(call__in=replaced, retry__gt=0)).delete()
        away = (task for task, _, judged in results if judged.met_an_outage and task.pk in kept)
        retry_later({task.call_id: task.retry for task in away if not (task.regrade and task.regrade.aside)}, version)
        if graded and graded[0].regrade:
            _count(graded[0].regrade.pk, graded)


def retry_later(retries_by_call: Mapping[int, int], version: ScorecardVersion) -> None:
    """The result says that the judge was away, and is replaced once the judge is back."""
    now, shared = timezone.now(), {"team_id": version.team_id, "scorecard": version}
    GradingTask.objects.bulk_create(
        GradingTask(call_id=call, retry=retry + 1, due_at=now + RETRY_AFTER[retry], **shared)
        for call, retry in retries_by_call.items()
        if retry < len(RETRY_AFTER)
    )


def _count(regrade_id: int, graded: list[Graded]) -> None:
    regrade = Regrade.objects.select_for_update(no_key=True).get(pk=regrade_id)
    tally = {name: Counter(outcomes) for name, outcomes in json.loads(regrade.tally).items()}
    for metric in (m for each in graded for group in (each.grade.scorecard or {}).values() for m in group.metrics):
        tally.setdefault(metric.name, Counter())[metric.outcome] += 1
    regrade.tally, regrade.done = json.dumps(tally), regrade.done + len(graded)
    regrade.judge_usd = total([regrade.judge_usd, *(each.grade.judge_usd for each in graded)])
    regrade.save()
