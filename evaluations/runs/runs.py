"""Starting, cancelling, resuming and retrying runs, and judging them again."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from datetime import timedelta
from decimal import Decimal
from functools import cache, partial
from types import EllipsisType
from typing import Any

from django.db import transaction
from django.utils import timezone

from evaluations.agents.team_models import TeamModels
from evaluations.audio import extra
from evaluations.authoring import takes
from evaluations.authoring.backends import backend_named
from evaluations.connectors.dialling import require_listed_number
from evaluations.core.breakdown import persona_of
from evaluations.core.run_report import drafts_in_words
from evaluations.core.stages import CONDITIONS, STAGES
from evaluations.core.stopping import Rounds
from evaluations.jobs.dispatch import enqueue
from evaluations.models import AgentVersion, Firing, GradingTask, Run, RunItem, ScorecardVersion, Take, Trial
from evaluations.models.fields import storable
from evaluations.runs import early_stop, run_cap, trial_cards
from evaluations.runs.playable import backend_name, require_caller, require_variables, shared_id
from evaluations.runs.playing import play_run
from evaluations.simulation.plan import LIVE_CALLS_A_WORKER
from evaluations.storage import tallying
from scenarios_app.models import BackendVersion, ScenarioVersion, Suite
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import misfits
from scenarios_app.spec.values import show_fields
from scenarios_app.spec.wording import count

MAX_TRIALS = 200_000
TRIALS_PER_WORKER = 200  # at once; beyond this one core is the limit, so more workers are asked for
QUICK_RUN = 50
REDISPATCH = timedelta(seconds=10)
LEFT_TO_THE_CALLER = REDISPATCH * 3
NewCap = Decimal | EllipsisType | None  # None is no cap, and ... keeps the one that the run has


@dataclass(frozen=True)
class RunOptions:
    """`backends` and `documents` take the place of the team's own of the same names.

    `takes`, by scenario, take the place of its recordings. `shown` is how many trials the person was told of.
    """

    repeats: int | None = None
    concurrency: int | None = None
    cap_usd: Decimal | None = None
    backends: Mapping[str, BackendVersion] = field(default_factory=dict)
    scorecard: ScorecardVersion | None = None
    title: str = ""
    suite: Suite | None = None
    is_try: bool = False
    user: Any = None
    stages: Sequence[str] = ()
    conditions: Sequence[str] = ()
    takes: Mapping[int, list[Take]] = field(default_factory=dict)
    documents: Mapping[str, str] = field(default_factory=dict)
    stop_when: early_stop.StopWhen | None = None
    shown: int | None = None


def versions_in(suite: Suite) -> list[ScenarioVersion]:
    current = suite.scenarios.filter(archived=False, is_draft=False).values("current")
    return list(ScenarioVersion.objects.filter(pk__in=current).order_by("owner__name"))


def repeats_in(scenarios: Sequence[ScenarioVersion], repeats: int | None = None) -> list[int]:
    """A number for each variation of each scenario."""
    return [repeats or version.spec.run.repeats for version in scenarios for _ in version.spec.variants]


def _drafts_left_out(suite: Suite | None, scenarios: Sequence[ScenarioVersion]) -> list[str]:
    drafts = suite.scenarios.filter(archived=False, is_draft=True).order_by("name") if suite else []
    played = {version.owner_id for version in scenarios}
    return [draft.name for draft in drafts if draft.pk not in played]


def _suite_played_alone(suite: Suite | None, scenarios: Sequence[ScenarioVersion]) -> Suite | None:
    members = set(suite.scenarios.values_list("pk", flat=True)) if suite else set()
    return suite if all(version.owner_id in members for version in scenarios) else None


def usual_title(suite: Suite | None, names: Sequence[str]) -> str:
    if suite:
        return suite.name
    return names[0] if len(names) == 1 else count(len(names), "scenario")


def start_run(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> Run:
    run = plan_run(agent, scenarios, options)
    transaction.on_commit(partial(dispatch, run))
    return run


@transaction.atomic
def plan_run(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> Run:
    """Store a run and its trials. For a few seconds it is left to the caller to play or dispatch it."""
    agent_settings = agent.spec.settings
    require_listed_number(agent_settings, agent.team.listed_numbers)
    options = _with_sound(options) if agent.spec.has_voice else _without_sound(options)
    drafts, suite = _drafts_left_out(options.suite, scenarios), _suite_played_alone(options.suite, scenarios)
    if not (items := _items(agent, scenarios, options)):
        raise BadInput(f"There are no scenarios to run. {drafts_in_words(drafts)}".strip())
    if (planned := sum(item.planned for item in items)) > MAX_TRIALS:
        raise BadInput(f"That is {planned:,} trials, and the limit for one run is {MAX_TRIALS:,}. Repeat fewer times.")
    _check_size(planned, options.shown, "trial")
    scorecard = options.scorecard.spec if options.scorecard else None
    cards = trial_cards.give_cards(agent.team, items, scorecard, options.documents, agent.spec.prompt)
    run = Run.objects.create(
        team=agent.team,
        title=options.title or usual_title(suite, [version.spec.id for version in scenarios]),
        suite=suite,
        drafts_left_out=drafts,
        is_try=options.is_try,
        agent_version=agent,
        phrases=agent.team.phrases.model_dump_json(exclude_defaults=True),
        scorecard=options.scorecard,
        caller_model=TeamModels(agent.team).name("caller"),
        judge_model=trial_cards.judge_for(agent.team, cards, options.cap_usd),
        concurrency=agent_settings.trials_at_once(options.concurrency),
        stages=options.stages,
        conditions=options.conditions,
        cap_usd=options.cap_usd,
        started_by=options.user,
        planned=planned,
        dispatch_at=timezone.now() + LEFT_TO_THE_CALLER,
    )
    for item in items:
        item.run = run
    rounds = early_stop.prepare(run, items, options.stop_when) if options.stop_when else None
    RunItem.objects.bulk_create(items)
    order = _in_rounds(items, rounds)
    Trial.objects.bulk_create(
        (Trial(team_id=run.team_id, run_id=run.pk, item_id=item, number=number) for number, item in order),
        batch_size=2000,
    )
    return run


def _in_rounds(items: Sequence[RunItem], rounds: Rounds | None) -> list[tuple[int, int]]:
    """Each trial's number and item, round by round, so that a run which ends early has covered its scenarios evenly."""
    order = sorted((number, item.pk) for item in items for number in range(1, item.planned + 1))
    if rounds:
        planned = {item.pk: item.planned for item in items}
        order.sort(key=lambda trial: rounds.round_of(trial[0], planned[trial[1]]))
    return order


def _with_sound(options: RunOptions) -> RunOptions:
    extra.require()
    stages = [name for name in STAGES if name in options.stages] or ["crawl"]
    conditions = [name for name in CONDITIONS if name in options.conditions] or ["clean"]
    return replace(options, stages=stages, conditions=conditions)


def _without_sound(options: RunOptions) -> RunOptions:
    if options.stages or options.conditions:
        raise BadInput("This agent is reached in text, so it has no stages or line conditions. Choose a voice agent.")
    return replace(options, stages=[], conditions=[])


def _items(agent: AgentVersion, scenarios: Sequence[ScenarioVersion], options: RunOptions) -> list[RunItem]:
    lookup = cache(partial(backend_named, agent.team))
    trials_a_repeat = len(options.stages) * len(options.conditions) if options.stages else 1
    items: dict[str, RunItem] = {}
    for version in scenarios:
        scenario = version.spec
        name = backend_name(scenario, agent.spec, agent.spec.backend, scenario.id)
        backend = (options.backends.get(name) or lookup(name)) if name else None
        if problems := misfits(scenario, backend.spec if backend else None):
            raise BadInput(problems, scenario.id)
        walks = "walk" in options.stages
        recorded = (
            options.takes.get(version.owner_id) or list(Take.objects.filter(scenario=version.owner_id)) if walks else []
        )
        for variation, variant in enumerate(scenario.variants):
            require_caller(variant, options.stages, variant.id)
            require_variables(variant, agent.spec, variant.id)
            if variant.id in items and items[variant.id].scenario_version != version:
                raise shared_id(variant)
            items[variant.id] = RunItem(
                team=agent.team,
                name=variant.id,
                scenario_version=version,
                variation=variation,
                values=storable(show_fields(scenario.variations[variation]), 200) if scenario.variations else "",
                backend_version=backend,
                planned=(options.repeats or scenario.run.repeats) * trials_a_repeat,
                disfluency=" ".join(sorted(set(variant.input.disfluency))),
                persona=persona_of(variant.input),
                takes=[take.pk for take in takes.chosen_for(variant, recorded)] if walks else [],
            )
    return list(items.values())


def workers_wanted(run: Run) -> int:
    each = LIVE_CALLS_A_WORKER if run.stages else TRIALS_PER_WORKER
    return math.ceil(min(run.concurrency, run.count_to_play()) / each) or 1


def dispatch(run: Run) -> None:
    queue = "quick" if run.count_to_play() <= QUICK_RUN else "default"
    delivered = enqueue(play_run, run.pk, queue=queue, copies=workers_wanted(run))
    Run.objects.filter(pk=run.pk).update(dispatch_at=timezone.now() + REDISPATCH * delivered)


def cancel(run: Run) -> None:
    Run.objects.filter(pk=run.pk, status__in=Run.ACTIVE).update(status=Run.Status.CANCELLED, finished_at=timezone.now())


@transaction.atomic
def resume(run: Run, cap_usd: NewCap = ..., shown: int | None = None) -> None:
    """Play the trials that have no result yet. `shown` is how many the person was told that this is."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or not run.unplayed:
        raise BadInput("This run has nothing to resume.")
    _check_size(run.unplayed, shown, "unplayed trial")
    run.status_before_retry = ""
    _reopen(run, cap_usd)


@transaction.atomic
def retry_inconclusive(run: Run, cap_usd: NewCap = ..., shown: int | None = None) -> None:
    """Passes and failures stand, or the agent would be flattered. Unplayed trials wait for `resume`."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or not run.inconclusive:
        raise BadInput("This run has no inconclusive trials to retry.")
    _check_size(run.inconclusive, shown, "inconclusive trial")
    undecided = run.calls.filter(superseded=False, verdict="inconclusive")
    run.trials.filter(in_retry=True).update(in_retry=False)
    run.trials.filter(pk__in=undecided.values("trial")).update(done=False, in_retry=True)
    tallying.mark(run.team_id, undecided.values_list("pk", flat=True))
    GradingTask.objects.filter(call__in=undecided, regrade=None, retry__gt=0, token=None).delete()
    undecided.update(superseded=True)
    run.status_before_retry = run.status if run.unplayed else ""
    run.inconclusive = 0
    _reopen(run, cap_usd)


@transaction.atomic
def judge_again(run: Run, cap_usd: NewCap = ..., shown: int | None = None) -> None:
    """For the trials that the judge failed to answer about. None is played again."""
    run = Run.objects.select_for_update(no_key=True).get(pk=run.pk)
    if run.active or not (unjudged := trial_cards.unjudged_in(run).count()):
        raise BadInput("This run has no trials that wait for the judge.")
    _check_size(unjudged, shown, "unjudged trial")
    if cap_usd is not ...:
        run.cap_usd = cap_usd
        run.save(update_fields=["cap_usd"])
    trial_cards.ask_again(run)


def _check_size(size: int, shown: int | None, noun: str) -> None:
    if shown is not None and shown != size:
        raise BadInput(f"Nothing was played, because the run now has {count(size, noun)}, and not {shown:,}.")


def _reopen(run: Run, cap_usd: NewCap) -> None:
    if cap_usd is not ...:
        run.cap_usd = cap_usd
    if refusal := run_cap.refusal(run):
        raise BadInput(f"Nothing was played. {refusal} Raise the cap first.")
    run.status, run.message, run.finished_at, run.dispatch_at = Run.Status.QUEUED, "", None, timezone.now()
    run.progress_at, run.outage_since = timezone.now(), None
    run.save()
    Firing.objects.filter(run=run, outcome__in=[Firing.Outcome.UNDECIDED, Firing.Outcome.NOT_RUN]).update(outcome="")
    transaction.on_commit(partial(dispatch, run))
