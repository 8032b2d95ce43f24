"""Every worker runs the tick, which is safe to run in many places at once."""

import logging

from django.db import close_old_connections, connection
from django.utils.module_loading import import_string

from evaluations.queueing.dispatch import stopping

logger = logging.getLogger(__name__)
TICK = "evaluations.services.tick.tick"


def tick_until_stopped(seconds: float) -> None:
    tick = import_string(TICK)
    while not stopping.is_set():
        try:
            close_old_connections()
            tick()
        except Exception:
            logger.exception("The tick failed, and will run again")
        stopping.wait(seconds)
    connection.close()
