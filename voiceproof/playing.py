"""Playing a planned run in this process, with its attempts kept in memory."""

import asyncio
import threading
from collections.abc import Generator

from evaluations.core.stages import Setting, setting_of
from evaluations.simulation.plan import Attempt, Task
from evaluations.simulation.trial_runner import TrialRunner
from voiceproof.planning import PlannedRun

POLL_SECONDS = 0.1


async def play(planned: PlannedRun, interrupted: threading.Event) -> list[Attempt]:
    """By scenario, then by repeat. After a fault in the set-up, such as a wrong key, no more trials are started."""
    waiting = _trials(planned)
    attempts: list[Attempt] = []

    async def play_one_by_one(runner: TrialRunner) -> None:
        for trial in waiting:
            attempts.append(attempt := await runner.play(*trial))
            if attempt.setup_fault:
                waiting.close()

    async with TrialRunner(planned.plan, planned.connector) as runner, asyncio.TaskGroup() as group:
        if planned.connector:  # a function has no rate limit to find by starting slowly
            runner.throttle.limit = planned.plan.concurrency
        players = {group.create_task(play_one_by_one(runner)) for _ in range(planned.plan.concurrency)}
        while players and not interrupted.is_set():
            _, players = await asyncio.wait(players, timeout=POLL_SECONDS)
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
