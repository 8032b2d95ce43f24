"""`voiceproof worker`"""

import signal
import time
from functools import partial

import click

from evaluations.jobs import dispatch
from portal import launcher, startup
from scenarios_app.spec.base import BadInput

AWAIT_REDIS_SECONDS = 15  # it may be starting too
SCORING_HELPER = ["portal", "worker", "--as-helper"]


@click.command()
@click.option("--as-helper", is_flag=True, hidden=True, help="How a worker starts its helper.")
def command(as_helper: bool) -> None:
    """Run a worker alone: an RQ worker with REDIS_URL, and otherwise the embedded one."""
    startup.start(checks_key=True)
    from evaluations.scoring import catching_up, scoring

    if as_helper:
        dispatch.stopping.set_on(signal.SIGTERM)
        catching_up.catch_up()
        return
    with scoring.helper.allowed(start=partial(launcher.spawn, SCORING_HELPER), stop=launcher.end):
        _work()


def _work() -> None:
    from django.conf import settings
    from django.core.management import call_command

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
