"""`voiceproof scheduler`"""

import click

from portal import startup


@click.command()
def command() -> None:
    """Start schedules and send alerts, even while no worker is running. Several can run at once."""
    startup.start(checks_key=True)
    from evaluations.alerts.notifying import send_notices
    from evaluations.jobs.embedded import Scheduler

    Scheduler(send_notices).work()
