"""`voiceproof grade`"""

import os
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.core.call import Call
from evaluations.core.grading import grade
from evaluations.core.results import Grade
from evaluations.core.summary import summarise_grades
from evaluations.importers.files import read_calls
from portal.cli import options, report
from portal.defaults import DEFAULT_JUDGE
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import scenarios_in
from scenarios_app.spec.files import read_json
from scenarios_app.spec.scenario import Scenario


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
    calls = [call for path in call_files for call in read_calls(path, agent_speaker)]
    grades = [grade(call, scenario) for call in calls] if scenario else []
    if scorecard_file:
        grades = _scored(calls, grades, scorecard_file, concurrency)
    summary = summarise_grades(grades)
    if as_json:
        report.print_json(summary, map(to_json, grades))
    else:
        from portal.cli import readable

        readable.print_checks(grades)
        readable.print_summary(summary)
    report.finish(summary, min_pass_rate)


def _only_scenario(path: Path, name: str | None) -> Scenario:
    found = {variant.id: variant for each in scenarios_in(read_json(path), str(path)) for variant in each.variants}
    if name in found or (name is None and len(found) == 1):
        return found[name or next(iter(found))]
    choices = "; ".join(list(found)[:20])
    raise BadInput(f"Say which scenario with --scenario-id. This file has: {choices}.", str(path))


def _scored(calls: list[Call], grades: list[Grade], path: Path, concurrency: int) -> list[Grade]:
    from evaluations.core.scoring import Judgement, scored
    from portal.cli.scorecard_file import read_scorecard

    card = read_scorecard(path)
    judgements = [Judgement({})] * len(calls)
    if card.rubrics:
        from evaluations.judge.judge import Judge

        with Judge(os.environ.get("VOICEPROOF_JUDGE_MODEL") or DEFAULT_JUDGE, {}, concurrency) as judge:
            judgements = judge.judge(calls, card)
    return [scored(call, card, judgements[n], grades[n] if grades else None) for n, call in enumerate(calls)]
