"""Grading stored calls again, with the cost estimated first."""

from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import Count, QuerySet
from django.utils import timezone

from evaluations.core.results import Grade
from evaluations.core.scorecard import Scorecard
from evaluations.core.scoring import scored
from evaluations.judge.questions import BATCH_SHARE
from evaluations.models import Agent, Call, Evidence, GradingTask, Regrade
from evaluations.services import scorecards
from evaluations.services.grading_tasks import mark_cost_incomplete
from evaluations.services.judging import UNPRICED, TeamJudge
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import listed

MOST_CALLS = 100_000
SAMPLE = 40
BATCHED_FROM = 500


@dataclass
class RegradePlan:
    """`cards` are by agent. `usd` is None when a model has no price."""

    calls: QuerySet[Call]
    aside: bool
    cards: dict[int, Scorecard] = field(default_factory=dict)
    count: int = 0
    left_out: int = 0
    judged: bool = False
    has_key: bool = True
    usd: Decimal | None = Decimal(0)

    @property
    def worth_batching(self) -> bool:
        return self.judged and self.count >= BATCHED_FROM

    @property
    def batched_usd(self) -> Decimal | None:
        return self.usd and self.usd * BATCH_SHARE


def plan(team: Team, calls: QuerySet[Call], metrics: list[Any]) -> RegradePlan:
    """With no `metrics`, each call gets its agent's scorecard as it is now."""
    calls = calls.order_by()
    if calls[: MOST_CALLS + 1].count() > MOST_CALLS:
        raise BadInput(f"That is more than {MOST_CALLS:,} calls. Narrow the list, by date for instance.")
    found = RegradePlan(calls, aside=bool(metrics))
    with closing(TeamJudge(team)) as judge:
        for agent_id, count in calls.values_list("agent").annotate(n=Count("pk")):
            agent = Agent.objects.get(pk=agent_id)
            card = (
                scorecards.of_metrics(metrics).model_copy(update={"language": agent.language})
                if metrics
                else scorecards.scorecard_of(agent)
            )
            if not card:
                found.left_out += count
                continue
            found.cards[agent_id], found.count = card, found.count + count
            if card.rubrics:
                found.judged, found.has_key = True, judge.judge.has_key
                each = _mean_usd(calls.filter(agent=agent_id), count, card, judge)
                found.usd = None if each is None or found.usd is None else found.usd + each * count
    return found


def _mean_usd(calls: QuerySet[Call], count: int, card: Scorecard, judge: TeamJudge) -> Decimal | None:
    spread = list(calls.values_list("pk", flat=True))[:: max(count // SAMPLE, 1)]
    amounts = [judge.judge.likely_usd(evidence.record, card) for evidence in Evidence.objects.filter(pk__in=spread)]
    return None if None in amounts or not amounts else sum(filter(None, amounts), Decimal(0)) / len(amounts)


@transaction.atomic
def start(team: Team, found: RegradePlan, user: Any, *, batched: bool) -> Regrade:
    if not found.count:
        raise BadInput(
            "None of these calls has an agent with metrics. Add some on its Evaluation tab, or pick some here."
        )
    if found.usd is None and found.has_key and team.judge_daily_cap_usd is not None:
        raise BadInput(UNPRICED)
    names = [metric.name for _, metric in next(iter(found.cards.values())).slots()]
    versions = {agent: scorecards.freeze(team, card).pk for agent, card in found.cards.items()}
    chosen = list(found.calls.filter(agent__in=versions).values_list("pk", "agent"))
    regrade = Regrade.objects.create(
        team=team,
        title=listed(names)[:300] if found.aside else "With each agent's scorecard",
        aside=found.aside,
        batched=batched and found.judged,
        planned=len(chosen),
        estimate_usd=found.batched_usd if batched else found.usd,
        started_by=user,
    )
    shared = {"team_id": team.pk, "regrade_id": regrade.pk, "due_at": timezone.now()}
    tasks = (GradingTask(call_id=call, scorecard_id=versions[agent], **shared) for call, agent in chosen)
    GradingTask.objects.bulk_create(tasks, batch_size=2000)
    return regrade


@transaction.atomic
def cancel(regrade: Regrade) -> None:
    """Calls that are already with the judge are paid for, so their results are still stored."""
    waiting = regrade.tasks.filter(batch=None).exclude(token__isnull=False, due_at__gt=timezone.now())
    abandoned = waiting.filter(token__isnull=False).prefetch_related("scorecard")
    mark_cost_incomplete([task for task in abandoned if task.scorecard.spec.rubrics])
    waiting.delete()
    Regrade.objects.filter(pk=regrade.pk).update(cancelled=True, message="")


def try_metric(team: Team, metric: Any, calls: list[Call]) -> list[tuple[Call, Grade]]:
    """Nothing is stored but the judge's spend."""
    card = scorecards.of_metrics([metric]).model_copy(update={"phrases": team.phrases})
    records = [call.evidence.record for call in calls]
    with closing(TeamJudge(team)) as judge:
        judged = judge.judgements(records, card)
    return [
        (call, scored(record, card.model_copy(update={"language": call.agent.language}), each))
        for call, record, each in zip(calls, records, judged, strict=True)
    ]
