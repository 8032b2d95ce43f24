"""The one periodic job."""

from django.db import transaction
from django.utils import timezone

from evaluations.models import Lease, Run
from evaluations.services.authoring import test_waiting_scenarios
from evaluations.services.runs import dispatch


def tick() -> None:
    now = timezone.now()
    for run_id in set(Lease.objects.filter(expires_at__lt=now).values_list("run", flat=True)):
        with transaction.atomic():
            Run.objects.select_for_update(no_key=True).get(pk=run_id).leases.filter(expires_at__lt=now).delete()
    for run in Run.objects.filter(status__in=Run.ACTIVE, dispatch_at__lte=now, leases=None).order_by("dispatch_at"):
        dispatch(run)
    test_waiting_scenarios()
