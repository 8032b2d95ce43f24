"""The numbers that a team's tests call from. The telephone network drops every other mark of a test."""

from datetime import datetime, timedelta
from functools import cached_property, lru_cache

from django.db.models import Q

from evaluations.core import phone_numbers
from evaluations.core.call import CALLER_NUMBER, CallRecord
from evaluations.models import AgentVersion, Run
from scenarios_app.models import Team
from scenarios_app.spec.telephone_numbers import numbers_in

CLOCKS_DIFFER = timedelta(seconds=10)


class OwnNumbers:
    def __init__(self, team: Team) -> None:
        self._team = team

    @property
    def are_known(self) -> bool:
        return bool(self._only_for_tests or self._caller_ids)

    def made(self, call: CallRecord) -> bool:
        number = call.metadata.get(CALLER_NUMBER)
        if not (number and self.are_known):
            return False
        caller = phone_numbers.spelling(str(number))
        if caller in self._only_for_tests:
            return True
        versions = [version for version, spellings in self._caller_ids.items() if caller in spellings]
        return bool(versions and call.started_at and _was_running(versions, call.started_at))

    @cached_property
    def _only_for_tests(self) -> set[str]:
        """A call from one of these is a test at any time, since CI or another portal may have made it."""
        found: set[str] = set()
        for number in numbers_in(self._team.numbers_of_tests):
            found |= _spellings(number)
        for version, spellings in self._caller_ids.items():
            is_in_use = version.pk == version.owner.current_id and not version.owner.archived
            if is_in_use and not version.spec.written.get("shares_caller_id"):
                found |= spellings
        return found

    @cached_property
    def _caller_ids(self) -> dict[AgentVersion, frozenset[str]]:
        found = {}
        for version in AgentVersion.objects.filter(team=self._team, owner__connector="sip").select_related("owner"):
            settings = version.spec.written
            if spellings := _spellings(settings.get("caller_id") or settings.get("username") or ""):
                found[version] = spellings
        return found


@lru_cache(maxsize=1024)
def _spellings(number: str) -> frozenset[str]:
    """A trunk may add the country, or take it away. A name has none."""
    return frozenset(phone_numbers.spellings(number))


def _was_running(versions: list[AgentVersion], moment: datetime) -> bool:
    began = Run.objects.filter(agent_version__in=versions, created_at__lte=moment + CLOCKS_DIFFER)
    return began.filter(Q(finished_at=None) | Q(finished_at__gte=moment)).exists()
