"""An agent's scorecard: edited as rows, and frozen when it is used."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from pydantic_core import to_json

from evaluations.agents.tools import confirmed_tools
from evaluations.checks.catalogue import JUDGE, MetricFile
from evaluations.grading.scorecard import GROUPS, MOST_METRICS, Group, Scorecard
from evaluations.models import Agent, Metric, ScorecardEntry, ScorecardVersion
from scenarios_app import publishing
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.files import read_json
from scenarios_app.starters.catalogue import STARTER_METRICS

GROUP_IS_FULL = f"A group can hold at most {MOST_METRICS} metrics."


def scorecard_of(agent: Agent) -> Scorecard | None:
    """None if it has no metrics, whether or not evaluation is enabled."""
    if not (entries := list(agent.entries.select_related("metric__current"))):
        return None
    groups: dict[str, Any] = {
        name: Group(
            minimum_score=getattr(agent, f"{name}_minimum"),
            metrics=[
                entry.metric.current.spec.model_copy(update={"weight": entry.weight, "must_pass": entry.must_pass})
                for entry in entries
                if entry.group == name and entry.metric.current
            ],
        )
        for name in GROUPS
    }
    return Scorecard(**groups, language=agent.language, tools=confirmed_tools(agent))


def freeze(team: Team, card: Scorecard) -> ScorecardVersion:
    return store(team, card.model_copy(update={"phrases": card.phrases + team.phrases}))


def store(team: Team, card: Scorecard) -> ScorecardVersion:
    document = {"document": to_json(card.document()).decode()}
    return ScorecardVersion.objects.get_or_create(team=team, digest=publishing.digest_of(card), defaults=document)[0]


def live_scorecard(agent: Agent) -> ScorecardVersion | None:
    card = scorecard_of(agent) if agent.evaluation_enabled else None
    return freeze(agent.team, card) if card else None


@transaction.atomic
def save_evaluation(agent: Agent, settings: Mapping[str, Any], entries: Sequence[ScorecardEntry]) -> None:
    if settings["evaluation_enabled"] and not entries:
        raise BadInput(
            "Evaluation cannot be enabled with no metrics, since there would be nothing to grade. Add one first."
        )
    if any(sum(entry.group == name for entry in entries) > MOST_METRICS for name in GROUPS):
        raise BadInput(GROUP_IS_FULL)
    Agent.objects.filter(pk=agent.pk).update(**settings)
    agent.entries.all().delete()
    ScorecardEntry.objects.bulk_create(entries)


def must_pass_at_first(metric: Metric) -> bool:
    """Otherwise a good score from a rubric would pass a call that failed a check of the facts."""
    return metric.kind != JUDGE


@transaction.atomic
def add_metric(agent: Agent, group: str, metric: Metric) -> None:
    Agent.objects.select_for_update(no_key=True).get(pk=agent.pk)
    if agent.entries.filter(group=group).count() >= MOST_METRICS:
        raise BadInput(f"{GROUP_IS_FULL} This one is in the library only.")
    at_first = {"must_pass": must_pass_at_first(metric)}
    ScorecardEntry.objects.get_or_create(at_first, team_id=agent.team_id, agent=agent, group=group, metric=metric)


@transaction.atomic
def install_starter_metrics(team: Team) -> list[Metric]:
    """Metrics that the team already has under the same names are left as they are."""
    rows = []
    for document in read_json(STARTER_METRICS):
        spec = parse(MetricFile, document).root
        row = publishing.named(Metric, team, spec.name)
        rows.append(row if row.pk else publishing.publish(row, spec, note="From the starters"))
    return rows
