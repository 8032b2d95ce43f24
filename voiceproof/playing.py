"""Playing a planned run in this process, with its attempts kept in memory."""

import asyncio
import threading
from collections.abc import Generator
from contextlib import AsyncExitStack
from dataclasses import replace

from evaluations.core.stages import Setting, setting_of
from evaluations.simulation.plan import Attempt, Task
from evaluations.simulation.trial_runner import TrialRunner
from evaluations.simulation.waiting_grades import WaitingGrades
from portal.cli.judging import LocalJudge
from portal.defaults import JUDGE_CONCURRENCY
from voiceproof.planning import PlannedRun

POLL_SECONDS = 0.1


async def play(planned: PlannedRun, interrupted: threading.Event) -> list[Attempt]:
    """By scenario, then by repeat. After a fault in the set-up, such as a wrong key, no more trials are started."""
    waiting = _trials(planned)
    attempts: list[Attempt] = []
    with_the_judge = WaitingGrades() if any(task.card and task.card.rubrics for task in planned.repeats) else None
    plan, local = replace(planned.plan, waiting_grades=with_the_judge), LocalJudge(JUDGE_CONCURRENCY)

    async def play_one_by_one(runner: TrialRunner) -> None:
        for trial in waiting:
            attempts.append(attempt := await runner.play(*trial))
            if attempt.setup_fault:
                waiting.close()

    async with AsyncExitStack() as stack:
        stack.push_async_callback(asyncio.to_thread, local.close)  # the judge has an event loop of its own
        runner = await stack.enter_async_context(TrialRunner(plan, planned.connector, planned.repeats))
        group = await stack.enter_async_context(asyncio.TaskGroup())
        if planned.connector:  # a function has no rate limit to find by starting slowly
            runner.throttle.limit = planned.plan.concurrency
        players = {group.create_task(play_one_by_one(runner)) for _ in range(planned.plan.concurrency)}
        while players and not interrupted.is_set():
            _, players = await asyncio.wait(players, timeout=POLL_SECONDS)
            if with_the_judge and not with_the_judge.is_empty:
                await asyncio.to_thread(with_the_judge.settle, local, local)
        waiting.close()
        for player in players:
            player.cancel()
    return sorted(attempts, key=lambda attempt: attempt.trial_id)


def _trials(planned: PlannedRun) -> Generator[tuple[int, Task, str, Setting | None]]:
    """Round by round, so that a run which ends early has covered its scenarios evenly."""
    rounds = max(planned.repeats.values())
    stages = ["crawl"] if planned.plan.agent.has_voice else []
    for number in range(1, rounds + 1):
        setting = setting_of(number, stages, ["clean"])
        for place, (task, repeats) in enumerate(planned.repeats.items()):
            if number <= repeats:
                yield place * rounds + number, task, f"{task.scenario.id}/{number}", setting
