"""`voiceproof worker`"""

import click

from portal import startup


@click.command()
def command() -> None:
    """Run a worker alone: an RQ worker with REDIS_URL, and otherwise the embedded one."""
    startup.start(checks_key=True)
    from django.conf import settings
    from django.core.management import call_command

    if settings.REDIS_URL:
        call_command("rqworker", *settings.RQ_QUEUES, verbosity=0)
    else:
        from evaluations.queueing.embedded import EmbeddedWorker

        EmbeddedWorker().work()
