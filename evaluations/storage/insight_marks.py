"""Noting that an agent's findings must be worked out again."""

from collections.abc import Collection

from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evaluations.models import FindingCalls, Insight
from evaluations.models.insights import SHORTEST_REST


@transaction.atomic
def mark_stale(team_id: int, agent_ids: Collection[int]) -> None:
    """The work waits for a while, so that it is done once for many calls."""
    now = timezone.now()
    new = [Insight(team_id=team_id, agent_id=pk, due_at=now + SHORTEST_REST) for pk in sorted(agent_ids)]
    Insight.objects.bulk_create(new, ignore_conflicts=True)
    insights = Insight.objects.filter(agent__in=agent_ids)
    insights.update(is_stale=True)
    insights.filter(token=None, due_at__gt=now + F("rest")).update(due_at=now + F("rest"))


@transaction.atomic
def forget(team_id: int, agent_ids: Collection[int]) -> None:
    """For an erasure, after which nothing that came from those calls may be shown."""
    insights = Insight.objects.filter(agent__in=agent_ids)
    insights.update(document="", made_at=None, erasures=F("erasures") + 1)
    FindingCalls.objects.filter(insight__in=insights).delete()
    mark_stale(team_id, agent_ids)
