"""`voiceproof demo`"""

import click

from evaluations.audio import extra
from portal import launcher, startup
from portal.cli import options
from portal.cli.serve import WORKER

HOST = "127.0.0.1"


@click.command()
@options.port
@click.option("--voice", is_flag=True, help="Play the booking aloud, against the example agent on the telephone.")
@click.option(
    "--days", type=click.IntRange(0, 365), default=30, show_default=True, help="Nights of history to play first."
)
@options.team
def command(port: int, voice: bool, days: int, team_name: str | None) -> None:
    """Run the portal with an example agent, and a suite really run against it. No key is needed."""
    launcher.require_free_port(HOST, port)
    if voice:
        _warm_up()
    startup.start()
    from portal.accounts import demo_login
    from portal.demo import seed, server, voice_seed
    from scenarios_app.teams import team_named

    team = team_named(team_name)
    agent_url = server.start_in_thread(HOST, preferred_port=port + 1)
    if voice:
        voice_seed.install(team, agent_url)
    else:
        click.echo(
            "Getting the demo ready. The first time, its history is played, which takes about 20 seconds.", err=True
        )
        seed.install(team, agent_url, days)

    def announce() -> None:
        click.echo(f"Voiceproof is at http://{HOST}:{port}\n  User:     demo\n  Password: {demo_login(team)}")
        click.echo("The runs there are demo data, played against the example agent. Press Ctrl+C to stop.")

    launcher.serve(HOST, port, [WORKER], announce)


def _warm_up() -> None:
    """So that the example agent's first callers do not wait for a download."""
    extra.require()
    click.echo("Getting the speech models ready. The first time, that fetches about 550 MB.", err=True)
    from evaluations.audio import detection, helper_processes, tracks, utterances
    from portal.demo import phone_bot

    jobs = [helper_processes.submit(tracks.can_recognise, "en") for _ in range(helper_processes.HELPERS)]
    greeting = helper_processes.submit(
        utterances.synthetic, phone_bot.GREETING, extra.voices_for("en")[0], 8000, False, True
    )
    detection.model()
    for job in jobs:
        job.result()
    greeting.result()
