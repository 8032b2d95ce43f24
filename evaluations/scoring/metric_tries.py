"""Trying metrics outside an agent's scorecard, each placed as the agent would have it."""

from collections.abc import Collection, Sequence
from contextlib import closing
from itertools import groupby
from typing import Any

from evaluations.agents.tools import confirmed_tools
from evaluations.checks.catalogue import MetricFile
from evaluations.core.results import Grade
from evaluations.grading.doubts import settled
from evaluations.grading.scorecard import GROUPS, Scorecard
from evaluations.grading.scoring import open_score
from evaluations.models import Agent, Call, PageTask, ScorecardEntry
from evaluations.scoring.judging import TeamJudge
from evaluations.scoring.team_readings import TeamReadings
from evaluations.storage.traced_tools import as_graded
from scenarios_app.models import Team
from scenarios_app.spec.base import parse


def groups_for(agent: Agent, spec: Any, library_name: str) -> set[str]:
    """Where this agent has the metric; or else where the team's other agents have it; or else with its speaker."""
    entries = ScorecardEntry.objects.filter(team=agent.team_id, metric__name=library_name)
    uses = list(entries.values_list("agent", "group"))
    its_own = {group for user, group in uses if user == agent.pk}
    return its_own or {group for _, group in uses} or {getattr(spec, "speaker", None) or "agent"}


def card_of(agent: Agent, placed: Sequence[tuple[Any, Collection[str]]]) -> Scorecard:
    """Each metric in its groups, under the agent's own minimums, language and tools."""
    groups = {
        name: {
            "minimum_score": getattr(agent, f"{name}_minimum"),
            "metrics": [spec for spec, its_groups in placed if name in its_groups],
        }
        for name in GROUPS
    }
    return parse(Scorecard, {**groups, "language": agent.language, "tools": confirmed_tools(agent)})


def try_metric(
    team: Team, spec: Any, calls: list[Call], *, library_name: str = "", group: str = ""
) -> list[tuple[Call, Grade]]:
    """`group` is the one that a new metric is being made for. Nothing is stored but the judge's spend and readings."""
    grades: dict[int, Grade] = {}
    with closing(TeamJudge(team)) as judge:
        for agent, its_own in groupby(sorted(calls, key=lambda call: call.agent_id), key=lambda call: call.agent):
            groups = {group} if group else groups_for(agent, spec, library_name)
            card = card_of(agent, [(spec, groups)]).model_copy(update={"phrases": team.phrases})
            records = as_graded({call.pk: call.evidence.record for call in its_own})
            judgements = judge.judgements(list(records.values()), card)
            opened = [open_score(record, card, each) for record, each in zip(records.values(), judgements, strict=True)]
            grades |= dict(zip(records, settled(opened, TeamReadings(team, judge)), strict=True))
    return [(call, grades[call.pk]) for call in calls]


def try_for_page(task: PageTask) -> dict[int, Grade]:
    """By the calls' ids."""
    asked = task.request
    spec = parse(MetricFile, asked["metric"]).root
    calls = list(task.calls.select_related("evidence"))
    tried = try_metric(task.team, spec, calls, library_name=asked["library_name"], group=asked["group"])
    return {call.pk: grade for call, grade in tried}
