"""`voiceproof run`"""

import math
from decimal import Decimal
from pathlib import Path

import click

from evaluations.core.stages import CONDITIONS, STAGES
from portal import startup
from portal.cli import options, report
from portal.cli.agent_file import read_agent
from portal.cli.scenario_files import read_scenarios
from portal.cli.scorecard_file import read_scorecard
from scenarios_app.spec.base import BadInput
from scenarios_app.spec.scenario import MAX_REPEATS


@click.command()
@click.argument("scenario_files", nargs=-1, required=True, type=options.FILE)
@click.option("--agent", "agent_file", required=True, type=options.FILE, help="The agent under test.")
@click.option("--repeats", type=click.IntRange(1, MAX_REPEATS), help="Trials of each scenario; by default its own.")
@click.option("--concurrency", type=click.IntRange(1, 2000), help="The most trials at once. [default: 100]")
@click.option("--max-spend", type=click.FloatRange(0.000001, 10**7), help="Stop before spending more US dollars.")
@click.option(
    "--stage",
    "stages",
    multiple=True,
    type=click.Choice(list(STAGES), False),
    help="For a voice agent; repeat it for several. [default: crawl]",
)
@click.option(
    "--condition",
    "conditions",
    multiple=True,
    type=click.Choice(list(CONDITIONS), False),
    help="The line, likewise. [default: clean]",
)
@options.scorecard
@options.min_pass_rate
@options.team
@options.as_json
def command(
    scenario_files: tuple[Path, ...],
    agent_file: Path,
    repeats: int | None,
    concurrency: int | None,
    max_spend: float | None,
    stages: tuple[str, ...],
    conditions: tuple[str, ...],
    scorecard_file: Path | None,
    min_pass_rate: float | None,
    team_name: str | None,
    as_json: bool,
) -> None:
    """Play scenarios against an agent. The run is stored, and shows in the portal."""
    if math.isnan(max_spend or 0):
        raise BadInput("Give an amount, like 2.50.", "--max-spend")
    agent = read_agent(agent_file)
    scenarios, backends = read_scenarios(scenario_files)
    if agent.backend:
        backends[agent.backend.name] = agent.backend
    card = read_scorecard(scorecard_file) if scorecard_file else None
    startup.start()
    from django.db import transaction

    from evaluations.models import Agent
    from evaluations.reports.runs import grades_as_json, summary_of
    from evaluations.services import runs, scorecards
    from portal.cli.playing import play_here
    from portal.cli.takes import store_takes
    from scenarios_app import publishing, vault
    from scenarios_app.models import Backend, Scenario
    from scenarios_app.teams import team_named

    with transaction.atomic():
        team = team_named(team_name)
        version = publishing.freeze(Agent, team, agent.spec)
        if agent.key:
            vault.store(version.owner, agent.spec.audience, agent.key)
        versions = [(source, publishing.freeze(Scenario, team, each)) for source, each in scenarios]
        wanted = runs.RunOptions(
            stages=stages,
            conditions=conditions,
            takes={each.owner_id: store_takes(each, source.path) for source, each in versions if "walk" in stages},
            repeats=repeats,
            concurrency=concurrency or runs.DEFAULT_CONCURRENCY,
            cap_usd=Decimal(f"{max_spend:.6f}") if max_spend else None,
            scorecard=scorecards.freeze(team, card) if card else None,
            backends={name: publishing.freeze(Backend, team, each) for name, each in backends.items()},
        )
        try:
            run = runs.plan_run(version, [each for _, each in versions], wanted)
        except BadInput as error:
            files = {each.id: source.name for source, each in scenarios}
            raise BadInput(error.problems, files.get(error.source, error.source or str(agent_file))) from None
    run = play_here(run)
    summary = summary_of(run)
    if run.status != run.Status.FINISHED:
        click.echo(f"The run was {run.status}. {run.message}".strip(), err=True)
    if as_json:
        report.print_json(
            summary, grades_as_json(run), run={"id": run.pk, "status": run.status, "message": run.message}
        )
    else:
        from portal.cli import readable

        readable.print_summary(summary)
        click.echo(f"\nEach trial is in the portal, under run {run.pk}. Start it with: voiceproof serve")
    report.finish(summary, min_pass_rate)
