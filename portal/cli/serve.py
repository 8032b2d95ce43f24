"""`voiceproof serve`"""

import click

from portal import launcher, startup
from portal.cli import options

WORKER = ["portal", "worker"]


@click.command()
@options.port
@click.option("--host", default="127.0.0.1", show_default=True, help="For other hosts, also set VOICEPROOF_URL.")
@click.option("--worker/--no-worker", default=True, show_default=True, help="Run a worker beside the web server.")
@click.option("--processes", default=1, type=click.IntRange(1, 64), help="Web processes. Each can use one core.")
def command(port: int, host: str, worker: bool, processes: int) -> None:
    """Run the portal."""
    launcher.require_free_port(host, port)
    startup.start(checks_key=True)
    from django.conf import settings

    from portal.accounts import first_admin

    def announce() -> None:
        click.echo(f"Voiceproof is at {settings.PORTAL_URL or f'http://127.0.0.1:{port}'}")
        if password := first_admin():
            click.echo(
                f"  User:     admin\n  Password: {password}\nThis password is shown once. Keep it, or change it."
            )

    launcher.serve(host, port, [WORKER] if worker else [], announce, processes)
