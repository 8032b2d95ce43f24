"""`voiceproof grade`"""

from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.core.grading import grade
from evaluations.core.summary import summarise_grades
from evaluations.importers.files import read_calls
from portal.cli import options, report
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.bundle import scenarios_in
from scenarios_app.spec.files import read_json


@click.command()
@click.argument("call_files", nargs=-1, required=True, type=options.FILE)
@click.option("--scenario", "scenario_file", required=True, type=options.FILE, help="What should have happened.")
@options.min_pass_rate
@options.as_json
def command(call_files: tuple[Path, ...], scenario_file: Path, min_pass_rate: float | None, as_json: bool) -> None:
    """Grade recorded calls. Nothing is stored."""
    found = scenarios_in(read_json(scenario_file), str(scenario_file))
    scenario, *others = (variant for each in found for variant in each.variants)
    if others:
        raise BadInput("This holds several scenarios or variations. Give a file with one.", str(scenario_file))
    grades = [grade(call, scenario) for path in call_files for call in read_calls(path)]
    summary = summarise_grades(grades)
    if as_json:
        report.print_json(summary, map(to_json, grades))
    else:
        from portal.cli import readable

        readable.print_checks(grades)
        readable.print_summary(summary)
    report.finish(summary, min_pass_rate)
