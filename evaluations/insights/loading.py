"""An agent's decided calls, with their traits, as the search takes them."""

from bisect import bisect_right
from collections.abc import Iterator
from datetime import datetime
from functools import cache
from typing import Any

from django.db.models import F, Q
from django.db.models.functions import Coalesce

from evaluations.core.breakdown import NO_PERSONA, persona_label
from evaluations.insights.noting import read_traits
from evaluations.insights.search.population import Observed, Population
from evaluations.insights.search.traits import Kind, Trait
from evaluations.insights.topics.reading import topic_names
from evaluations.models import Agent, Call
from evaluations.models.calls import REVIEWED_VERDICT, Verdict
from scenarios_app.models import ScenarioVersion

AT_ONCE = 5000
TOPIC = Coalesce("evidence__opening__topic__merged_into", "evidence__opening__topic")
OF_A_TRIAL = {
    "scenario": F("item__scenario_version__owner__name"),
    "scenario_version": F("item__scenario_version"),
    "agent_version": F("run__agent_version__number"),
    "persona": F("item__persona"),
    "played_at": F("stage"),
    "line": F("condition"),
}


def population_of(agent: Agent, kind: str, *, with_topics: bool = True) -> Population:
    if kind == Call.Kind.TEST:
        return Population.of(_trials(agent))
    return Population.of(_production_calls(agent, topic_names(agent) if with_topics else {}))


def _production_calls(agent: Agent, topics: dict[int, str]) -> Iterator[Observed]:
    zone = agent.team.zone
    versions = list(agent.versions.order_by("number").values_list("created_at", "number"))
    for row in _rows(agent, Call.Kind.PRODUCTION, topic=TOPIC):
        has_a_time, traits = read_traits(row.noted)
        if row.topic in topics:
            traits.append(Trait(Kind.TOPIC, topics[row.topic]))
        if len(versions) > 1 and has_a_time and not any(trait.is_version for trait in traits):
            traits.append(Trait(Kind.AGENT_VERSION, str(_current_at(row.started_at, versions))))
        started = row.started_at.astimezone(zone)
        hour = started.hour if has_a_time else None
        yield Observed(row.pk, row.result == Verdict.FAILED, started.date(), hour, traits)


def _current_at(moment: datetime, versions: list[tuple[datetime, int]]) -> int:
    made_by_then = bisect_right(versions, moment, key=lambda version: version[0])
    return versions[max(made_by_then - 1, 0)][1]


def _trials(agent: Agent) -> Iterator[Observed]:
    zone = agent.team.zone
    tags_of = cache(lambda version: set(ScenarioVersion.objects.get(pk=version).spec.tags))
    for row in _rows(agent, Call.Kind.TEST, **OF_A_TRIAL):
        _, traits = read_traits(row.noted)
        setting = {
            Kind.SCENARIO: row.scenario,
            Kind.AGENT_VERSION: str(row.agent_version),
            Kind.PERSONA: persona_label(row.persona) if row.persona != NO_PERSONA else "",
            Kind.STAGE: row.played_at,
            Kind.LINE: row.line,
        }
        traits += [Trait(kind, value) for kind, value in setting.items() if value]
        traits += [Trait(Kind.TAG, tag) for tag in tags_of(row.scenario_version)]
        yield Observed(row.pk, row.result == Verdict.FAILED, row.started_at.astimezone(zone).date(), None, traits)


def _rows(agent: Agent, kind: str, **more: Any) -> Iterator[Any]:
    """Newest first, in short queries, since a long one would keep SQLite from emptying its log."""
    calls = Call.objects.filter(agent=agent, kind=kind, superseded=False, evidence__traits__isnull=False)
    if kind == Call.Kind.TEST:
        calls = calls.filter(run__is_try=False)
    decided = calls.annotate(result=REVIEWED_VERDICT).filter(result__in=[Verdict.PASSED, Verdict.FAILED])
    columns = {"noted": F("evidence__traits__document"), **more}
    names = ["pk", "started_at", "result", *columns]
    ordered = decided.annotate(**columns).order_by("-started_at", "-pk").values_list(*names, named=True)
    older = Q()
    while rows := list(ordered.filter(older)[:AT_ONCE]):
        yield from rows
        last = rows[-1]
        older = Q(started_at__lte=last.started_at) & ~Q(started_at=last.started_at, pk__gte=last.pk)
