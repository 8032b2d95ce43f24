"""Deleting a production call or a whole run, with all that was kept about it."""

from functools import partial

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import QuerySet

from evaluations.models import Call, Delivery, Recording, Run, Schedule
from evaluations.services import tallying
from scenarios_app.spec.base import BadInput

AT_ONCE = 2000


@transaction.atomic
def delete_call(call: Call) -> None:
    if call.run_id:
        raise BadInput("A trial is deleted only with its run: taking out single trials would bend the run's rate.")
    Delivery.objects.filter(call=call).delete()
    _delete(call.team_id, Call.objects.filter(pk=call.pk))


@transaction.atomic
def delete_run(run: Run) -> None:
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or run.leases.exists():
        raise BadInput("This run is still going. Cancel it first.")
    if schedule := Schedule.objects.filter(pinned=run).first():
        raise BadInput(f"This run is the baseline of the schedule “{schedule}”. Give that another first.")
    _delete(run.team_id, run.calls.all())
    run.delete()


def _delete(team_id: int, calls: QuerySet[Call]) -> None:
    while ids := list(calls.values_list("pk", flat=True)[:AT_ONCE]):
        for file in Recording.objects.filter(call__in=ids).exclude(file="").values_list("file", flat=True):
            transaction.on_commit(partial(default_storage.delete, file))
        Call.objects.filter(pk__in=ids).delete()
        tallying.mark(team_id, ids)
