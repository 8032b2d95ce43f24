"""Every worker and scheduler runs the tick, which is safe to run in many places at once."""

import logging
import time
from collections.abc import Callable
from contextlib import suppress

from django.db import Error, InterfaceError, OperationalError, close_old_connections, connection
from django.utils.module_loading import import_string

from evaluations.jobs import presence
from evaluations.jobs.dispatch import stopping
from evaluations.models import Process

logger = logging.getLogger(__name__)
TICK = "evaluations.upkeep.tick.tick"
OFFER_WORK = "evaluations.upkeep.tick.offer_work"
TICK_SECONDS = 2


def tick_until_stopped(seconds: float, doing: Callable[[], list[str]], role: str = Process.Role.WORKER) -> None:
    """Work is looked for every `seconds`. Nobody waits for the rest of the tick, which has most of its queries."""
    tick, offer_work = import_string(TICK), import_string(OFFER_WORK)
    next_report = next_tick = 0.0
    while not stopping.is_set():
        try:
            close_old_connections()
            if time.monotonic() > next_report:
                presence.report(role, doing())
                next_report = time.monotonic() + presence.REPORT_SECONDS
            if time.monotonic() >= next_tick:
                next_tick = time.monotonic() + TICK_SECONDS
                tick()
            else:
                offer_work()
        except (InterfaceError, OperationalError) as error:
            logger.warning("The database is away, and will be tried again: %s", error)
        except Exception:
            logger.exception("The tick failed, and will run again")
        stopping.wait(seconds)
    with suppress(Error):
        presence.leave()
    connection.close()
