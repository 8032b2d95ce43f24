"""`voiceproof.run`: the trials that a worker would play, with their results kept in memory."""

import asyncio
import threading
from collections import Counter
from collections.abc import Mapping, Sequence
from functools import partial

import uvloop

from evaluations.core.breakdown import Played, by_caller, persona_of
from evaluations.core.results import Grade
from evaluations.core.summary import Counts, ScenarioCounts, Summary, counts
from evaluations.simulation.plan import Task
from scenarios_app.spec.authored import Given
from voiceproof.criteria import grades_of
from voiceproof.planning import Agent, GivenBackend, PlannedRun, Scenarios, plan_run
from voiceproof.playing import play
from voiceproof.report import Report, summary_of
from voiceproof.threads import in_a_thread


def run(
    scenario: Scenarios,
    agent: Agent,
    *,
    backend: GivenBackend | None = None,
    scorecard: Given | None = None,
    repeats: int | None = None,
    concurrency: int | None = None,
    timeout_seconds: float | None = None,
) -> Report:
    """Play scenarios against a plain or async function, or an agent file. Nothing is stored.

    `agent(request)` answers as an http agent does, and is called for several trials at once.
    A `backend` that is a class is made afresh for each trial.
    """
    planned = plan_run(scenario, agent, backend, scorecard, repeats, concurrency, timeout_seconds)
    return in_a_thread(partial(_report, planned))


async def run_async(
    scenario: Scenarios,
    agent: Agent,
    *,
    backend: GivenBackend | None = None,
    scorecard: Given | None = None,
    repeats: int | None = None,
    concurrency: int | None = None,
    timeout_seconds: float | None = None,
) -> Report:
    """As `run`, but the caller's event loop goes on, and an async agent runs on it."""
    loop = asyncio.get_running_loop()
    planned = plan_run(scenario, agent, backend, scorecard, repeats, concurrency, timeout_seconds, loop)
    cancelled = threading.Event()
    try:
        return await asyncio.to_thread(_report, planned, cancelled)
    finally:
        cancelled.set()


def _report(planned: PlannedRun, interrupted: threading.Event) -> Report:
    attempts = uvloop.run(play(planned, interrupted))
    grades = grades_of(attempts, planned.scorecard, interrupted)
    return Report.of(_summary(planned.repeats, grades), grades, [attempt.call for attempt in attempts])


def _summary(repeats: Mapping[Task, int], grades: Sequence[Grade]) -> Summary:
    """Counted against what was planned, so that a trial which was not played is inconclusive."""
    verdicts: dict[str | None, Counter[str]] = {task.scenario.id: Counter() for task in repeats}
    for grade in grades:
        verdicts[grade.scenario][grade.verdict] += 1

    def counted(tasks: Sequence[Task]) -> Counts:
        together = sum((verdicts[task.scenario.id] for task in tasks), Counter[str]())
        return counts(sum(repeats[task] for task in tasks), together)

    played = [
        Played(persona_of(task.scenario.input), task.scenario.input.disfluency, planned, verdicts[task.scenario.id])
        for task, planned in repeats.items()
    ]
    return summary_of(grades).model_copy(
        update={
            **dict(counted(list(repeats))),
            "scenarios": [ScenarioCounts(id=task.scenario.id, **dict(counted([task]))) for task in repeats],
            "breakdown": by_caller(played),
        }
    )
