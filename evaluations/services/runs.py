"""Starting, cancelling, resuming and retrying runs."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal
from functools import cache, partial
from typing import Any

from django.conf import settings
from django.db import transaction
from django.utils import timezone

from evaluations.models import AgentVersion, Run, RunItem, ScorecardVersion, Trial
from evaluations.models.fields import storable
from evaluations.queueing.dispatch import enqueue
from evaluations.services.backends import backend_named
from evaluations.services.playing import play_run
from scenarios_app.models import BackendVersion, ScenarioVersion
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.values import show_fields
from scenarios_app.spec.wording import count

DEFAULT_CONCURRENCY = 100
MAX_CONCURRENCY = 2000
MAX_TRIALS = 200_000
TRIALS_PER_WORKER = 200  # at once; beyond this one core is the limit, so more workers are asked for
QUICK_RUN = 50
REDISPATCH = timedelta(seconds=10)


@dataclass(frozen=True)
class RunOptions:
    """`backends` take the place of the team's own of the same names."""

    repeats: int | None = None
    concurrency: int = DEFAULT_CONCURRENCY
    cap_usd: Decimal | None = None
    backends: Mapping[str, BackendVersion] = field(default_factory=dict)
    scorecard: ScorecardVersion | None = None
    title: str = ""
    is_try: bool = False
    user: Any = None


def start_run(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> Run:
    run = plan_run(agent, scenarios, options)
    transaction.on_commit(partial(dispatch, run))
    return run


@transaction.atomic
def plan_run(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> Run:
    """Store a run and its trials. For a few seconds it is left to the caller to play or dispatch it."""
    if not agent.spec.connector:
        raise BadInput('This agent has no connector, so it cannot be played. Give it a "connector".')
    items = _items(agent, scenarios, options)
    if (planned := sum(item.planned for item in items)) > MAX_TRIALS:
        raise BadInput(f"That is {planned:,} trials, and the limit for one run is {MAX_TRIALS:,}. Repeat fewer times.")
    run = Run.objects.create(
        team=agent.team,
        title=options.title or (scenarios[0].spec.id if len(scenarios) == 1 else count(len(scenarios), "scenario")),
        is_try=options.is_try,
        agent_version=agent,
        phrases=agent.team.phrases.model_dump_json(exclude_defaults=True),
        scorecard=options.scorecard,
        caller_model=settings.CALLER_MODEL,
        concurrency=options.concurrency,
        cap_usd=options.cap_usd,
        started_by=options.user,
        planned=planned,
        dispatch_at=timezone.now() + REDISPATCH * 3,
    )
    for item in items:
        item.run = run
    RunItem.objects.bulk_create(items)
    # Round by round, so that a run which ends early has covered its scenarios evenly.
    order = sorted((number, item.pk) for item in items for number in range(1, item.planned + 1))
    Trial.objects.bulk_create(
        (Trial(team_id=run.team_id, run_id=run.pk, item_id=item, number=number) for number, item in order),
        batch_size=2000,
    )
    return run


def _items(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> list[RunItem]:
    lookup = cache(partial(backend_named, agent.team))
    items: dict[str, RunItem] = {}
    for version in scenarios:
        scenario = version.spec
        name = scenario.backend or agent.spec.backend
        if not name:
            raise BadInput("Neither the scenario nor the agent names a backend. Give one of them one.", scenario.id)
        backend = options.backends.get(name) or lookup(name)
        if problems := misfits(scenario, backend.spec):
            raise BadInput(problems, scenario.id)
        for variation, variant in enumerate(scenario.variants):
            if variant.id in items and items[variant.id].scenario_version != version:
                raise BadInput("Two different scenarios have this id. Rename one.", variant.id)
            items[variant.id] = RunItem(
                team=agent.team,
                name=variant.id,
                scenario_version=version,
                variation=variation,
                values=storable(show_fields(scenario.variations[variation]), 200) if scenario.variations else "",
                backend_version=backend,
                planned=options.repeats or scenario.run.repeats,
            )
    if not items:
        raise BadInput("There are no scenarios to run.")
    return list(items.values())


def workers_wanted(run: Run) -> int:
    return math.ceil(min(run.concurrency, run.planned - run.done) / TRIALS_PER_WORKER) or 1


def dispatch(run: Run) -> None:
    queue = "quick" if run.planned - run.done <= QUICK_RUN else "default"
    delivered = enqueue(play_run, run.pk, queue=queue, copies=workers_wanted(run))
    Run.objects.filter(pk=run.pk).update(dispatch_at=timezone.now() + REDISPATCH * delivered)


def cancel(run: Run) -> None:
    Run.objects.filter(pk=run.pk, status__in=Run.ACTIVE).update(status=Run.Status.CANCELLED, finished_at=timezone.now())


@transaction.atomic
def resume(run: Run, cap_usd: Decimal | None) -> None:
    """Play the trials that have no result yet."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or run.done == run.planned:
        raise BadInput("This run has nothing to resume.")
    run.cap_usd = cap_usd
    _reopen(run)


@transaction.atomic
def retry_inconclusive(run: Run) -> None:
    """Passes and failures stand: playing failures again until they pass would flatter the agent."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or not run.inconclusive:
        raise BadInput("This run has no inconclusive trials to retry.")
    undecided = run.calls.filter(superseded=False, verdict="inconclusive")
    run.trials.filter(pk__in=undecided.values("trial")).update(done=False)
    undecided.update(superseded=True)
    run.inconclusive = 0
    _reopen(run)


def _reopen(run: Run) -> None:
    run.status, run.message, run.finished_at, run.dispatch_at = Run.Status.QUEUED, "", None, timezone.now()
    run.save()
    transaction.on_commit(partial(dispatch, run))
