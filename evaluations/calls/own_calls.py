"""Keeping the calls that our own tests made on a hosted platform out of its production calls."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from evaluations.calls import deleting, identifying
from evaluations.calls.arrivals import Arrival
from evaluations.calls.intake import Counts
from evaluations.models import Agent, Call
from evaluations.sources.shared.own_calls import is_a_test_call


def production_only(agent: Agent, arrivals: Iterable[Arrival], counts: Counts) -> Iterator[Arrival]:
    for arrival in arrivals:
        if is_a_test_call(arrival.record):
            counts.tests += 1
            _bar_other_parts(agent, arrival)
        else:
            yield arrival


@transaction.atomic
def _bar_other_parts(agent: Agent, arrival: Arrival) -> None:
    """A recording can come by itself, before or after, and has only the call's id to be known by."""
    if not arrival.record.id:
        return
    Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    identifying.bar(identifying.Hasher(agent.team_id), [(arrival.key, arrival.record)])
    deleting.delete_calls(agent.team_id, Call.objects.filter(agent=agent, kind=Call.Kind.PRODUCTION, key=arrival.key))
