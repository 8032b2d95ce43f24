"""`voiceproof grade`"""

import os
from collections import deque
from collections.abc import Iterator
from contextlib import ExitStack
from itertools import chain, islice
from pathlib import Path
from typing import TYPE_CHECKING

import click

from evaluations.audio.stored import is_audio
from evaluations.core.call import CallRecord
from evaluations.core.results import Grade
from evaluations.grading.grading import grade
from evaluations.sources.files import read_calls
from portal.cli import options, report
from portal.defaults import DEFAULT_MODEL
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import scenarios_in
from scenarios_app.spec.files import read_json
from scenarios_app.spec.scenario import Scenario

if TYPE_CHECKING:
    from evaluations.grading.scorecard import Scorecard

CALLS_LISTED = 10


@click.command()
@click.argument("call_files", nargs=-1, required=True, type=options.FILE)
@click.option("--scenario", "scenario_file", type=options.FILE, help="What should have happened.")
@click.option("--scenario-id", help="Which one, when that file holds several.")
@options.scorecard
@options.judge_concurrency
@options.agent_speaker
@options.min_pass_rate
@options.as_json
def command(
    call_files: tuple[Path, ...],
    scenario_file: Path | None,
    scenario_id: str | None,
    scorecard_file: Path | None,
    concurrency: int,
    agent_speaker: str | None,
    min_pass_rate: float | None,
    as_json: bool,
) -> None:
    """Grade recorded calls against a scenario, a scorecard or both. Nothing is stored."""
    if not (scenario_file or scorecard_file):
        raise BadInput("There is nothing to grade against. Give --scenario, --scorecard or both.")
    scenario = _only_scenario(scenario_file, scenario_id) if scenario_file else None
    card = None
    if scorecard_file:
        from portal.cli.scorecard_file import read_scorecard

        card = read_scorecard(scorecard_file)
    language = scenario.language if scenario else card.language if card else "en"
    if card and "language" not in card.model_fields_set:
        card = card.model_copy(update={"language": language})
    calls = (call for path in call_files for call in read_calls(path, agent_speaker, language))
    grades: Iterator[Grade] = (grade(call, scenario) for call in calls if scenario)
    if card:
        # Refuse a bad file before the judge is paid. A recording is too slow to read twice.
        for path in filter(Path.is_file, call_files if card.rubrics else ()):
            deque(() if is_audio(b"", path.name) else read_calls(path, agent_speaker), 0)
        grades = _scored(calls, scenario, card, concurrency)
    results, first = report.Report(as_json), list(islice(grades, CALLS_LISTED + 1))
    for each in chain(first, grades):
        results.add(each)
    summary = results.close()
    if not as_json:
        from portal.cli import readable

        readable.print_checks(first if len(first) <= CALLS_LISTED else [])
        readable.print_summary(summary)
    report.finish(summary, min_pass_rate)


def _only_scenario(path: Path, name: str | None) -> Scenario:
    found = {variant.id: variant for each in scenarios_in(read_json(path), str(path)) for variant in each.variants}
    if name in found or (name is None and len(found) == 1):
        return found[name or next(iter(found))]
    choices = "; ".join(list(found)[:20])
    raise BadInput(f"Say which scenario with --scenario-id. This file has: {choices}.", str(path))


def _scored(
    calls: Iterator[CallRecord], scenario: Scenario | None, card: "Scorecard", concurrency: int
) -> Iterator[Grade]:
    from evaluations.grading.scoring import Judgement, scored

    with ExitStack() as stack:
        judge = None
        if card.rubrics:
            from evaluations.judge.judge import Judge

            model = os.environ.get("VOICEPROOF_JUDGE_MODEL") or DEFAULT_MODEL
            judge = stack.enter_context(Judge(model, {}, concurrency))
        while chunk := list(islice(calls, 10 * concurrency if judge else 1)):
            judgements = judge.judge(chunk, card) if judge else [Judgement({})]
            for call, judgement in zip(chunk, judgements, strict=True):
                yield scored(call, card, judgement, grade(call, scenario) if scenario else None)
