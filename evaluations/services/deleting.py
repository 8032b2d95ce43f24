"""Deleting production calls or a whole run, with all that was kept about them."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from evaluations.core.phone_numbers import PhoneNumber
from evaluations.models import Call, CallLabel, Delivery, Origin, Recording, Run, Schedule, Take
from evaluations.services import audio, tallying
from scenarios_app import vault
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.values import compiled

AT_ONCE = 2000
SHORTEST_TRACE = 7  # a shorter id or number would be found in other people's deliveries by chance


@transaction.atomic
def delete_call(call: Call) -> None:
    if call.run_id:
        raise BadInput("A trial is deleted only with its run: taking out single trials would bend the run's rate.")
    _delete_traces(call.team_id, [_as_a_word(call.external_id)])
    delete_calls(call.team_id, Call.objects.filter(pk=call.pk))


@transaction.atomic
def delete_run(run: Run) -> None:
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or run.leases.exists():
        raise BadInput("This run is still going. Cancel it first.")
    if schedule := Schedule.objects.filter(pinned=run).first():
        raise BadInput(f"This run is the baseline of the schedule “{schedule}”. Give that another first.")
    delete_calls(run.team_id, run.calls.all())
    run.delete()


def calls_of_caller(team: Team, caller: str) -> QuerySet[Call]:
    """Production calls with this as a value in their metadata. A telephone number can be written in any way."""
    labels = CallLabel.objects.filter(team=team)
    if number := PhoneNumber.of(caller):
        near = labels.filter(Q(text__endswith=number.digits[-2:]) | Q(text__contains="=sip")).values_list(
            "call", "text"
        )
        ids = [call for call, text in near.iterator(AT_ONCE) if number.fits(text.partition("=")[2])]
    else:
        ids = list(labels.filter(text__endswith=f"={caller.strip().lower()}").values_list("call", flat=True))
    return Call.objects.filter(team=team, kind=Call.Kind.PRODUCTION, pk__in=ids)


@transaction.atomic
def erase_caller(team: Team, caller: str) -> int:
    calls, number = calls_of_caller(team, caller), PhoneNumber.of(caller)
    ids = list(calls.values_list("external_id", flat=True))
    _delete_traces(team.pk, [*map(_as_a_word, [*ids, caller.strip()]), number.pattern if number else ""])
    delete_calls(team.pk, calls)
    return len(ids)


@transaction.atomic
def delete_calls(team_id: int, calls: QuerySet[Call]) -> None:
    while ids := list(calls.values_list("pk", flat=True)[:AT_ONCE]):
        Delivery.objects.filter(call__in=ids).delete()
        delete_recordings(Recording.objects.filter(call__in=ids))
        Call.objects.filter(pk__in=ids).only("pk").delete()
        tallying.mark(team_id, ids)


@transaction.atomic
def delete_recordings(recordings: QuerySet[Any]) -> None:
    """With the pieces that were cut from them for scenarios."""
    pieces: list[QuerySet[Any]] = [
        Take.objects.filter(scenario=origin.scenario_id, uploaded_as=origin.take_name)
        for origin in Origin.objects.filter(call__in=recordings.values("call"))
    ]
    for rows in (*pieces, recordings):
        audio.discard(rows.values_list("team", "file"))
        rows.delete()


def _as_a_word(trace: str) -> str:
    return rf"\b{re.escape(trace)}\b" if len(trace) >= SHORTEST_TRACE else ""


def _delete_traces(team_id: int, patterns: Iterable[str]) -> None:
    """A delivery that has not been read belongs to no call, so it is searched."""
    if not (wanted := "|".join(filter(None, patterns))):
        return
    loose = Delivery.objects.filter(team=team_id, call=None).exclude(body=b"")
    for pk, status, sealed in loose.values_list("pk", "status", "body").iterator(1):
        if compiled(f"(?i){wanted}").search(vault.unseal(sealed)):
            if status == Delivery.Status.WAITING:  # it would bring the call back, and may hold other people's
                raise BadInput("More about this is still waiting for a worker. Try again once it has been read.")
            Delivery.objects.filter(pk=pk).delete()
