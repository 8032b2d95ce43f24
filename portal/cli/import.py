"""`voiceproof import`"""

import gc
import sys
from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from evaluations.connectors.agent import AgentSpec
from evaluations.sources.files import iter_file
from portal import startup
from portal.cli import options, report
from portal.cli.scorecard_file import read_scorecard
from scenarios_app.spec.base import BadInput, parse
from scenarios_app.spec.wording import count, quoted

if TYPE_CHECKING:
    from evaluations.calls.arrivals import Arrival


@click.command()
@click.argument("call_files", nargs=-1, required=True, type=options.FILE)
@click.option("--agent", "agent_name", required=True, help="Whose calls these are. A new name makes a new agent.")
@options.scorecard
@options.judge_concurrency
@options.agent_speaker
@options.min_pass_rate
@options.team
@options.as_json
def command(
    call_files: tuple[Path, ...],
    agent_name: str,
    scorecard_file: Path | None,
    concurrency: int,
    agent_speaker: str | None,
    min_pass_rate: float | None,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Store production calls, and grade them with --scorecard or the agent's own."""
    card = read_scorecard(scorecard_file) if scorecard_file else None
    spec = parse(AgentSpec, {"name": agent_name}, "--agent")
    if agent_name.lower().endswith(".json"):
        raise BadInput("This takes the agent's name, and not a file.", "--agent")
    if missing := [path for path in call_files if not path.exists()]:
        raise BadInput("There is no such file. Check the path.", str(missing[0]))
    startup.start()
    from evaluations.agents.tools import with_confirmed_tools
    from evaluations.calls import importing, intake, own_calls
    from evaluations.models import Agent
    from evaluations.scoring import scorecards
    from scenarios_app import publishing
    from scenarios_app.teams import team_named

    gc.freeze()  # what was loaded stays to the end, so the collector need not walk it, now or on exit
    agent = publishing.named(Agent, team := team_named(team_name), spec.name)
    if not agent.pk:
        agent = publishing.freeze(Agent, team, spec).owner
        click.echo(f"Made the new agent {quoted(spec.name)}.", err=True)
    version = scorecards.freeze(team, with_confirmed_tools(agent, card)) if card else scorecards.live_scorecard(agent)
    results, counts = report.Report(as_json), intake.Counts()
    faults: list[BadInput] = []
    in_the_files = _arrivals(call_files, agent_speaker, agent.language, faults)
    arrivals = own_calls.OwnCalls(agent).production_only(in_the_files, counts)
    for imported in importing.import_calls(agent, _with_progress(arrivals), version, concurrency):
        counts.include(imported.counts)
        for grade in imported.grades:
            results.add(grade)
    stored = counts.new + counts.repeated
    unread = "\n".join(map(str, faults))
    if faults and not stored:
        raise BadInput(unread)
    summary = results.close(stored=stored, new=counts.new, erased=counts.erased)
    if not as_json:
        from portal.cli import readable

        click.echo(f"Stored {counts}")
        if version:
            readable.print_summary(summary)
        else:
            click.echo("Not graded: give --scorecard, or enable evaluation for the agent.")
    if card and counts.repeated:
        click.echo(
            "Calls that were stored before now have this scorecard's result, unless grading them failed.", err=True
        )
    if faults:
        raise BadInput(f"{unread}\nThe rest was stored: {count(stored, 'call')}. Importing again does not double them.")
    if version or min_pass_rate is not None:
        report.finish(summary, min_pass_rate)


def _arrivals(
    paths: tuple[Path, ...], agent_speaker: str | None, language: str, faults: list[BadInput]
) -> Iterator["Arrival"]:
    """What cannot be read is added to `faults`, and the files after it are still read."""
    from evaluations.calls.arrivals import arrivals_of

    for path in paths:
        try:
            yield from arrivals_of(iter_file(path, agent_speaker, language))
        except BadInput as error:
            faults.append(error)


def _with_progress(items: Iterator[Any]) -> Iterator[Any]:
    if not sys.stderr.isatty():
        yield from items
        return
    from rich import progress
    from rich.console import Console

    columns: list[Any] = [progress.SpinnerColumn(), "{task.completed:,} calls", progress.TimeElapsedColumn()]
    # Forked helpers must not write through the bar, whose lock they may inherit while it is held.
    with progress.Progress(*columns, console=Console(stderr=True), transient=True, redirect_stderr=False) as bar:
        yield from bar.track(items)
