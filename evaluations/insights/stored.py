"""The latest findings, as they are kept for pages, alerts and the API."""

import hashlib
from collections.abc import Iterable, Mapping
from datetime import date, timedelta
from typing import NamedTuple

from django.utils import timezone
from pydantic import TypeAdapter
from pydantic_core import to_json

from evaluations.insights.search.findings import Finding, Findings
from evaluations.models import Agent, FindingCalls, Insight

ALL_DAYS, WEEK, MONTH = 0, 7, 30
PERIODS = (WEEK, MONTH, 90, ALL_DAYS)
TOP = 3
ByPeriod = dict[int, Findings]
_DOCUMENT = TypeAdapter(dict[str, ByPeriod])


class View(NamedTuple):
    """One agent's calls of one kind, over the last so many days."""

    agent: Agent
    kind: str
    days: int

    @property
    def since(self) -> date | None:
        today = timezone.localdate(timezone=self.agent.team.zone)
        return today - timedelta(days=self.days - 1) if self.days else None

    def key_of(self, finding: Finding) -> str:
        named = to_json([self.agent.pk, self.kind, self.days, sorted(finding.segment.items())])
        return hashlib.sha256(named).hexdigest()[:32]


def keep(insight: Insight, results: Mapping[str, ByPeriod]) -> None:
    """In a transaction that has locked `insight`, and then saves it."""
    insight.document = to_json(results).decode()
    insight.made_at = timezone.now()
    insight.findings.all().delete()
    FindingCalls.objects.bulk_create(
        FindingCalls(
            team_id=insight.team_id,
            insight=insight,
            key=View(insight.agent, kind, days).key_of(finding),
            summary=finding.summary.replace("\0", ""),
            call_ids=finding.call_ids,
        )
        for kind, by_period in results.items()
        for days, found in by_period.items()
        for finding in found.findings
    )


def results_of(insight: Insight) -> dict[str, ByPeriod]:
    """By the kind of call. It is empty until the work has been done once."""
    return _DOCUMENT.validate_json(insight.document or "{}")


def findings_of(insight: Insight, view: View) -> Findings | None:
    return results_of(insight).get(view.kind, {}).get(view.days)


def latest_of(agent_ids: Iterable[int], kind: str, days: int) -> list[tuple[Agent, Findings]]:
    """For those of the agents that have been searched. `days` is one of `PERIODS`."""
    insights = Insight.objects.filter(agent__in=list(agent_ids)).exclude(document="").select_related("agent")
    return [(insight.agent, results_of(insight)[kind][days]) for insight in insights]


def top_findings(agent_ids: Iterable[int], kind: str, days: int) -> list[tuple[Agent, Finding]]:
    found = [(agent, finding) for agent, its in latest_of(agent_ids, kind, days) for finding in its.findings]
    return sorted(found, key=lambda pair: -pair[1].excess_failures)[:TOP]


def period_reaching(first_day: date) -> int:
    """The shortest that holds that day."""
    days = (timezone.localdate() - first_day).days + 1
    return next((period for period in PERIODS if period >= days), ALL_DAYS)
