"""Criteria and scorecards in a run from Python."""

import threading
from collections.abc import Sequence
from contextlib import closing

from evaluations.connectors.variables import filled
from evaluations.core.results import Grade
from evaluations.grading.scorecard import Scorecard
from evaluations.grading.trial_card import require_judge, trial_card
from evaluations.simulation.plan import Attempt, Task
from portal.cli.documents import read_documents
from portal.cli.grading import score_calls
from portal.cli.judging import LocalJudge
from portal.cli.scenario_files import Source
from portal.defaults import JUDGE_CONCURRENCY
from scenarios_app.spec.scenario import Scenario
from voiceproof.threads import until_interrupted


def give_cards(
    tasks: Sequence[Task], scenarios: Sequence[tuple[Source, Scenario]], scorecard: Scorecard | None, agents_prompt: str
) -> None:
    """It refuses a run that could not be judged."""
    documents = read_documents((source.file, scenario) for source, scenario in scenarios)
    with closing(LocalJudge(JUDGE_CONCURRENCY)) as local:
        for task in tasks:
            prompt = filled(agents_prompt, task.scenario.input.context)
            task.card = trial_card(task.scenario, scorecard, documents, prompt)
            if task.card and task.card.needs_judge:
                require_judge(local.judge.why_unusable(task.card))


def grades_of(attempts: Sequence[Attempt], scorecard: Scorecard | None, interrupted: threading.Event) -> list[Grade]:
    """Trials that had no card of their own are scored now."""
    grades = {attempt.trial_id: attempt.grade for attempt in attempts}
    if scorecard and not interrupted.is_set():
        unscored = [attempt for attempt in attempts if not attempt.grade.scorecard]
        scoring = score_calls(((each.call, each.grade) for each in unscored), scorecard, JUDGE_CONCURRENCY)
        for attempt, grade in zip(unscored, until_interrupted(scoring, interrupted), strict=False):
            grades[attempt.trial_id] = grade
    return list(grades.values())
