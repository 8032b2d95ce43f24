"""`voiceproof insights`"""

from typing import TYPE_CHECKING, Any

import click
from pydantic_core import to_json

from portal import startup
from portal.cli import options
from scenarios_app.spec.base import BadInput, suggestion
from scenarios_app.spec.wording import count, percent, quoted

if TYPE_CHECKING:
    from evaluations.insights.search.findings import Findings


@click.command()
@click.option("--agent", "agent_name", required=True, help="The agent's name.")
@click.option("--days", type=click.IntRange(1, 36_500), help="Only the last so many days. The default is all calls.")
@click.option("--test-runs", is_flag=True, help="Search the trials of its runs, in place of its production calls.")
@options.team
@options.as_json
def command(agent_name: str, days: int | None, test_runs: bool, team_name: str | None, as_json: bool) -> None:
    """Say what an agent's callers wanted, and where its failures concentrate."""
    startup.start()
    from evaluations.insights import refreshing, stored
    from evaluations.insights.topics import extra, reading
    from evaluations.models import Agent, Call
    from scenarios_app.teams import team_named

    agents = Agent.objects.filter(team=team_named(team_name))
    if not (agent := agents.filter(name=agent_name).first()):
        hint = suggestion(agent_name, list(agents.values_list("name", flat=True)))
        raise BadInput(f"There is no agent {quoted(agent_name)}. {hint}", "--agent")
    view = stored.View(agent, Call.Kind.TEST if test_runs else Call.Kind.PRODUCTION, days or stored.ALL_DAYS)
    found = refreshing.worked_out_now(view)
    topics = [] if test_runs else reading.topics_json(agent, view.since, with_calls=as_json)
    if not test_runs and (trouble := extra.why_unavailable() or reading.summary_of(agent).trouble):
        click.echo(trouble, err=True)
    if as_json:
        click.echo(to_json({"topics": topics, **dict(found)}))
    else:
        _print(found, topics)


def _print(found: "Findings", topics: list[dict[str, Any]]) -> None:
    from evaluations.insights.search import wording

    click.echo(f"{count(found.calls, 'call')} with a verdict, of which {found.failed:,} failed.")
    if found.movement:
        click.echo(wording.moved(found.movement))
    for number, finding in enumerate(found.findings, 1):
        size = f"That is about {count(finding.excess_failures, 'extra failure')} in {count(finding.calls, 'call')}."
        click.echo(" ".join([f"\n{number}.", finding.summary, *finding.notes, size]))
    if found.failed and not found.findings:
        click.echo("No group of calls fails more than chance would give.")
    if topics:
        click.echo("\nWhat callers wanted:")
    for topic in topics:
        click.echo(f"{percent(topic['share']):>6}  {topic['name']} ({percent(topic['pass_rate']['value'])} passed)")
