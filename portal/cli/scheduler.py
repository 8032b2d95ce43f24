"""`voiceproof scheduler`"""

import click

from portal import startup


@click.command()
def command() -> None:
    """Start schedules and send alerts, even while no worker is running. Several can run at once."""
    startup.start(checks_key=True)
    from evaluations.queueing.embedded import Scheduler
    from evaluations.services.notifying import send_notices

    Scheduler(send_notices).work()
