"""The one periodic job: it offers all waiting work, so that nothing depends on a message having arrived."""

from django.utils import timezone

from evaluations.alerts import digests, pulls, regressions, scheduling
from evaluations.authoring.authoring import self_test_waiting
from evaluations.calls import retention
from evaluations.jobs import page_tasks
from evaluations.jobs.claiming import due
from evaluations.jobs.dispatch import enqueue
from evaluations.models import Run
from evaluations.runs import leases
from evaluations.runs.runs import dispatch
from evaluations.storage import tallying
from evaluations.traces import joining
from evaluations.upkeep import backlog, clock


def tick() -> None:
    keep_time()
    offer_work()


def keep_time() -> None:
    """What falls due by the clock alone."""
    now = timezone.now()
    clock.correct_stored_times(now)
    leases.end_expired_leases(now)
    scheduling.fire_due(now)
    scheduling.notice_stuck(now)
    digests.queue_due(now)
    pulls.notice_failing(now)
    page_tasks.delete_expired()


def offer_work() -> None:
    now = timezone.now()
    for run in Run.objects.filter(status__in=Run.ACTIVE, dispatch_at__lte=now, leases=None).order_by("dispatch_at"):
        dispatch(run)
    page_tasks.offer()
    for work in backlog.kinds():
        if due(work.rows).exists():
            enqueue(work.job, queue=work.queue)
    if regressions.to_review().exists():
        enqueue(regressions.review_finished, queue="quick")
    if joining.due().exists():
        enqueue(joining.join_waiting)
    if tallying.is_due():
        enqueue(tallying.tally_stale_blocks)
    if retention.teams_due().exists():
        enqueue(retention.apply_retention)
    self_test_waiting()
