"""Running jobs in threads, found by the tick alone: the worker for a set-up with no Redis, and the scheduler."""

import logging
import signal
import threading
from typing import Any

from django.db import connection

from evaluations.jobs import dispatch
from evaluations.jobs.ticker import tick_until_stopped
from evaluations.models import Process

logger = logging.getLogger(__name__)
THREADS_A_QUEUE = 4


class EmbeddedWorker:
    role = Process.Role.WORKER
    seconds = 0.25

    def __init__(self) -> None:
        self._threads: dict[tuple[Any, ...], threading.Thread] = {}
        self._lock = threading.Lock()

    def takes(self, job: dispatch.Job) -> bool:
        return True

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
        dispatch.stopping.set_on(signal.SIGINT, signal.SIGTERM)
        tick_until_stopped(self.seconds, self._doing, self.role)
        for thread in list(self._threads.values()):
            thread.join()

    def _doing(self) -> list[str]:
        with self._lock:
            return [key[1].__name__ for key, thread in self._threads.items() if thread.is_alive()]

    @staticmethod
    def _perform(job: dispatch.Job, *args: Any) -> None:
        try:
            with dispatch.logged(job.__name__):
                job(*args)
        except Exception:
            logger.exception("The job %s failed", job.__name__)
        finally:
            connection.close()


class Scheduler(EmbeddedWorker):
    """It runs only the jobs that must not wait for a worker, such as the alert that there is none."""

    role = Process.Role.SCHEDULER
    seconds = 1.0

    def __init__(self, *jobs: dispatch.Job) -> None:
        super().__init__()
        self._jobs = jobs

    def takes(self, job: dispatch.Job) -> bool:
        return job in self._jobs
