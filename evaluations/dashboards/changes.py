"""The days on which an agent, a scenario or a metric behind some figures was changed."""

from collections import defaultdict
from datetime import date, timedelta

from django.utils import timezone

from evaluations.calls.history import midnight
from evaluations.dashboards.trends import Trends
from evaluations.models import AgentVersion, Call, MetricVersion, ScorecardEntry
from scenarios_app.models import ScenarioVersion

MOST = 500


def changes_in(trends: Trends) -> dict[date, list[str]]:
    period, agents = trends.period, list(trends.by_agent)
    is_scored = period.kind == Call.Kind.PRODUCTION or trends.total.scores
    owners = {
        "Agent": (AgentVersion, agents),
        "Scenario": (ScenarioVersion, list({each.pk for each in trends.scenarios})),
        "Metric": (
            MetricVersion,
            ScorecardEntry.objects.filter(agent__in=agents if is_scored else []).values("metric"),
        ),
    }
    during = {"created_at__gte": midnight(period.since), "created_at__lt": midnight(period.until + timedelta(days=1))}
    days = defaultdict(list)
    for noun, (model, owner_ids) in owners.items():
        versions = model.objects.filter(owner__in=owner_ids, number__gt=1, **during).order_by("-created_at")  # type: ignore[attr-defined]
        for name, number, made in reversed(versions.values_list("owner__name", "number", "created_at")[:MOST]):
            days[timezone.localdate(made)].append(f"{noun} “{name}” became version {number}")
    return dict(sorted(days.items()))
