"""The job that keeps topics and findings up with the calls. It works in turns, and gives way while calls arrive."""

import math
import time
from datetime import datetime, timedelta
from typing import NamedTuple

from django.db import transaction
from django.db.models import QuerySet
from django.utils import timezone

from evaluations.insights import loading, noting, stored
from evaluations.insights.search.findings import Findings, findings_in
from evaluations.insights.search.population import Population
from evaluations.insights.topics import steps
from evaluations.jobs import retries
from evaluations.jobs.claiming import claimed
from evaluations.models import Agent, Call, Insight
from evaluations.models.insights import SHORTEST_REST
from evaluations.storage import insight_marks, tallying

TURN_SECONDS = 10
REST_FOR_EACH_SECOND = 12  # which leaves over nine tenths of a worker for the calls that keep coming
REST_AFTER_QUICK_WORK = timedelta(minutes=5)
POLL_SECONDS = 0.5
LONGEST_WAIT_FOR_TOPICS = timedelta(hours=1)


class Progress(NamedTuple):
    """What a turn came to. `results` are by the kind of call."""

    is_whole: bool
    results: dict[str, stored.ByPeriod] | None


def refresh_insights() -> None:
    _take_a_turn(Insight.objects.all())


def latest(agent: Agent) -> Insight:
    """For someone who is looking now. Work that is quick, or was never done, is asked for at once."""
    if not Insight.objects.filter(agent=agent).exists():
        insight_marks.mark_stale(agent.team_id, [agent.pk])
    insight = Insight.objects.get(agent=agent)
    is_quick = insight.is_stale and insight.rest <= REST_AFTER_QUICK_WORK
    if (is_quick or not insight.document) and not insight.attempts:
        _ask_now(agent)
    return insight


def worked_out_now(view: stored.View) -> Findings:
    """For any number of days."""
    kept = stored.findings_of(catch_up(view.agent), view)
    return kept or findings_in(loading.population_of(view.agent, view.kind).since(view.since))


def catch_up(agent: Agent) -> Insight:
    """Does all the work that waits. A worker's turn may have begun before the latest calls, so the last is ours."""
    tallying.catch_up(agent.team, math.inf)
    insight_marks.mark_stale(agent.team_id, [agent.pk])
    its = Insight.objects.filter(agent=agent)
    while True:
        _ask_now(agent)
        if not (progress := _take_a_turn(its)):
            time.sleep(POLL_SECONDS)
        elif progress.is_whole:
            return its.get()


def is_current(insight: Insight) -> bool:
    return bool(insight.document) and not insight.is_stale and not insight.token


def _ask_now(agent: Agent) -> None:
    now = timezone.now()
    waiting = Insight.objects.filter(agent=agent, token=None, due_at__gt=now)
    if waiting.exists():  # an update of no rows would still take SQLite's write lock
        waiting.update(due_at=now)


def _take_a_turn(insights: QuerySet[Insight]) -> Progress | None:
    """None if there was nothing to claim."""
    with claimed(insights, 1) as ours:
        if not (insight := ours.select_related("agent__team").first()):
            return None
        ours.update(is_stale=False)
        began = time.monotonic()
        try:
            progress = _work_on(insight)
        except Exception:
            ours.update(is_stale=True, token=None, due_at=timezone.now() + retries.wait_after(insight.attempts))
            raise
        rest = timedelta(seconds=(time.monotonic() - began) * REST_FOR_EACH_SECOND)
        _finish(ours, insight.erasures, progress, min(max(rest, SHORTEST_REST), retries.LONGEST_WAIT))
    return progress


def _work_on(insight: Insight) -> Progress:
    """Topics take far longer than the rest. While many calls wait for theirs, findings are made without any."""
    agent = insight.agent
    if not noting.note_traits(agent, TURN_SECONDS):
        return Progress(is_whole=False, results=None)
    has_topics = steps.advance(agent, TURN_SECONDS)
    is_recent = insight.made_at and insight.made_at > timezone.now() - LONGEST_WAIT_FOR_TOPICS
    if is_recent and not has_topics:
        return Progress(is_whole=False, results=None)
    populations = {kind: loading.population_of(agent, kind, with_topics=has_topics) for kind in Call.Kind.values}
    return Progress(has_topics, {kind: _by_period(agent, kind, calls) for kind, calls in populations.items()})


def _by_period(agent: Agent, kind: str, everyone: Population) -> stored.ByPeriod:
    """Periods that hold the same calls are searched once."""
    by_size, by_period = {}, {}
    for days in stored.PERIODS:
        population = everyone.since(stored.View(agent, kind, days).since)
        size = len(population.ids)
        if size not in by_size:
            by_size[size] = findings_in(population)
        by_period[days] = by_size[size]
    return by_period


@transaction.atomic
def _finish(ours: QuerySet[Insight], erasures: int, progress: Progress, rest: timedelta) -> None:
    if not (insight := ours.select_for_update(no_key=True).first()):
        return
    if progress.results and insight.erasures == erasures:
        stored.keep(insight, progress.results)
    if insight.is_stale:  # calls have changed during the turn
        insight.due_at = timezone.now() + rest
    elif progress.is_whole:
        insight.due_at = _next_midnight(insight.agent)
    else:
        insight.is_stale, insight.due_at = True, timezone.now()
    insight.rest, insight.token, insight.attempts = rest, None, 0
    insight.save()


def _next_midnight(agent: Agent) -> datetime:
    now = timezone.localtime(timezone=agent.team.zone)
    return now.replace(hour=0, minute=0, second=0, microsecond=0) + timedelta(days=1)
