"""The jobs that score stored calls: new ones first, and regrades on a queue of their own."""

import time
from contextlib import ExitStack, closing
from functools import partial
from itertools import groupby

from django.conf import settings
from django.db.models import QuerySet

from evaluations.grading.scoring import unjudged
from evaluations.jobs.claiming import MOST_ATTEMPTS, claimed
from evaluations.jobs.dispatch import stopping
from evaluations.models import GradingTask
from evaluations.scoring import batches
from evaluations.scoring.current_results import score_all, store_scores
from evaluations.scoring.grading_tasks import (
    mark_cost_incomplete,
    records_of,
    wait_for_a_share,
    wait_for_the_cap,
)
from evaluations.scoring.judging import TeamJudge
from evaluations.scoring.team_readings import TeamReadings

TASKS_AT_ONCE = 200
TASKS_A_BATCH = 2000
TURN_SECONDS = 15


def score_new_calls() -> None:
    work_through(GradingTask.objects.filter(regrade=None), TURN_SECONDS)


def score_regrades() -> None:
    work_through(GradingTask.objects.filter(regrade__batched=False), TURN_SECONDS)
    work_through(GradingTask.objects.filter(regrade__batched=True), TURN_SECONDS, TASKS_A_BATCH)


def work_through(
    tasks: QuerySet[GradingTask], seconds: float, at_once: int = 0, concurrency: int | None = None
) -> None:
    """Stops after about `seconds`, so that other queues get their turn. The tick offers what is left."""
    deadline = time.monotonic() + seconds
    at_once = at_once or max(TASKS_AT_ONCE, concurrency or settings.JUDGE_CONCURRENCY)
    judges: dict[int, TeamJudge] = {}
    with ExitStack() as stack:
        while time.monotonic() < deadline and not stopping.is_set():
            with claimed(tasks, at_once) as ours:
                if not (
                    chunk := list(
                        ours.order_by("scorecard", "regrade", "pk").prefetch_related("scorecard__team", "regrade")
                    )
                ):
                    return
                for _, alike in groupby(
                    chunk, key=lambda task: (task.scorecard_id, task.regrade_id, task.attempts > MOST_ATTEMPTS)
                ):
                    team = (group := list(alike))[0].scorecard.team
                    judges[team.pk] = judges.get(team.pk) or stack.enter_context(closing(TeamJudge(team, concurrency)))
                    _score(group, ours, judges[team.pk])


def see_through(tasks: QuerySet[GradingTask], concurrency: int | None = None) -> None:
    """For a command that reports the results. It also waits for tasks that a running portal's workers took."""
    tasks = tasks.filter(retry=0)
    while tasks.exists() and not stopping.is_set():
        work_through(tasks, TURN_SECONDS, concurrency=concurrency)
        time.sleep(0.05)


def _score(tasks: list[GradingTask], ours: QuerySet[GradingTask], judge: TeamJudge) -> None:
    version = tasks[0].scorecard
    regrade = tasks[0].regrade
    records = records_of(tasks)
    card = version.spec
    if card.rubrics and not judge.judge.why_unusable(card):
        mark_cost_incomplete([task for task in tasks if task.attempts > 1])
    is_given_up = tasks[0].attempts > MOST_ATTEMPTS
    if is_given_up:
        why = f"Grading was interrupted {MOST_ATTEMPTS} times, and was given up."
        judged = [unjudged(card, "error", why)] * len(tasks)
    elif card.rubrics and stopping.is_set():  # requests that began now could be cut off after they were paid for
        wait_for_a_share(tasks, ours)
        return
    elif (
        regrade
        and regrade.batched
        and card.rubrics
        and not judge.judge.why_unusable(card)
        and batches.submit(tasks, records, ours, judge, partial(_score, ours=ours, judge=judge))
    ):
        return
    else:
        judged, is_held_up = judge.within_cap(records, card)
        rest = tasks[len(judged) :]
        if is_held_up:
            wait_for_a_share(rest, ours)
        elif regrade:
            wait_for_the_cap(rest, ours)
        else:
            judged += judge.skipped(len(rest), card)
    readings = TeamReadings(judge.team, None if is_given_up else judge)
    store_scores(score_all(list(zip(tasks, records, judged, strict=False)), version, readings), version, ours)
