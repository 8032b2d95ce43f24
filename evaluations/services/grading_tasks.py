"""What becomes of a claimed grading task: its result is stored, or it is put off."""

import json
from collections import Counter
from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import Q, QuerySet
from django.utils import timezone

from evaluations.core.call import Call as CallRecord
from evaluations.core.cost import total
from evaluations.core.scoring import Judgement, scored
from evaluations.models import Call, Evidence, Grading, GradingTask, Regrade, Run, ScorecardVersion
from evaluations.services.storing import Graded, add_gradings

RECHECK_CAP = timedelta(minutes=10)
RECHECK_SHARE = timedelta(seconds=2)
RETRY_AFTER = [timedelta(seconds=seconds) for seconds in (20, 60, 240, 900, 3600)]


def records_of(tasks: Sequence[GradingTask]) -> list[CallRecord]:
    evidence = Evidence.objects.in_bulk([task.call_id for task in tasks])
    return [evidence[task.call_id].record for task in tasks]


def wait_for_the_cap(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask]) -> None:
    """A regrade waits, where a new call is skipped: skipping would put grey in the place of a good result."""
    put_off(tasks, ours, RECHECK_CAP, "The judge's daily cap is reached. The rest will follow when there is room.")


def wait_for_a_share(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask]) -> None:
    """The cap is not spent, but held for another worker's requests. That ends with them, or with its lease."""
    put_off(tasks, ours, RECHECK_SHARE, "")


def mark_cost_incomplete(tasks: Sequence[GradingTask]) -> None:
    """The judge may have been paid for these tasks with nothing stored, so their runs and regrades may cost more."""
    if tasks:
        runs = Call.objects.filter(pk__in=[task.call_id for task in tasks]).values("run")
        Run.objects.filter(pk__in=runs).update(judge_incomplete=True)
        Regrade.objects.filter(pk__in=[task.regrade_id for task in tasks]).update(judge_incomplete=True)


def put_off(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask], delay: timedelta, why: str) -> None:
    if tasks:
        ours.filter(pk__in=[task.pk for task in tasks]).update(token=None, attempts=0, due_at=timezone.now() + delay)
        Regrade.objects.filter(pk=tasks[0].regrade_id or 0).update(message=why.replace("\0", ""))


def store_scores(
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
