"""Grading stored calls again, with the cost estimated first."""

from collections import defaultdict
from collections.abc import Sequence
from contextlib import closing
from dataclasses import dataclass, field
from decimal import Decimal
from typing import Any

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.grading.scorecard import Scorecard
from evaluations.judge.questions import BATCH_SHARE
from evaluations.models import Agent, Call, CallDocument, GradingTask, Regrade
from evaluations.scoring import metric_tries, scorecards
from evaluations.scoring.grading_tasks import mark_cost_incomplete
from evaluations.scoring.judging import UNPRICED, TeamJudge
from scenarios_app import publishing
from scenarios_app.models import Team
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.wording import listed

IDS_A_QUERY = 10_000
MOST_CALLS = 100_000
SAMPLE = 40
BATCHED_FROM = 500


@dataclass
class RegradePlan:
    """`parts` are the ids of calls, each with the card to grade them by. `usd` is None when a model has no price."""

    aside: bool
    parts: list[tuple[list[int], Scorecard]] = field(default_factory=list)
    left_out: int = 0
    judged: bool = False
    why_no_judge: str = ""
    can_batch: bool = True
    usd: Decimal | None = Decimal(0)

    def add(self, ids: list[int], card: Scorecard, judge: TeamJudge) -> None:
        self.parts.append((ids, card))
        if card.rubrics:
            self.judged = True
            self.why_no_judge = self.why_no_judge or judge.judge.why_unusable(card)
            self.can_batch &= judge.judge.can_batch(card)
            each = _mean_usd(ids, card, judge)
            self.usd = None if each is None or self.usd is None else self.usd + each * len(ids)

    @property
    def call_ids(self) -> list[int]:
        return [pk for ids, _ in self.parts for pk in ids]

    @property
    def count(self) -> int:
        return sum(len(ids) for ids, _ in self.parts)

    @property
    def digests(self) -> set[str]:
        return {publishing.digest_of(card) for _, card in self.parts}

    @property
    def worth_batching(self) -> bool:
        return self.judged and self.can_batch and self.count >= BATCHED_FROM

    @property
    def batched_usd(self) -> Decimal | None:
        return self.usd and self.usd * BATCH_SHARE


def plan(team: Team, calls: QuerySet[Call] | Sequence[int], metrics: list[Any]) -> RegradePlan:
    """`calls` may be given by id. With no `metrics`, each call gets its agent's scorecard as it is now."""
    found = RegradePlan(aside=bool(metrics))
    with closing(TeamJudge(team)) as judge:
        for agent_id, ids in _by_agent(team, calls).items():
            agent = Agent.objects.get(pk=agent_id)
            placed = [(spec, metric_tries.groups_for(agent, spec, spec.name)) for spec in metrics]
            if card := metric_tries.card_of(agent, placed) if metrics else scorecards.scorecard_of(agent):
                found.add(ids, card, judge)
            else:
                found.left_out += len(ids)
    return found


def _by_agent(team: Team, calls: QuerySet[Call] | Sequence[int]) -> dict[int, list[int]]:
    if isinstance(calls, Sequence):
        ours = Call.objects.filter(team=team)
        parts = [ours.filter(pk__in=calls[n : n + IDS_A_QUERY]) for n in range(0, len(calls), IDS_A_QUERY)]
    else:
        parts = [calls]
    pairs = [pair for part in parts for pair in part.order_by().values_list("pk", "agent")[: MOST_CALLS + 1]]
    if len(pairs) > MOST_CALLS:
        raise BadInput(f"That is more than {MOST_CALLS:,} calls. Narrow the list, by date for instance.")
    by_agent = defaultdict(list)
    for call, agent in sorted(pairs):
        by_agent[agent].append(call)
    return by_agent


def _mean_usd(ids: list[int], card: Scorecard, judge: TeamJudge) -> Decimal | None:
    spread = ids[:: max(len(ids) // SAMPLE, 1)]
    amounts = [judge.judge.likely_usd(evidence.record, card) for evidence in CallDocument.objects.filter(pk__in=spread)]
    return None if None in amounts or not amounts else sum(filter(None, amounts), Decimal(0)) / len(amounts)


@transaction.atomic
def start(team: Team, found: RegradePlan, user: Any, *, batched: bool) -> Regrade:
    if not found.count:
        raise BadInput(
            "None of these calls has an agent with metrics. Add some on its Evaluation tab, or pick some here."
        )
    if found.usd is None and not found.why_no_judge and team.judge_daily_cap_usd is not None:
        raise BadInput(UNPRICED)
    batched = batched and found.can_batch
    _, first = found.parts[0]
    names = [metric.name for metric in (dict(first.slots()) | first.rubrics).values()]
    versions = [(ids, scorecards.freeze(team, card).pk) for ids, card in found.parts]
    chosen = [(call, version) for ids, version in versions for call in ids]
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
    tasks = (GradingTask(call_id=call, scorecard_id=version, **shared) for call, version in chosen)
    GradingTask.objects.bulk_create(tasks, batch_size=2000)
    return regrade


@transaction.atomic
def cancel(regrade: Regrade) -> None:
    """Calls that are already with the judge are paid for, so their results are still stored."""
    Regrade.objects.filter(pk=regrade.pk).update(cancelled=True, message="")
    waiting = regrade.tasks.filter(batch=None).exclude(token__isnull=False, due_at__gt=timezone.now())
    abandoned = waiting.filter(token__isnull=False).prefetch_related("scorecard")
    mark_cost_incomplete([task for task in abandoned if task.scorecard.spec.rubrics])
    waiting.delete()


@transaction.atomic
def resume(regrade: Regrade) -> None:
    """Calls that are stopped, or that wait for room under the cap, are tried again now."""
    Regrade.objects.filter(pk=regrade.pk).update(message="")
    regrade.tasks.filter(batch=None, token=None).update(due_at=timezone.now())
