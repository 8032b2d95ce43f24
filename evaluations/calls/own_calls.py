"""Keeping the calls that our own tests made out of an agent's production calls."""

from collections.abc import Iterable, Iterator
from datetime import timedelta
from functools import cached_property

from django.db import transaction
from django.db.models import Q

from evaluations.calls import deleting, identifying, intake
from evaluations.calls.arrivals import Arrival
from evaluations.connectors.hosted.catalogue import hosted_connector
from evaluations.core.call import CALLER_NUMBER, CallRecord
from evaluations.core.phone_numbers import spelling
from evaluations.models import Agent, AgentVersion, Call, Run
from evaluations.sources.shared.own_calls import is_a_test_call

CLOCKS_DIFFER = timedelta(seconds=10)


class OwnCalls:
    def __init__(self, agent: Agent) -> None:
        self.agent = agent

    def production_only(self, arrivals: Iterable[Arrival], counts: intake.Counts) -> Iterator[Arrival]:
        for arrival in arrivals:
            if is_a_test_call(arrival.record) or self._was_dialled_by_a_run(arrival.record):
                counts.tests += 1
                self._bar_other_parts(arrival)
            else:
                yield arrival

    def could_be_ours(self, arrival: Arrival) -> bool:
        """A recording that comes ahead of its transcript has nothing to tell a test by."""
        if arrival.record.events or not arrival.record.id:
            return False
        is_called_by_tests = hosted_connector(self.agent.connector) or self._versions_by_caller_id
        return bool(is_called_by_tests) and not intake.keys_seen_before(self.agent, [arrival])

    def _was_dialled_by_a_run(self, call: CallRecord) -> bool:
        """The telephone network drops the mark. People may ring from the same number, so the time must fit too."""
        number = call.metadata.get(CALLER_NUMBER)
        if not (number and call.started_at and self._versions_by_caller_id):
            return False
        if not (versions := self._versions_by_caller_id.get(_digits_of(number))):
            return False
        began = Run.objects.filter(agent_version__in=versions, created_at__lte=call.started_at + CLOCKS_DIFFER)
        return began.filter(Q(finished_at=None) | Q(finished_at__gte=call.started_at)).exists()

    @cached_property
    def _versions_by_caller_id(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for version in AgentVersion.objects.filter(team=self.agent.team_id, owner__connector="sip"):
            settings = version.spec.written
            if digits := _digits_of(settings.get("caller_id") or settings.get("username")):
                found.setdefault(digits, []).append(version.pk)
        return found

    @transaction.atomic
    def _bar_other_parts(self, arrival: Arrival) -> None:
        """A recording can come by itself, before or after, and has only the call's id to be known by."""
        if not arrival.record.id:
            return
        agent = Agent.objects.select_for_update(no_key=True).get(pk=self.agent.pk)
        identifying.bar(identifying.Hasher(agent.team_id), [(arrival.key, arrival.record)])
        stored = Call.objects.filter(agent=agent, kind=Call.Kind.PRODUCTION, key=arrival.key)
        deleting.delete_calls(agent.team_id, stored)


def _digits_of(number: object) -> str:
    """A trunk may add the plus sign, or take it away. It is empty for what is no telephone number."""
    return (spelling(str(number)) or "").removeprefix("+")
