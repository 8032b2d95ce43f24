"""Deleting production calls or a whole run, with all that was kept about them."""

import re
from collections.abc import Iterable
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from evaluations.models import Call, CallLabel, Delivery, Origin, Recording, Run, Schedule, Take
from evaluations.services import audio, tallying
from scenarios_app import vault
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput

AT_ONCE = 2000
SHORTEST_TRACE = 7  # a shorter id or number would be found in other people's deliveries by chance
NATIONAL_DIGITS = 10
_PHONE_NUMBER = re.compile(r"\+?[\d ().-]{7,25}")


@transaction.atomic
def delete_call(call: Call) -> None:
    if call.run_id:
        raise BadInput("A trial is deleted only with its run: taking out single trials would bend the run's rate.")
    delete_calls(call.team_id, Call.objects.filter(pk=call.pk))
    _delete_traces(call.team_id, [call.external_id])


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
    if digits := _national(caller):
        near = labels.filter(text__endswith=digits[-2:]).values_list("call", "text").iterator(AT_ONCE)
        ids = [call for call, text in near if _national(text.partition("=")[2]) == digits]
    else:
        ids = list(labels.filter(text__endswith=f"={caller.strip().lower()}").values_list("call", flat=True))
    return Call.objects.filter(team=team, kind=Call.Kind.PRODUCTION, pk__in=ids)


@transaction.atomic
def erase_caller(team: Team, caller: str) -> int:
    calls = calls_of_caller(team, caller)
    traces = list(calls.values_list("external_id", flat=True))
    delete_calls(team.pk, calls)
    _delete_traces(team.pk, [*traces, caller.strip(), _national(caller)])
    return len(traces)


def _national(text: str) -> str:
    """The digits without a country's code or a leading 0."""
    return re.sub(r"\D", "", text)[-NATIONAL_DIGITS:].lstrip("0") if _PHONE_NUMBER.fullmatch(text.strip()) else ""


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


def _delete_traces(team_id: int, traces: Iterable[str]) -> None:
    """A delivery that could not be read belongs to no call, so it is searched."""
    wanted = {trace.lower().encode() for trace in traces if len(trace) >= SHORTEST_TRACE}
    loose = Delivery.objects.filter(team=team_id, call=None).exclude(status=Delivery.Status.WAITING).exclude(body=b"")
    for pk, sealed in loose.values_list("pk", "body").iterator(1) if wanted else ():
        body = vault.unseal(sealed).lower()
        if any(trace in body for trace in wanted):
            Delivery.objects.filter(pk=pk).delete()
