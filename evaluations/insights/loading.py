"""An agent's decided calls, with their traits, as the search takes them."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import Q
from pydantic_core import from_json

from evaluations.core.breakdown import NO_PERSONA, persona_label
from evaluations.insights.search.population import Observed, Population
from evaluations.insights.search.traits import Kind, Trait
from evaluations.models import Agent, Call, RunItem
from evaluations.models.calls import REVIEWED_VERDICT, Verdict
from scenarios_app.models import ScenarioVersion

AT_ONCE = 5000
COLUMNS = ("pk", "started_at", "result", "evidence__traits__document", "item", "stage", "condition")


def population_of(agent: Agent, kind: str) -> Population:
    return Population.of(_observed(agent, kind))


def _observed(agent: Agent, kind: str) -> Iterator[Observed]:
    zone = agent.team.zone
    context = _TrialContext() if kind == Call.Kind.TEST else _ProductionContext(agent)
    for rows in _pages(agent, kind):
        context.prepare(rows)
        for row in rows:
            has_a_time, traits = from_json(row.evidence__traits__document)
            started = row.started_at.astimezone(zone)
            hour = started.hour if has_a_time and kind == Call.Kind.PRODUCTION else None
            own = [Trait(*trait) for trait in traits]
            yield Observed(row.pk, row.result == Verdict.FAILED, started.date(), hour, own + context.traits(row, own))


def _pages(agent: Agent, kind: str) -> Iterator[list[Any]]:
    """Newest first, in short queries, since a long one would keep SQLite from emptying its log."""
    calls = Call.objects.filter(agent=agent, kind=kind, superseded=False, evidence__traits__isnull=False)
    if kind == Call.Kind.TEST:
        calls = calls.filter(run__is_try=False)
    calls = calls.annotate(result=REVIEWED_VERDICT).filter(result__in=[Verdict.PASSED, Verdict.FAILED])
    calls = calls.order_by("-started_at", "-pk")
    older = Q()
    while rows := list(calls.filter(older).values_list(*COLUMNS, named=True)[:AT_ONCE]):
        yield rows
        last = rows[-1]
        older = Q(started_at__lte=last.started_at) & ~Q(started_at=last.started_at, pk__gte=last.pk)


class _ProductionContext:
    def __init__(self, agent: Agent) -> None:
        self._agent = agent
        self._versions = list(agent.versions.order_by("number").values_list("created_at", "number"))
        self._topics: dict[int, int] = {}

    def prepare(self, rows: list[Any]) -> None:
        pass

    def traits(self, row: Any, own: list[Trait]) -> list[Trait]:
        traits = []
        if len(self._versions) > 1 and not any(trait.is_version for trait in own):
            traits.append(Trait(Kind.AGENT_VERSION, str(self._version_at(row.started_at))))
        return traits

    def _version_at(self, moment: datetime) -> int:
        """For a call that does not name its version, the one that was current in the portal."""
        made_by_then = bisect_right(self._versions, moment, key=lambda version: version[0])
        return self._versions[max(made_by_then - 1, 0)][1]


class _TrialContext:
    def __init__(self) -> None:
        self._of_item: dict[int, list[Trait]] = {}
        self._tags_of = cache(lambda version: ScenarioVersion.objects.get(pk=version).spec.tags)

    def prepare(self, rows: list[Any]) -> None:
        items = RunItem.objects.filter(pk__in={row.item for row in rows}).values_list(
            "pk", "scenario_version", "scenario_version__owner__name", "run__agent_version__number", "persona"
        )
        for pk, version, scenario, agent_version, persona in items:
            self._of_item[pk] = [
                Trait(Kind.SCENARIO, scenario),
                Trait(Kind.AGENT_VERSION, str(agent_version)),
                *(Trait(Kind.TAG, tag) for tag in set(self._tags_of(version))),
                *([Trait(Kind.PERSONA, persona_label(persona))] if persona not in ("", NO_PERSONA) else []),
            ]

    def traits(self, row: Any, own: list[Trait]) -> list[Trait]:
        setting = [Trait(Kind.STAGE, row.stage), Trait(Kind.LINE, row.condition)]
        return [*self._of_item.get(row.item, []), *(trait for trait in setting if trait.value)]
