"""Putting claimed grading tasks off, stopping them, and dropping those that a newer result has outdated."""

from collections.abc import Mapping, Sequence
from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.core.call import CallRecord
from evaluations.jobs import retries
from evaluations.models import Call, CallDocument, GradingTask, Regrade, Run, ScorecardVersion
from evaluations.storage.traced_tools import as_graded

RECHECK_CAP = timedelta(minutes=10)
RECHECK_SHARE = timedelta(seconds=2)
MOST_TRIES = 6


def records_of(tasks: Sequence[GradingTask]) -> list[CallRecord]:
    evidence = CallDocument.objects.in_bulk([task.call_id for task in tasks])
    records = as_graded({call_id: document.record for call_id, document in evidence.items()})
    return [records[task.call_id] for task in tasks]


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
        GradingTask.objects.filter(pk__in=[task.pk for task in tasks], regrade__cancelled=True).delete()
        if why:
            Regrade.objects.filter(pk=tasks[0].regrade_id or 0).update(message=why.replace("\0", ""))


@transaction.atomic
def stop(tasks: Sequence[GradingTask], ours: QuerySet[GradingTask], why: str, *, and_the_rest: bool) -> None:
    """Tasks of one regrade wait for someone to resume it. `and_the_rest` is for a failure that any call would meet."""
    regrade = Regrade.objects.select_for_update(no_key=True).get(pk=tasks[0].regrade_id or 0)
    ours.filter(pk__in=[task.pk for task in tasks]).update(token=None, batch=None, attempts=0, due_at=None)
    if and_the_rest:
        regrade.tasks.filter(token=None).update(due_at=None)
    if regrade.cancelled:
        regrade.stopped_tasks.delete()
    Regrade.objects.filter(pk=regrade.pk).update(message=why.replace("\0", ""))


def outdate(newest_by_call: Mapping[int, float]) -> None:
    """These calls have the result of the task with that id, which no older task may replace.

    One that is with the judge is paid for, so its result will be stored as an earlier grading. The others are dropped.
    """
    pending = GradingTask.objects.filter(call__in=newest_by_call).exclude(regrade__aside=True)
    older = [pk for pk, call in pending.values_list("pk", "call") if pk < newest_by_call[call]]
    GradingTask.objects.filter(pk__in=older).update(outdated=True)
    GradingTask.objects.filter(pk__in=older, token=None, batch=None).delete()


def first_retries(call_ids: Sequence[int], version: ScorecardVersion) -> None:
    """For new calls whose result says that the judge was away. It is replaced once the judge is back."""
    shared = {"team_id": version.team_id, "scorecard": version, "due_at": timezone.now() + retries.wait_after(1)}
    GradingTask.objects.bulk_create(GradingTask(call_id=call, retry=1, **shared) for call in call_ids)


def retry_later(tasks: Sequence[GradingTask]) -> None:
    """Each keeps its id, and so its place among the requests for its call."""
    for retry in {task.retry for task in tasks}:
        alike = GradingTask.objects.filter(pk__in=[task.pk for task in tasks if task.retry == retry])
        if due_at := retries.next_try(retry + 1, MOST_TRIES):
            alike.update(retry=retry + 1, due_at=due_at, regrade=None, batch=None, token=None, attempts=0)
        else:
            alike.delete()
