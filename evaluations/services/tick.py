"""The one periodic job: it offers all waiting work, so that nothing depends on a message having arrived."""

from django.utils import timezone

from evaluations.models import Run
from evaluations.queueing.dispatch import enqueue
from evaluations.services import backlog, clock, regressions, retention, scheduling, shifts, tallying
from evaluations.services.authoring import self_test_waiting
from evaluations.services.claiming import due
from evaluations.services.runs import dispatch


def tick() -> None:
    now = timezone.now()
    clock.correct_stored_times(now)
    shifts.end_expired_leases(now)
    scheduling.fire_due(now)
    scheduling.notice_stuck(now)
    for run in Run.objects.filter(status__in=Run.ACTIVE, dispatch_at__lte=now, leases=None).order_by("dispatch_at"):
        dispatch(run)
    for work in backlog.kinds():
        if due(work.rows).exists():
            enqueue(work.job, queue=work.queue)
    if regressions.to_review().exists():
        enqueue(regressions.review_finished, queue="quick")
    if tallying.is_due():
        enqueue(tallying.tally_stale_blocks)
    if retention.teams_due().exists():
        enqueue(retention.apply_retention)
    self_test_waiting()
