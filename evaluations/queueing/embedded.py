"""The worker for a set-up with no Redis: the same jobs, in threads, found by the tick alone."""

import logging
import signal
import threading
from typing import Any

from django.db import connection

from evaluations.queueing import dispatch
from evaluations.queueing.ticker import tick_until_stopped

logger = logging.getLogger(__name__)
THREADS_A_QUEUE = 4
TICK_SECONDS = 0.25


class EmbeddedWorker:
    def __init__(self) -> None:
        self._threads: dict[tuple[Any, ...], threading.Thread] = {}
        self._lock = threading.Lock()

    def submit(self, queue: str, job: dispatch.Job, *args: Any) -> bool:
        key = (queue, job, *args)
        with self._lock:
            self._threads = {other: thread for other, thread in self._threads.items() if thread.is_alive()}
            if key in self._threads or sum(other[0] == queue for other in self._threads) >= THREADS_A_QUEUE:
                return False
            self._threads[key] = threading.Thread(target=self._perform, args=(job, *args))
            self._threads[key].start()
        return True

    def work(self) -> None:
        dispatch.embedded = self
        for number in (signal.SIGINT, signal.SIGTERM):
            signal.signal(number, lambda *_: dispatch.stopping.set())
        tick_until_stopped(TICK_SECONDS)
        for thread in list(self._threads.values()):
            thread.join()

    @staticmethod
    def _perform(job: dispatch.Job, *args: Any) -> None:
        try:
            job(*args)
        except Exception:
            logger.exception("The job %s failed", job.__name__)
        finally:
            connection.close()
