"""Keeping the calls that our own tests made out of an agent's production calls."""

from collections.abc import Iterable, Iterator

from django.db import transaction

from evaluations.calls import deleting, identifying, intake
from evaluations.calls.arrivals import Arrival
from evaluations.calls.own_numbers import OwnNumbers
from evaluations.connectors.hosted.catalogue import hosted_connector
from evaluations.models import Agent, Call
from evaluations.sources.shared.own_calls import is_a_test_call


class OwnCalls:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self._numbers = OwnNumbers(agent.team)

    def production_only(self, arrivals: Iterable[Arrival], counts: intake.Counts) -> Iterator[Arrival]:
        for arrival in arrivals:
            if is_a_test_call(arrival.record) or self._numbers.made(arrival.record):
                counts.tests += 1
                self._bar_other_parts(arrival)
            else:
                yield arrival

    def could_be_ours(self, arrival: Arrival) -> bool:
        """A recording that comes ahead of its transcript has nothing to tell a test by."""
        if arrival.record.events or not arrival.record.id:
            return False
        is_called_by_tests = hosted_connector(self.agent.connector) or self._numbers.are_known
        return bool(is_called_by_tests) and not intake.keys_seen_before(self.agent, [arrival])

    @transaction.atomic
    def _bar_other_parts(self, arrival: Arrival) -> None:
        """A recording can come by itself, before or after, and has only the call's id to be known by."""
        if not arrival.record.id:
            return
        agent = Agent.objects.select_for_update(no_key=True).get(pk=self.agent.pk)
        identifying.bar(identifying.Hasher(agent.team_id), [(arrival.key, arrival.record)])
        stored = Call.objects.filter(agent=agent, kind=Call.Kind.PRODUCTION, key=arrival.key)
        deleting.delete_calls(agent.team_id, stored)
