"""`voiceproof grade`"""

from itertools import chain, islice
from pathlib import Path

import click

from portal.cli import options, report
from portal.cli.grading import grade_calls
from portal.cli.scenario_files import read_one_scenario
from scenarios_app.spec.base import BadInput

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
    scenario, documents = None, dict[str, str]()
    if scenario_file:
        scenario, documents = read_one_scenario(scenario_file, scenario_id, "--scenario-id")
    card = None
    if scorecard_file:
        from portal.cli.scorecard_file import read_scorecard

        card = read_scorecard(scorecard_file)
    grades = grade_calls(call_files, scenario, documents, card, agent_speaker, concurrency, may_fork=True)
    results, first = report.Report(as_json), list(islice(grades, CALLS_LISTED + 1))
    for each in chain(first, grades):
        results.add(each)
    summary = results.close()
    if not as_json:
        from portal.cli import readable

        readable.print_checks(first if len(first) <= CALLS_LISTED else [])
        readable.print_summary(summary)
    report.finish(summary, min_pass_rate)
