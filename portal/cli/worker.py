"""`voiceproof worker`"""

import time

import click

from portal import startup
from scenarios_app.spec.base import BadInput

AWAIT_REDIS_SECONDS = 15  # it may be starting too


@click.command()
def command() -> None:
    """Run a worker alone: an RQ worker with REDIS_URL, and otherwise the embedded one."""
    startup.start(checks_key=True)
    from django.conf import settings
    from django.core.management import call_command

    from evaluations.jobs import dispatch

    if settings.REDIS_URL:
        deadline = time.monotonic() + AWAIT_REDIS_SECONDS
        while not dispatch.is_reachable():
            if time.monotonic() > deadline:
                raise BadInput("Redis cannot be reached. Check REDIS_URL.")
            time.sleep(0.5)
        call_command("rqworker", *settings.RQ_QUEUES, verbosity=0)
    else:
        from evaluations.jobs.embedded import EmbeddedWorker

        EmbeddedWorker().work()
