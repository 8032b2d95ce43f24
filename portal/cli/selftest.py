"""`voiceproof selftest`"""

import os
import sys
from functools import cache
from pathlib import Path

import click
from pydantic_core import to_json

from evaluations.grading.selftest.mistakes import SelfTest, self_test
from portal.cli import options
from portal.cli.agent_file import read_backend
from portal.cli.scenario_files import read_scenarios
from portal.cli.starter_backend import starter_backend
from portal.home import SQLITE_FILE, home_path
from scenarios_app.spec.authored import names_a_file
from scenarios_app.spec.backend import Backend
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.fit import needs_backend


@click.command()
@click.argument("scenario_files", nargs=-1, required=True, type=options.FILE)
@click.option(
    "--backend", "backend_name", help="A starter, a backend of the team, or a file. By default the scenario's own."
)
@options.team
@options.as_json
def command(scenario_files: tuple[Path, ...], backend_name: str | None, team_name: str | None, as_json: bool) -> None:
    """Check that an ideal agent passes each scenario, and that common mistakes do not."""
    scenarios, brought = read_scenarios(scenario_files)
    results = []
    for source, scenario in scenarios:
        if name := backend_name or scenario.backend:
            results.append(self_test(scenario, brought.get(name) or _backend(name, team_name)))
        elif needs_backend(scenario):
            raise BadInput("The scenario names no backend. Give one with --backend.", source.name)
        else:
            results.append(self_test(scenario, None))
    if as_json:
        click.echo(to_json({"scenarios": results}))
    else:
        _print(results)
    sys.exit(any(result.status != "sound" for result in results))


@cache
def _backend(name: str, team_name: str | None) -> Backend:
    if names_a_file(name):
        return read_backend(Path(name))
    if not (os.environ.get("DATABASE_URL") or (home_path() / SQLITE_FILE).exists()):
        return starter_backend(name)
    from portal import startup

    startup.start()
    from evaluations.authoring.backends import backend_named
    from scenarios_app.teams import team_named

    return backend_named(team_named(team_name), name).spec


def _print(results: list[SelfTest]) -> None:
    from rich.console import Console

    from portal.cli.readable import MARKS, safe

    console = Console(highlight=False)
    headlines = {"sound": "sound", "gaps": "a mistake would slip through", "impossible": "no agent could pass"}
    for result in results:
        console.print(safe(f"{result.scenario}: {headlines[result.status]}", "bold"))
        for probe in result.probes:
            mark, colour = MARKS.get(probe.outcome, ("-", "dim"))
            console.print(safe(f"  {mark} {probe.sentence} {probe.mend}".rstrip(), colour))
