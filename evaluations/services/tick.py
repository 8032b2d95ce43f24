"""The one periodic job: it offers all waiting work, so that nothing depends on a message having arrived."""

from django.db import transaction
from django.utils import timezone

from evaluations.models import Delivery, GradingTask, JudgeBatch, Lease, Recording, Run, Watch
from evaluations.queueing.dispatch import enqueue
from evaluations.services import notifying, regressions, scheduling, scoring, tallying, watching
from evaluations.services.authoring import test_waiting_scenarios
from evaluations.services.claiming import due
from evaluations.services.deliveries import digest_deliveries, digest_recordings
from evaluations.services.fetching import fetch_recordings
from evaluations.services.runs import dispatch


def tick() -> None:
    now = timezone.now()
    for run_id in set(Lease.objects.filter(expires_at__lt=now).values_list("run", flat=True)):
        with transaction.atomic():
            Run.objects.select_for_update(no_key=True).get(pk=run_id).leases.filter(expires_at__lt=now).delete()
    scheduling.fire_due(now)
    scheduling.notice_stuck(now)
    for run in Run.objects.filter(status__in=Run.ACTIVE, dispatch_at__lte=now, leases=None).order_by("dispatch_at"):
        dispatch(run)
    for job, queue, rows in [
        (digest_deliveries, "calls", Delivery.objects.filter(is_recording=False)),
        (digest_recordings, "default", Delivery.objects.filter(is_recording=True)),
        (fetch_recordings, "default", Recording.objects.all()),
        (scoring.score_new_calls, "scoring", GradingTask.objects.filter(regrade=None)),
        (scoring.score_regrades, "default", GradingTask.objects.filter(regrade__isnull=False)),
        (scoring.collect_batches, "default", JudgeBatch.objects.all()),
        (notifying.send_notices, "quick", notifying.ready()),
        (watching.check_watches, "quick", Watch.objects.all()),
    ]:
        if due(rows).exists():
            enqueue(job, queue=queue)
    if regressions.to_review().exists():
        enqueue(regressions.review_finished, queue="quick")
    if tallying.is_due():
        enqueue(tallying.tally_stale_blocks)
    test_waiting_scenarios()
