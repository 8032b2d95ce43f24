"""`voiceproof demo`"""

import sys

import click

from portal import launcher, startup
from portal.cli import options
from portal.cli.serve import WORKER

HOST = "127.0.0.1"


@click.command()
@options.port
@options.team
def command(port: int, team_name: str | None) -> None:
    """Run the portal with an example agent, and a suite really run against it. No key is needed."""
    launcher.require_free_port(HOST, port)
    startup.start()
    from portal.accounts import demo_login
    from portal.demo import seed, server
    from scenarios_app.teams import team_named

    team = team_named(team_name)
    seed.install(team, server.start_in_thread(HOST, preferred_port=port + 1))

    def announce() -> None:
        click.echo(f"Voiceproof is at http://{HOST}:{port}\n  User:     demo\n  Password: {demo_login(team)}")
        click.echo("The runs there are demo data, played against the example agent. Press Ctrl+C to stop.")

    sys.exit(launcher.serve(HOST, port, [WORKER], announce))
