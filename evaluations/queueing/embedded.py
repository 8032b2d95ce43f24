"""The worker for a set-up with no Redis: the same jobs, in threads, found by the tick alone."""

import logging
import signal
import threading
from typing import Any

from django.db import connection

from evaluations.queueing import dispatch
from evaluations.queueing.ticker import tick_until_stopped

logger = logging.getLogger(__name__)
THREADS = 4
TICK_SECONDS = 0.25


class EmbeddedWorker:
    def __init__(self) -> None:
        self._threads: dict[tuple[Any, ...], threading.Thread] = {}

    def submit(self, job: dispatch.Job, *args: Any) -> bool:
        self._threads = {key: thread for key, thread in self._threads.items() if thread.is_alive()}
        if (job, *args) in self._threads or len(self._threads) >= THREADS:
            return False
        thread = self._threads[job, *args] = threading.Thread(target=self._perform, args=(job, *args))
        thread.start()
        return True

    def work(self) -> None:
        dispatch.embedded = self
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: dispatch.stopping.set())
        tick_until_stopped(TICK_SECONDS)
        for thread in self._threads.values():
            thread.join()

    @staticmethod
    def _perform(job: dispatch.Job, *args: Any) -> None:
        try:
            job(*args)
        except Exception:
            logger.exception("The job %s failed", job.__name__)
        finally:
            connection.close()
